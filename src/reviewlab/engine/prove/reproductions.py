"""Has a model write a failing test for each bug finding, and runs it."""

import re
from collections.abc import Mapping, Sequence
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
from reviewlab.engine.fix.dropped_code import withhold_lossy_fix
from reviewlab.engine.fix.edits import apply_edits, make_edit
from reviewlab.engine.fix.file_bytes import FileBytes, FixRefused
from reviewlab.engine.prove.comparison import InconclusiveRun
from reviewlab.engine.prove.findings import mark_proven
from reviewlab.engine.prove.javascript import is_script
from reviewlab.engine.prove.request import ProofResult
from reviewlab.engine.prove.results import has_failed, has_passed, list_passed, parse_traceback, summarize_failure
from reviewlab.engine.prove.runner import TestRunner, explain_inconclusive, hit_a_limit
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.llm.client import ModelClient, ParsedAnswer, Question
from reviewlab.llm.replies import InvalidItem, ReplySchema, text_field
from reviewlab.llm.tokens import estimate_tokens

_MAX_SOURCE = 20_000
_MIN_FAILURE = 4
_HEAD_LINES = 30  # where the imports and the package's name are
_CONTEXT_SIZES = (120, 40, 10)
_TEXT = {"type": "string"}
_MISSING = re.compile(
    r"ImportError|ModuleNotFoundError|(Name|Reference|Syntax)Error|Cannot find module|module '[\w.]+' has no attribute"
)
_LACKING = re.compile(
    r"has no attribute|unexpected keyword argument|positional arguments? but|is not a (function|constructor)"
)


@dataclass(frozen=True)
class Reproduction:
    """A model's test. `failure` is the expected error text, and `replacement` fixes the finding's lines."""

    source: str
    failure: str
    replacement: str | None


def _parse_reproduction(item: Mapping[str, object]) -> Reproduction:
    source, failure = text_field(item, "source"), text_field(item, "failure").strip()
    if len(source) > _MAX_SOURCE:
        raise InvalidItem(f'has a "source" of over {_MAX_SOURCE} characters')
    if len(failure) < _MIN_FAILURE:
        raise InvalidItem('has a "failure" too short to tell one error from another')
    replacement = item.get("replacement")
    return Reproduction(source, failure, replacement if isinstance(replacement, str) else None)


_TESTS = ReplySchema(
    "tests", {"source": _TEXT, "failure": _TEXT, "replacement": {"type": ["string", "null"]}}, _parse_reproduction
)


