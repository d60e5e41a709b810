"""Turns failing new tests, and new code that does not load, into findings: one for each place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reviewlab.builds import TestResult
from reviewlab.core.change import Change, Side
from reviewlab.core.finding import Evidence, Finding, Proof, fingerprint
from reviewlab.core.text import abridge
from reviewlab.engine.prove.findings import PROVEN_CONFIDENCE, REVIEWER, mark_proven, name_tests
from reviewlab.engine.prove.javascript import is_script
from reviewlab.engine.prove.localization import FailureSignals, split_blocks
from reviewlab.engine.prove.outlines import find_test
from reviewlab.engine.prove.results import (
    get_function_name,
    list_frames,
    strip_parameters,
    summarize_failure,
)

_MISSING_MODULE = re.compile(r"Cannot find \w+ '(?:[^']*/)?([^'/.]+)[^'/]*'(?: (?:imported )?from '?([^\s']+))?")
_MAX_IN_A_FILE = 5
_MAX_QUOTED = 200


@dataclass(frozen=True)
class _Place:
    path: str
    line: int
    side: Side = "new"
    is_guess: bool = False


def add_new_failures(
    findings: list[Finding], failures: Sequence[TestResult], change: Change, unreviewed: Sequence[str]
) -> list[TestResult]:
    """Adds the findings, or their proofs to those already in their place.

    Returns the failures that may come from the `unreviewed` files, which differ too when paths narrow a change.
    """
    located = ((failure, _locate(failure, change)) for failure in failures if failure.file not in unreviewed)
    places = {failure: place for failure, place in located if not (place.is_guess and unreviewed)}
    for place, group in _group(places):
        _merge(findings, _make_finding(place, group, change), group)
    return [failure for failure in failures if failure not in places]


def _merge(findings: list[Finding], new: Finding, group: Sequence[TestResult]) -> None:
    """One cause makes one finding, so a bug that is already reported on the line takes the new one's place."""
    in_file = (old for old in findings if (old.path, old.side, old.category) == (new.path, new.side, "bug"))
    there = [old for old in in_file if old.start_line <= new.start_line <= old.end_line]
    if proven := next((old for old in there if old.proof and old.proof.result == "proven"), None):
        tests = [failure.id for failure in group if not _is_load_error(failure)]
        also = [Evidence(f"new tests with the same cause: {abridge(tests)}")] if tests else []
        findings[findings.index(proven)] = replace(proven, evidence=(*proven.evidence, *also))
    elif len(there) == 1 and not (old := there[0]).proof:
        joined = replace(old, body=f"{old.body} {new.body}".strip(), reviewers=(*old.reviewers, REVIEWER))
        findings[findings.index(old)] = mark_proven(joined, _make_proof(group[0]))
    else:
        findings.append(new)


def _is_load_error(failure: TestResult) -> bool:
    return failure.id == failure.file


def _locate(failure: TestResult, change: Change) -> _Place:
    """The error's own line, the innermost added line that it passes through, the test, or else the likeliest block."""
    frames = list_frames(failure)
    inside = [(file, frame.line) for frame in frames for file in change.files if frame.is_in(file.new_path or "")]
    for file, line in inside:
        if line in file.added or (_is_load_error(failure) and frames[0].is_in(file.path)):
            return _Place(file.path, line)
    if missing := _MISSING_MODULE.search(failure.message):  # Node gives the importing file, and no line
        named = re.compile(rf"[\"'/]{re.escape(missing[1])}(\.\w+)?[\"']")
        for file in (file for file in change.files if file.path in (missing[2], failure.file)):
            if lines := [number for number, text in file.added.items() if named.search(text)]:
                return _Place(file.path, lines[0])
    if file_of_test := change.by_path.get(failure.file or ""):
        span = find_test(failure, file_of_test.after)
        if added := [line for line in file_of_test.added if line in span]:
            return _Place(file_of_test.path, added[0])
        if file_of_test.added:
            return _Place(file_of_test.path, span[0] if span else min(file_of_test.added), is_guess=not span)
    signals = FailureSignals.of(failure.id, frames, failure.message)
    blocks = [block for file in change.files for block in split_blocks(file)]
    block = max(blocks, key=lambda block: block.rank(signals))
    return _Place(block.file.path, block.lines[0], block.side, not any(block.score_evidence(signals)))


def _group(places: dict[TestResult, _Place]) -> Iterator[tuple[_Place, list[TestResult]]]:
    """Groups failures by place. A file's load errors follow from one another, and its last tests share a finding."""
    groups: dict[_Place, list[TestResult]] = defaultdict(list)
    latest: dict[tuple[str, bool], _Place] = {}
    sizes: Counter[tuple[str, bool]] = Counter()
    for failure, place in places.items():
        key = place.path, _is_load_error(failure)
        if place not in groups and sizes[key] >= (1 if _is_load_error(failure) else _MAX_IN_A_FILE):
            groups[latest[key]].append(failure)
            continue
        sizes[key] += place not in groups
        groups[place].append(failure)
        latest[key] = place
    yield from groups.items()


def _make_proof(failure: TestResult) -> Proof:
    return Proof("proven", failure.id, summarize_failure(failure))


def _make_finding(place: _Place, group: Sequence[TestResult], change: Change) -> Finding:
    first, file = group[0], change.by_path[place.path]
    quote = "".join(file.lines(place.side)[place.line - 1 : place.line]).strip()
    if _is_load_error(first):
        frames = list_frames(first)
        is_elsewhere = frames and not any(frame.is_in(place.path) for frame in frames)
        verb = "import" if first.id.endswith(".py") else "load" if is_script(first.id) else "compile"
        rule, identity = "does-not-load", quote
        title = f"`{first.id if is_elsewhere else place.path}` does not {verb}"
        error = first.message.strip().partition("\n")[0][:_MAX_QUOTED]
        body = f"It fails to {verb} on the new code, also when rerun: {error}"
        advice = "Fix the error. If it names a file that you have, check that the file is part of the change."
        others = [summarize_failure(failure).rpartition("\n")[2] for failure in group[1:]]
        evidence = [Evidence(f"other errors: {abridge(others)}")] if others else []
    else:
        rule, identity = "new-test-fails", strip_parameters(first.id)
        is_one = len({get_function_name(failure.id) for failure in group}) == 1
        tests = name_tests([failure.id for failure in group])
        title = f"The new test {tests} fails" if is_one else f"The new tests {tests} fail"
        body = (
            f"The change adds {'this test, and it fails' if is_one else 'these tests, and they fail'}, also when rerun."
        )
        advice = "Fix the code, or the test if it expects the wrong thing."
        others = [failure.id for failure in group[1:]]
        evidence = [Evidence(f"other new tests that fail: {abridge(others)}")] if others else []
    return Finding(
        path=place.path,
        side=place.side,
        start_line=place.line,
        end_line=place.line,
        category="bug",
        severity="major",
        rule=rule,
        title=title,
        body=body + (" Nothing in the failure points at a line, so this place is a guess." if place.is_guess else ""),
        advice=advice,
        quote=quote,
        confidence=PROVEN_CONFIDENCE,
        reviewers=(REVIEWER,),
        evidence=tuple(evidence),
        proof=_make_proof(first),
        fingerprint=fingerprint(rule, file.old_path or file.path, identity),
    )
