"""What the tests do not check: chooses the changed files to measure, and reports untested code and mutants there."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from reviewlab.builds import TestRun
from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import SEVERITIES, Finding, Withheld
from reviewlab.core.paths import is_test, language_name
from reviewlab.core.project import Project
from reviewlab.core.text import count
from reviewlab.engine.dismissals.applying import apply_dismissals
from reviewlab.engine.foreign_code import ForeignCode
from reviewlab.engine.outcomes import select_reviewable
from reviewlab.engine.prove.measuring import CoveragePlan
from reviewlab.engine.prove.request import ProofResult, RunRequest
from reviewlab.engine.prove.runner import TestRunner
from reviewlab.engine.prove.untested import find_untested
from reviewlab.rules.coverage import surviving_mutant, untested_change
from reviewlab.rules.registry import choose_severity, is_enabled
from reviewlab.rules.rule import Rule
from reviewlab.settings.nested import PolicyTree

_MAX_SHOWN = 7  # findings of each rule
# What a project's tests are not expected to load.
_TOOLING = re.compile(
    r"^(\.\w+|docs?|_?examples?|samples?|demos?|bench(marks?)?|scripts?)/|(^|/)migrations/"
    r"|(^|/)(setup|noxfile|manage|[aw]sgi)\.py$|\.(config|stories)\.\w+$"
)
_NO_LOGIC = (".pyi", ".d.ts", ".sql", "package-info.java", "module-info.java")


class UncheckedCode:
    """Finds what the tests of one change leave unchecked. Nothing here escalates a review."""

    def __init__(self, change: Change, project: Project, policies: PolicyTree, request: RunRequest) -> None:
        self._change, self._project, self._policies, self._request = change, project, policies, request
        self._foreign = ForeignCode(change, project)

    def plan(self, runner: TestRunner, not_passing: Collection[str]) -> CoveragePlan:
        mutated = self._list_mutated(runner)
        paths = {file.path for file in (*self._list_files(untested_change.RULE, runner), *mutated)}
        measurable = sorted(path for path in paths if language_name(path) in untested_change.MEASURED_LANGUAGES)
        return CoveragePlan(measurable, bool(mutated), not_passing)

    def report(self, result: ProofResult, runner: TestRunner, run: TestRun | None) -> None:
        """Adds to `result` what `run` shows, which is that of the change's own tests."""
        loaded = {path for path, lines in ((run and run.coverage) or {}).items() if lines.ran}
        files = self._list_files(untested_change.RULE, runner)
        if files := [file for file in files if file.path in loaded or not _TOOLING.search(file.path)]:
            result.line_coverage, findings = find_untested(self._change, files, run)
            result.notes += result.line_coverage.describe()
            if any(finding.proof and finding.proof.result == "proven" for finding in result.findings):
                why = "the change makes a test fail, which might otherwise have gone on to run this"
                result.withheld += (Withheld(finding, why) for finding in findings)
            else:
                self._add(result, untested_change.RULE, findings)
        if self._request.mutants:
            from reviewlab.engine.prove.mutants import run_mutants

            files = self._list_mutated(runner)
            tried = run_mutants(runner, self._project.head, self._change, files, run, self._request)
            result.notes += tried.notes
            result.withheld += tried.withheld
            self._add(result, surviving_mutant.RULE, tried.findings)

    def _list_mutated(self, runner: TestRunner) -> list[FileChange]:
        return self._list_files(surviving_mutant.RULE, runner) if self._request.mutants else []

    def _list_files(self, rule: Rule, runner: TestRunner) -> list[FileChange]:
        """The project's own source that has new lines, where the rule is on."""
        reviewable = select_reviewable(self._change, self._policies.excluded).by_path
        return [
            file
            for file in self._change.files
            if file.path in reviewable and file.kind == "file" and file.whole and file.added
            if language_name(file.path) and not file.path.endswith(_NO_LOGIC)
            if not (runner.is_test(file.path) or is_test(file.path.rpartition("/")[2]))
            if is_enabled(rule, self._policies.for_file(file)) and not self._is_foreign(rule, file)
        ]

    def _is_foreign(self, rule: Rule, file: FileChange) -> bool:
        return bool((self._foreign.prove if self._can_block(rule, file) else self._foreign.suspect)(file.path))

    def _can_block(self, rule: Rule, file: FileChange) -> bool:
        policy = self._policies.for_file(file)
        return choose_severity(rule, policy) != "minor" or policy.fail_on == "minor"

    def _add(self, result: ProofResult, rule: Rule, findings: Sequence[Finding]) -> None:
        """Grades findings that come best first, and withholds all but a few. A dismissed one makes room."""
        files = self._change.by_path
        graded = [
            replace(finding, severity=choose_severity(rule, self._policies.for_file(files[finding.path])))
            for finding in findings
        ]
        remaining, _, _ = apply_dismissals(graded, self._change, self._project, self._policies)
        remaining.sort(key=lambda one: (not self._can_block(rule, files[one.path]), SEVERITIES.index(one.severity)))
        surplus = dict.fromkeys(remaining[_MAX_SHOWN:])
        result.findings += (finding for finding in graded if finding not in surplus)
        result.withheld += (Withheld(finding, f"only {_MAX_SHOWN} of this rule are shown") for finding in surplus)
        if surplus:
            result.notes.append(f"Not shown: {count(len(surplus), f'more {rule.name} finding')}.")