def ask_for_test(
    client: ModelClient, finding: Finding, file: FileChange, path: str, example: str
) -> ParsedAnswer[Reproduction]:
    """Asks for a test to be saved at `path`, showing `example` from the project. A small context gets less code."""
    system, listing = render("reproduce_system"), Listing(file)
    line = file.new_line_at(finding.start_line) if finding.side == "old" else finding.start_line
    for context_lines in _CONTEXT_SIZES:
        near = range(line - context_lines, line + finding.end_line - finding.start_line + context_lines)
        rows = listing.widen([row for row in listing.rows if row.new in near], [*range(_HEAD_LINES), *near])
        start = "\n".join(example.split("\n")[: context_lines // 2])
        prompt = render("reproduce", finding=finding, code="".join(listing.number_rows(rows)), path=path, example=start)
        if estimate_tokens(prompt) <= client.room(system, _TESTS):
            break
    return client.ask(Question(system, prompt, _TESTS, is_optional=True, is_follow_up=True))


def reproduce(runner: TestRunner, target: ReviewTarget, findings: Sequence[Finding], pool: ModelPool) -> ProofResult:
    """Tries to reproduce each finding, and returns them all with the outcomes."""
    if not (findings and runner.system):
        return ProofResult(list(findings))
    runner.progress(f"Asking for a test of {count(len(findings), 'finding')}")
    files = sorted(target.unmasked_project.head.blob_ids())
    paths = [runner.system.reproduction_path(files, finding.path, finding.title) for finding in findings]
    jobs = [_prepare_request(runner.system, target, pool, files, *pair) for pair in zip(findings, paths, strict=True)]
    results, failures, abstained = [], [], 0
    for finding, path, answer in zip(findings, paths, pool.run(jobs), strict=True):
        try:
            if pool.interrupted or (answer.failure and not answer.items):
                raise InconclusiveRun(f"a finding was left without a reproduction: {answer.failure or 'interrupted'}")
            if answer.items:
                finding = _ReproductionCheck(runner, target, finding, path, answer.items[0]).check()
            else:
                finding = _mark_unproven(finding, "the model could write no test for it")
                abstained += 1
        except InconclusiveRun as error:
            failures.append(str(error))
        results.append(finding)
    notes = [f"For {count(abstained, 'finding')}, the model's reply held no usable test."] if abstained else []
    return ProofResult(results, notes, list(dict.fromkeys(failures)))


def can_reproduce(runner: TestRunner, finding: Finding) -> bool:
    if finding.category != "bug" or finding.proof or runner.is_test(finding.path) or not runner.system:
        return False
    return runner.reports_tests is not False and suffix(finding.path) in runner.system.suffixes


def _prepare_request(
    system: BuildSystem, target: ReviewTarget, pool: ModelPool, files: Sequence[str], finding: Finding, path: str
) -> partial[ParsedAnswer[Reproduction]]:
    """Prepares the call to the finding's author, or else to any model. Git is read here, on one thread."""
    author = next(name for name in (*finding.reviewers, *pool.clients) if name in pool.clients)
    stem = basename(finding.path).partition(".")[0]
    tests = [file for file in files if system.is_test(file) and is_source(file) and "test" in basename(file).lower()]
    nearest = max(
        tests,
        key=lambda test: (stem in basename(test), dirname(test) == dirname(path), "conftest" not in test, -len(test)),
        default="",
    )
    example = target.project.head.read(nearest) or ""
    return partial(ask_for_test, pool.clients[author], finding, target.change.by_path[finding.path], path, example)


def _mark_unproven(finding: Finding, why: str) -> Finding:
    return replace(finding, evidence=(*finding.evidence, Evidence(f"not proven: {why}")))


@dataclass(frozen=True)
class _ReproductionCheck:
    """Runs one model-written test on the new code, on the base, and with the fix."""

    runner: TestRunner
    target: ReviewTarget
    finding: Finding
    path: str
    test: Reproduction

    def check(self) -> Finding:
        new = self._run("on the new code", self.target.unmasked_project.head)
        failures = [result for result in new.results.values() if has_failed(result)]
        if real := next(filter(self._is_about_the_code, failures), None):
            return self._compare_with_base(real)
        if failures or not (passing := list(list_passed(new))):
            return _mark_unproven(self.finding, "the test written for it does not compile, import or run")
        proof = Proof("not_reproduced", passing[0], "The test passes on the new code.", self.test.source)
        return replace(self.finding, proof=proof, confidence=self.finding.confidence / 2)

    def _compare_with_base(self, failure: TestResult) -> Finding:
        old = self._run("on the base", self.target.unmasked_project.base).results.get(failure.id)
        if has_passed(old):
            return self._confirm(self.finding, failure, "It passes on the base.")
        lacks_a_name = old and _LACKING.search(old.message) and not _LACKING.search(self.test.failure)
        if old and self._is_as_stated(old) and self._is_about_the_code(old) and not lacks_a_name:
            return _mark_unproven(self.finding, "the test written for it fails on the base too")
        if not self._is_as_stated(failure):
            return _mark_unproven(self.finding, "the test written for it fails, but not for the stated reason")
        fixed, replacement = self.finding, self.test.replacement
        if not fixed.fix and fixed.side == "new" and replacement is not None and MASK not in replacement:
            original = "\n".join(self._file.lines("new")[fixed.start_line - 1 : fixed.end_line])
            fix = Fix(fixed.start_line, fixed.end_line, original, replacement.removesuffix("\n"))
            fixed = withhold_lossy_fix(replace(fixed, fix=fix))
        if not self._passes_once_fixed(fixed, failure.id):
            return _mark_unproven(self.finding, "the test written for it fails, but no suggested fix makes it pass")
        return self._confirm(fixed, failure, "It passes with the suggested fix.")

    def _confirm(self, finding: Finding, failure: TestResult, contrast: str) -> Finding:
        if not has_failed(self._run("again", self.target.unmasked_project.head).results.get(failure.id)):
            return _mark_unproven(self.finding, "the test written for it failed once, and not when rerun")
        proof = Proof("proven", failure.id, f"{summarize_failure(failure)}\n{contrast}", self.test.source)
        return mark_proven(finding, proof)

    def _passes_once_fixed(self, finding: Finding, test_id: str) -> bool:
        try:
            edit = make_edit(finding, FileBytes(finding.path, self._file.text("new").encode(errors="replace")))
            tree = apply_edits(self.target.unmasked_project.head, [edit])
        except FixRefused:
            return False
        return has_passed(self._run("with the fix", tree).results.get(test_id))

    def _run(self, where: str, tree: Tree) -> TestRun:
        location = f"{self.finding.path}:{self.finding.start_line}"
        tree = TextTree({self.path: self.test.source}, tree)
        run = self.runner.run(f"Running the test for {location} {where}", tree, only=[self.path])
        if hit_a_limit(run):
            raise InconclusiveRun(explain_inconclusive(run, f"with the reproduction for {location}"))
        return run

    def _is_about_the_code(self, result: TestResult) -> bool:
        """Whether the failure comes from the code under test, not from a test that does not load."""
        if not (self.path.endswith(".py") or is_script(self.path)):
            return not result.id.endswith("#") and result.id != result.file
        is_own = all(frame.is_in(self.path) for frame in parse_traceback(result.output)[:1])
        return result.outcome is TestOutcome.FAILED and not (is_own and _MISSING.search(result.message))

    def _is_as_stated(self, result: TestResult) -> bool:
        """Whether the error has the expected text. pytest also quotes the test's source, which must not count."""
        error = [line for line in result.output.split("\n") if line.startswith(("E ", "Caused by"))]
        first = [] if self.path.endswith(".py") else result.output.split("\n")[:1]
        if self.path.endswith((".go", ".rs")):  # whose output quotes no source
            first = [result.output]
        return self.test.failure in "\n".join([result.message, *first, *error])

    @property
    def _file(self) -> FileChange:
        return self.target.unmasked_change.by_path[self.finding.path]
