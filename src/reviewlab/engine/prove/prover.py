"""`review --prove`, from top to bottom."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding
from reviewlab.core.paths import is_source
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count, split_lines
from reviewlab.engine.dismissals import apply_dismissals
from reviewlab.engine.finishing import finished
from reviewlab.engine.prove.blame import blocks_of
from reviewlab.engine.prove.fates import fates_of
from reviewlab.engine.prove.findings import causes_of, finding_that_fits, new_finding, with_proof
from reviewlab.engine.prove.regressions import compare, some
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import open_runner
from reviewlab.engine.prove.stage import Proven
from reviewlab.engine.subject import Subject
from reviewlab.settings.schema import Settings
from reviewlab.tracing import span

if TYPE_CHECKING:
    from reviewlab.reviewers.model.pool import ModelPool


class Prover:
    def __init__(self, subject: Subject, settings: Settings, request: RunRequest) -> None:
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
        standing, dismissed = apply_dismissals(findings, self._subject.change, self._subject.project)
        proven = Proven(standing)
        with span("prove"):
            if obstacle := "the review was interrupted" if models and models.interrupted else self._unknown_files():
                proven.failures.append(f"no test was run: {obstacle}")
            else:
                self._run_old_tests(proven)
                if models:
                    self._reproduce(proven, models)
        if not self._runner.sandbox.is_isolated:
            proven.notes.append("The tests ran with no sandbox.")
        return Proven(
            finished([*proven.findings, *(each.finding for each in dismissed)]),
            list(map(mask_secrets, proven.notes)),
            [mask_secrets(f"--prove: {failure}") for failure in proven.failures],
        )

    def _unknown_files(self) -> str:
        """Without all of a supplied diff, something other than the change would be tested."""
        paths = [file.path for file in self._subject.change.files if not file.whole or file.kind != "file"]
        if not (paths and isinstance(self._subject.project.head, TextTree)):
            return ""
        return f"the diff does not give all of {some(paths)} here; apply it, and review the working tree"

    def _run_old_tests(self, proven: Proven) -> None:
        runner, change, project = self._runner, self._subject.change, self._subject.project
        code = [file for file in change.files if not all(map(runner.is_test, file.paths))]
        if not code:
            proven.notes.append("The base's tests were not run, since nothing outside the tests has changed.")
            return
        comparison = compare(runner, project)
        fates = fates_of(runner, change, project, comparison)
        proven.notes += comparison.notes
        proven.failures += comparison.failures
        blocks = [block for file in code for block in blocks_of(file)]
        for cause in causes_of(fates, blocks, project.base):
            if not cause.is_traced and (others := self._changed_elsewhere(code)):
                if not cause.is_meant:
                    proven.failures.append(
                        f"{some(cause.tests)} passed on the base and failed on the new code, perhaps because of "
                        f"{some(others)}, outside what was reviewed; review the whole change"
                    )
            elif known := finding_that_fits(cause, proven.findings):
                proven.findings[proven.findings.index(known)] = with_proof(known, cause)
            else:
                proven.findings.append(new_finding(cause, is_only_block=len(blocks) == 1))

    def _changed_elsewhere(self, code: Sequence[FileChange]) -> list[str]:
        """The source that differs between the two copies and is not under review, as when paths narrow a change."""
        old, new = self._subject.project.base, self._subject.project.head
        reviewed = {path for file in code for path in file.paths}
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
        tried, failures = reproduce(self._runner, self._subject, chosen, models)
        proven.findings = others + tried
        proven.failures += failures


def _lines(tree: Tree, path: str) -> list[str]:
    return split_lines(tree.read(path) or "")
