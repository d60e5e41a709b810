"""The prove stage: runs the old and the new tests on the new code, then tries to reproduce each bug finding."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import TYPE_CHECKING

from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.core.paths import is_source
from reviewlab.core.project import TextTree
from reviewlab.core.text import abridge, count, split_lines
from reviewlab.engine.dismissals.applying import apply_dismissals
from reviewlab.engine.finishing import Scrubber, finalize_findings
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.engine.prove.comparison import InconclusiveRun, Regression, TestComparison
from reviewlab.engine.prove.findings import attach_proof, find_matching_finding, group_by_cause, make_finding
from reviewlab.engine.prove.loading import find_compile_errors, find_import_errors, find_script_errors
from reviewlab.engine.prove.localization import split_blocks
from reviewlab.engine.prove.measuring import CoveragePlan
from reviewlab.engine.prove.moves import MovedCode
from reviewlab.engine.prove.new_findings import add_new_failures
from reviewlab.engine.prove.new_tests import check_exit_code, explain_empty_base, find_failing_new_tests
from reviewlab.engine.prove.pruning import PrunedRun
from reviewlab.engine.prove.regressions import compare, run_baseline
from reviewlab.engine.prove.request import ProofResult, RunRequest
from reviewlab.engine.prove.runner import open_runner
from reviewlab.engine.prove.triage import (
    RegressionKind,
    classify_regressions,
    find_broken_by_edits,
    run_own_tests,
    tests_differ,
)
from reviewlab.engine.prove.unchecked import UncheckedCode
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.telemetry import span

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.model.pool import ModelPool


class Prover:
    """Runs the tests for one review. Creating it fails if there is no repository, test command or sandbox."""

    def __init__(self, target: ReviewTarget, config: EffectiveConfig, request: RunRequest) -> None:
        if target.repository is None:
            remedy = "Run it in the project's repository."
            raise ReviewlabError("--prove needs the whole project, not only a diff", remedy)
        self._target, self._change, self._project = target, target.unmasked_change, target.unmasked_project
        files = {*self._project.base.blob_ids(), *self._project.head.blob_ids()}
        self._runner = open_runner(target.repository.root, files, config.settings, request)
        self._policies = config.policies
        self._unchecked = UncheckedCode(self._change, self._project, config.policies, request)

    def prove(self, findings: Sequence[Finding], models: "ModelPool | None") -> ProofResult:
        """Adds proofs and regressions to finalized findings, and finalizes the result."""
        # A proof on a dismissed finding would be dismissed with it.
        remaining, dismissed, _ = apply_dismissals(findings, self._change, self._project, self._policies)
        result = ProofResult(remaining)
        with span("prove") as current_span:
            incomplete = [file.path for file in self._change.files if not file.whole or file.kind != "file"]
            if models and models.interrupted:
                result.failures.append("no test was run: the review was interrupted")
            elif incomplete and isinstance(self._project.head, TextTree):
                cause = f"the diff does not give all of {abridge(incomplete)} here"
                result.failures.append(f"no test was run: {cause}; apply it, and review the working tree")
            else:
                own = self._run_tests(result)
                result.own_run = own.run if own else None
                self._unchecked.report(result, self._runner, result.own_run)
                if models and models.clients:
                    self._reproduce(result, models)
            if result.failures:
                current_span.fail("incomplete")
        if not self._runner.sandbox.is_isolated:
            result.notes.append("The tests ran with no sandbox.")
        scrubber = Scrubber(self._change, self._project)
        return ProofResult(
            finalize_findings([*result.findings, *(dismissal.finding for dismissal in dismissed)], scrubber),
            list(map(scrubber.scrub_output, result.notes)),
            list(map(scrubber.scrub_output, result.failures)),
            [replace(held, finding=scrubber.scrub_finding(held.finding)) for held in result.withheld],
            result.line_coverage,
            result.own_run,
        )

    def _run_tests(self, result: ProofResult) -> PrunedRun | None:
        """Returns the run of the change's own tests, if it came to that."""
        if not self._change.files:
            result.notes.append("No test was run, since nothing has changed.")
            return None
        try:
            comparison = run_baseline(self._runner, self._project)
        except InconclusiveRun as error:
            result.failures.append(str(error))
            return None
        self._runner, own = comparison.runner, None
        try:
            own = self._judge_old_tests(result, comparison)
            self._judge_new_code(result, comparison, own)
        except InconclusiveRun as error:
            comparison.failures.append(str(error))
        result.notes += comparison.notes
        result.failures += dict.fromkeys([*comparison.build_failures[:1], *comparison.failures])
        return own

    def _judge_old_tests(self, result: ProofResult, comparison: TestComparison) -> PrunedRun:
        """Reports the tests that pass on the base and no longer do. Returns the run of the change's own tests."""
        code, cross_run = self._list_code(), None
        tests = [file for file in self._change.files if any(map(self._runner.is_test, file.paths))]
        plan = self._unchecked.plan(self._runner, comparison.baseline.results.keys() - comparison.before.keys())
        plan = replace(plan, seconds=comparison.baseline.seconds)
        if comparison.before and code:
            # A test that the change keeps as it is must still import what it did.
            moves, edited = MovedCode(code), [file.old_path for file in tests if file.old_path]
            cross_plan = CoveragePlan() if tests_differ(self._runner, self._project) else plan
            cross_run = compare(comparison, moves.update_old_tests(self._project, edited), moves, cross_plan)
        elif comparison.before:
            comparison.notes.append("Only tests have changed, so the change's own were compared with the base's.")
        own = run_own_tests(comparison, cross_run, plan)
        self._report(result, classify_regressions(comparison, self._change, own), code)
        # Rust keeps tests inside its source files.
        holders = {test.file for test in comparison.before.values()}
        if comparison.before and (
            tests := tests + [file for file in code if file.path in holders and file not in tests]
        ):
            broken = find_broken_by_edits(comparison, own)
            self._report(result, dict.fromkeys(broken, RegressionKind.EDITED_TO_FAIL), tests)
            comparison.regressions += broken
            comparison.suspected |= {regression.test.id for regression in broken}
        return own

    def _judge_new_code(self, result: ProofResult, comparison: TestComparison, own: PrunedRun) -> None:
        """Reports the code that does not compile or import, and the new tests that fail."""
        if errors := find_compile_errors(comparison, own):
            comparison.build_failures.clear()
        failures = [*errors, *find_failing_new_tests(comparison, own)]
        if not comparison.before:
            explain_empty_base(comparison, own.run, has_failures=bool(failures))
        check_exit_code(comparison, own)
        if not own.run.failed_to_compile:
            failures += find_import_errors(comparison, self._list_code())
            failures += find_script_errors(comparison, own, self._list_code())
        if unplaced := add_new_failures(result.findings, failures, self._change, self._list_other_changes()):
            where = abridge([failure.id for failure in unplaced])
            comparison.failures.append(f"{where} failed, outside what was reviewed; review the whole change")

    def _list_code(self) -> list[FileChange]:
        return [file for file in self._change.files if not all(map(self._runner.is_test, file.paths))]

    def _report(self, result: ProofResult, kinds: dict[Regression, RegressionKind], files: list[FileChange]) -> None:
        blocks = [block for file in files for block in split_blocks(file)]
        for cause in group_by_cause(kinds, blocks, self._project.base):
            others = [] if cause.is_traced else list(filterfalse(self._runner.is_test, self._list_other_changes()))
            if others:
                if not cause.is_intended:
                    result.failures.append(
                        f"{abridge(cause.tests)} passed on the base and failed on the new code, perhaps because of "
                        f"{abridge(others)}, outside what was reviewed; review the whole change"
                    )
            elif known := find_matching_finding(cause, result.findings):
                result.findings[result.findings.index(known)] = attach_proof(known, cause)
            else:
                result.findings.append(make_finding(cause, is_only_block=len(blocks) == 1))

    def _list_other_changes(self) -> list[str]:
        """The source that differs between the two copies and is not under review, as when paths narrow a change."""
        old, new = self._project.base, self._project.head
        reviewed = {path for file in self._change.files for path in file.paths}
        differing = {path for path, _ in old.blob_ids().items() ^ new.blob_ids().items()} - reviewed
        code = (path for path in sorted(differing) if is_source(path))
        return [path for path in code if split_lines(old.read(path) or "") != split_lines(new.read(path) or "")]

    def _reproduce(self, result: ProofResult, models: "ModelPool") -> None:
        from reviewlab.engine.prove.reproductions import can_reproduce, reproduce

        chosen = [finding for finding in result.findings if can_reproduce(self._runner, finding)]
        others = [finding for finding in result.findings if finding not in chosen]
        if left := [finding for finding in others if finding.category == "bug" and not finding.proof]:
            untested = count(len(left), "bug finding")
            result.notes.append(f"No reproduction was asked for {untested} outside the tested code.")
        tried = reproduce(self._runner, self._target, chosen, models)
        result.findings = others + tried.findings
        result.notes += tried.notes
        result.failures += tried.failures
