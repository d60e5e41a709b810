"""`review --prove`, from top to bottom."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.core.paths import is_source
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.text import count, some, split_lines
from reviewlab.engine.dismissals import apply_dismissals
from reviewlab.engine.finishing import Scrubber, finished
from reviewlab.engine.prove.blame import blocks_of
from reviewlab.engine.prove.edited_tests import broken_by_edits
from reviewlab.engine.prove.fates import Fate, fates_of, run_own_tests
from reviewlab.engine.prove.findings import causes_of, finding_that_fits, new_finding, with_proof
from reviewlab.engine.prove.moves import Moves
from reviewlab.engine.prove.regressions import Regression, TestComparison, Unsettled, compare, run_baseline
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import open_runner
from reviewlab.engine.prove.stage import Proven
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.settings.schema import Settings
from reviewlab.telemetry import span

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.model.pool import ModelPool


class Prover:
    def __init__(self, subject: ReviewTarget, settings: Settings, request: RunRequest) -> None:
        if subject.repository is None:
            raise ReviewlabError(
                "--prove needs the whole project, not only a diff", "Run it in the project's repository."
            )
        self._subject = subject
        files = {*subject.project.base.blob_ids(), *subject.project.head.blob_ids()}
        self._runner = open_runner(subject.repository.root, files, settings, request)

    def prove(self, findings: Sequence[Finding], models: "ModelPool | None") -> Proven:
        """`findings` have been through `finished`, and so have those that come back."""
        # A proof on a dismissed finding would be dismissed with it.
        standing, dismissed, _ = apply_dismissals(findings, self._subject.change, self._subject.project)
        proven = Proven(standing)
        with span("prove") as timed:
            if obstacle := "the review was interrupted" if models and models.interrupted else self._unknown_files():
                proven.failures.append(f"no test was run: {obstacle}")
            else:
                self._run_old_tests(proven)
                if models and models.askers:
                    self._reproduce(proven, models)
            if proven.failures:
                timed.fail("incomplete")
        if not self._runner.sandbox.is_isolated:
            proven.notes.append("The tests ran with no sandbox.")
        scrubber = Scrubber(self._subject.change, self._subject.project)
        return Proven(
            finished([*proven.findings, *(each.finding for each in dismissed)], scrubber),
            list(map(scrubber.scrub_output, proven.notes)),
            list(map(scrubber.scrub_output, proven.failures)),
        )

    def _unknown_files(self) -> str:
        """Without all of a supplied diff, something other than the change would be tested."""
        paths = [file.path for file in self._subject.change.files if not file.whole or file.kind != "file"]
        if not (paths and isinstance(self._subject.project.head, TextTree)):
            return ""
        return f"the diff does not give all of {some(paths)} here; apply it, and review the working tree"

    def _run_old_tests(self, proven: Proven) -> None:
        files = self._subject.change.files
        code = [file for file in files if not all(map(self._runner.is_test, file.paths))]
        tests = [file for file in files if any(map(self._runner.is_test, file.paths))]
        if not files:
            proven.notes.append("No test was run, since nothing has changed.")
            return
        comparison = TestComparison()
        try:
            comparison = run_baseline(self._runner, self._subject.project)
            self._judge(proven, comparison, code, tests)
        except Unsettled as error:
            comparison.failures.append(str(error))
        proven.notes += comparison.notes
        proven.failures += comparison.failures

    def _judge(
        self, proven: Proven, comparison: TestComparison, code: Sequence[FileChange], tests: Sequence[FileChange]
    ) -> None:
        runner, change, project = self._runner, self._subject.change, self._subject.project
        if code:
            # A test that the change keeps as it is must still import what it did.
            moves, edited = Moves(code), [file.old_path for file in tests if file.old_path]
            compare(runner, project, moves.old_tests(project, edited), moves, comparison)
        else:
            comparison.notes.append("Only tests have changed, so the change's own were compared with the base's.")
        own = run_own_tests(runner, project, are_edited=bool(tests), has_regressions=bool(comparison.regressions))
        self._report(proven, fates_of(runner, change, project, comparison, own), code)
        if own and tests:
            broken = broken_by_edits(runner, project, comparison, own)
            self._report(proven, dict.fromkeys(broken, Fate.EDITED_TO_FAIL), tests)

    def _report(self, proven: Proven, fates: Mapping[Regression, Fate], files: Sequence[FileChange]) -> None:
        blocks = [block for file in files for block in blocks_of(file)]
        for cause in causes_of(fates, blocks, self._subject.project.base):
            if not cause.is_traced and (others := self._changed_elsewhere()):
                if not cause.is_meant:
                    proven.failures.append(
                        f"{some(cause.tests)} passed on the base and failed on the new code, perhaps because of "
                        f"{some(others)}, outside what was reviewed; review the whole change"
                    )
            elif known := finding_that_fits(cause, proven.findings):
                proven.findings[proven.findings.index(known)] = with_proof(known, cause)
            else:
                proven.findings.append(new_finding(cause, is_only_block=len(blocks) == 1))

    def _changed_elsewhere(self) -> list[str]:
        """The source that differs between the two copies and is not under review, as when paths narrow a change."""
        old, new = self._subject.project.base, self._subject.project.head
        reviewed = {path for file in self._subject.change.files for path in file.paths}
        differing = {path for path, _ in old.blob_ids().items() ^ new.blob_ids().items()} - reviewed
        return [
            x
            for x in sorted(differing)
            if is_source(x) and not self._runner.is_test(x) and _lines(old, x) != _lines(new, x)
        ]

    def _reproduce(self, proven: Proven, models: "ModelPool") -> None:
        from reviewlab.engine.prove.reproductions import can_reproduce, reproduce

        chosen = [each for each in proven.findings if can_reproduce(self._runner, each)]
        others = [each for each in proven.findings if each not in chosen]
        if left := [each for each in others if each.category == "bug" and not each.proof]:
            proven.notes.append(
                f"No reproduction was asked for {count(len(left), 'bug finding')} outside the tested code."
            )
        tried = reproduce(self._runner, self._subject, chosen, models)
        proven.findings = others + tried.findings
        proven.notes += tried.notes
        proven.failures += tried.failures


def _lines(tree: Tree, path: str) -> list[str]:
    return split_lines(tree.read(path) or "")
