"""Has a model write a test for each bug finding, and runs it to see what it shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from posixpath import basename, dirname

from reviewlab.builds import BuildSystem, TestOutcome, TestResult, TestRun
from reviewlab.core.change import FileChange
from reviewlab.core.finding import Evidence, Finding, Fix, Proof
from reviewlab.core.paths import is_source, suffix
from reviewlab.core.project import TextTree, Tree
from reviewlab.core.secrets import MASK
from reviewlab.core.text import count
from reviewlab.engine.fix.drafts import edited, make_edit
from reviewlab.engine.fix.dropped import withhold_lossy_fix
from reviewlab.engine.fix.source import FileBytes, FixRefused
from reviewlab.engine.prove.asking import Reproduction, ask_for_test
from reviewlab.engine.prove.findings import as_proven
from reviewlab.engine.prove.regressions import Unsettled
from reviewlab.engine.prove.results import essence, frames, has_failed, has_passed, passed
from reviewlab.engine.prove.runner import TestRunner, hit_a_limit, trouble
from reviewlab.engine.prove.stage import Proven
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.llm.client import ParsedAnswer

_MISSING = re.compile(r"ImportError|ModuleNotFoundError|NameError|SyntaxError|module '[\w.]+' has no attribute")
_LACKING = re.compile(r"has no attribute|unexpected keyword argument|positional arguments? but")


def reproduce(runner: TestRunner, subject: ReviewTarget, findings: Sequence[Finding], pool: ModelPool) -> Proven:
    """The same findings, with what was learnt."""
    if not (findings and runner.system):
        return Proven(list(findings))
    runner.tell(f"Asking for a test of {count(len(findings), 'finding')}")
    files = sorted(subject.project.head.blob_ids())
    paths = [runner.system.reproduction_path(files, each.path, each.title) for each in findings]
    jobs = [_job(runner.system, subject, pool, files, *each) for each in zip(findings, paths, strict=True)]
    results, failures, abstained = [], [], 0
    for finding, path, answer in zip(findings, paths, pool.run(jobs), strict=True):
        try:
            if pool.interrupted or (answer.failure and not answer.items):
                raise Unsettled(f"a finding was left without a reproduction: {answer.failure or 'interrupted'}")
            if answer.items:
                finding = _Trial(runner, subject, finding, path, answer.items[0]).outcome()
            else:
                finding = _unproven(finding, "the model could write no test for it")
                abstained += 1
        except Unsettled as error:
            failures.append(str(error))
        results.append(finding)
    notes = [f"For {count(abstained, 'finding')}, the model's reply held no usable test."] if abstained else []
    return Proven(results, notes, list(dict.fromkeys(failures)))


def can_reproduce(runner: TestRunner, finding: Finding) -> bool:
    if finding.category != "bug" or finding.proof or runner.is_test(finding.path) or not runner.system:
        return False
    return suffix(finding.path) in (("py",) if runner.system.name == "pytest" else ("java", "kt", "groovy", "scala"))


def _job(
    system: BuildSystem, subject: ReviewTarget, pool: ModelPool, files: Sequence[str], finding: Finding, path: str
) -> partial[ParsedAnswer[Reproduction]]:
    """A finding's author is asked, if that was a model. Git is read here, since its reader serves one thread."""
    author = next(name for name in (*finding.reviewers, *pool.askers) if name in pool.askers)
    stem = basename(finding.path).partition(".")[0]
    tests = [each for each in files if system.is_test(each) and is_source(each) and "test" in basename(each).lower()]
    nearest = max(
        tests,
        key=lambda x: (stem in basename(x), dirname(x) == dirname(path), "conftest" not in x, -len(x)),
        default="",
    )
    example = subject.project.head.read(nearest) or ""
    return partial(ask_for_test, pool.askers[author], finding, subject.change.by_path[finding.path], path, example)


def _unproven(finding: Finding, why: str) -> Finding:
    return replace(finding, evidence=(*finding.evidence, Evidence(f"not proven: {why}")))


@dataclass(frozen=True)
class _Trial:
    runner: TestRunner
    subject: ReviewTarget
    finding: Finding
    path: str
    test: Reproduction

    def outcome(self) -> Finding:
        new = self._run("on the new code", self.subject.project.head)
        failures = [result for result in new.results.values() if has_failed(result)]
        if real := next(filter(self._is_about_the_code, failures), None):
            return self._compared_with_base(real)
        if failures or not (passing := list(passed(new))):
            return _unproven(self.finding, "the test written for it does not compile, import or run")
        proof = Proof("not_reproduced", passing[0], "The test passes on the new code.", self.test.source)
        return replace(self.finding, proof=proof, confidence=self.finding.confidence / 2)

    def _compared_with_base(self, failure: TestResult) -> Finding:
        old = self._run("on the base", self.subject.project.base).results.get(failure.id)
        if has_passed(old):
            return self._confirmed(self.finding, failure, "It passes on the base.")
        if old and self._is_as_stated(old) and self._is_about_the_code(old) and not self._lacks_a_name(old):
            return _unproven(self.finding, "the test written for it fails on the base too")
        if not self._is_as_stated(failure):
            return _unproven(self.finding, "the test written for it fails, but not for the stated reason")
        fixed = (
            self.finding if self.finding.fix else withhold_lossy_fix(replace(self.finding, fix=self._suggested_fix()))
        )
        if not self._passes_once_fixed(fixed, failure.id):
            return _unproven(self.finding, "the test written for it fails, but no suggested fix makes it pass")
        return self._confirmed(fixed, failure, "It passes with the suggested fix.")

    def _confirmed(self, finding: Finding, failure: TestResult, contrast: str) -> Finding:
        if not has_failed(self._run("again", self.subject.project.head).results.get(failure.id)):
            return _unproven(self.finding, "the test written for it failed once, and not when rerun")
        return as_proven(finding, Proof("proven", failure.id, f"{essence(failure)}\n{contrast}", self.test.source))

    def _passes_once_fixed(self, finding: Finding, test_id: str) -> bool:
        try:
            edit = make_edit(finding, FileBytes(finding.path, self._file.text("new").encode(errors="replace")))
            tree = edited(self.subject.project.head, [edit])
        except FixRefused:
            return False
        return has_passed(self._run("with the fix", tree).results.get(test_id))

    def _suggested_fix(self) -> Fix | None:
        first, last, replacement = self.finding.start_line, self.finding.end_line, self.test.replacement
        if replacement is None or MASK in replacement or self.finding.side == "old":
            return None
        return Fix(first, last, "\n".join(self._file.lines("new")[first - 1 : last]), replacement.removesuffix("\n"))

    def _run(self, where: str, tree: Tree) -> TestRun:
        step = f"Running the test for {self.finding.path}:{self.finding.start_line} {where}"
        run = self.runner.run(step, TextTree({self.path: self.test.source}, tree), only=[self.path])
        if hit_a_limit(run):
            raise Unsettled(trouble(run, f"with the reproduction for {self.finding.path}:{self.finding.start_line}"))
        return run

    def _is_about_the_code(self, result: TestResult) -> bool:
        """To Surefire any exception is an error; to pytest, only one outside the test's own body."""
        if not self.path.endswith(".py"):
            return not result.id.endswith("#")
        is_own = all(frame.is_in(self.path) for frame in frames(result.output)[:1])
        return result.outcome is TestOutcome.FAILED and not (is_own and _MISSING.search(result.message))

    def _lacks_a_name(self, result: TestResult) -> bool:
        return bool(_LACKING.search(result.message)) and not _LACKING.search(self.test.failure)

    def _is_as_stated(self, result: TestResult) -> bool:
        """pytest's output quotes the test's source, in which the stated words stand whatever went wrong."""
        error = [line for line in result.output.split("\n") if line.startswith(("E ", "Caused by"))]
        first = [] if self.path.endswith(".py") else result.output.split("\n")[:1]
        return self.test.failure in "\n".join([result.message, *first, *error])

    @property
    def _file(self) -> FileChange:
        return self.subject.change.by_path[self.finding.path]
