"""Turns regressions into findings: one for each cause, or a proof on the finding that already names it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reviewlab.core.finding import Evidence, Finding, Proof, fingerprint, reaches
from reviewlab.core.project import Tree
from reviewlab.core.text import abridge
from reviewlab.engine.prove.comparison import Regression
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND
from reviewlab.engine.prove.localization import ChangedBlock, FailureSignals
from reviewlab.engine.prove.outlines import read_test
from reviewlab.engine.prove.results import get_function_name, parse_traceback, strip_parameters, summarize_failure
from reviewlab.engine.prove.triage import RegressionKind

REVIEWER = "tests"
PROVEN_CONFIDENCE = 0.99

_MAX_LINES = 8
_WHAT_THE_CHANGE_DID = {
    RegressionKind.STILL_FAILS: "",
    RegressionKind.DELETED: "The change deletes {it}, so its own tests do not show this.",
    RegressionKind.SKIPPED: "The change skips or deselects {it}, so its own tests do not show this.",
    RegressionKind.UPDATED: "The change updates {it}, and the new version passes.",
    RegressionKind.FEATURE_REMOVED: "The change removes {it} along with the feature.",
    RegressionKind.NOT_GENERATED: "",
    RegressionKind.EDITED_TO_FAIL: "The change's edits to the tests make {it} fail.",
}
_BY_EXIT_CODE = {
    RegressionKind.DELETED: "The change deletes or skips tests, so its own do not show this.",
    RegressionKind.UPDATED: "It passes with the change's edits to the tests, which may update a test or drop it.",
    RegressionKind.FEATURE_REMOVED: "The change removes tests along with the feature that they used.",
    RegressionKind.EDITED_TO_FAIL: "It fails only with the tests that the change adds or edits.",
}


@dataclass(frozen=True)
class ClassifiedRegression:
    """A regression, with its kind and the signals that locate its cause."""

    regression: Regression
    kind: RegressionKind
    signals: FailureSignals


@dataclass(frozen=True)
class RootCause:
    """A changed block and the regressions blamed on it. With `is_traced`, a traceback or a name leads there."""

    block: ChangedBlock
    cases: Sequence[ClassifiedRegression]
    is_traced: bool

    @property
    def is_intended(self) -> bool:
        return self.cases[0].kind.is_intended

    @property
    def tests(self) -> list[str]:
        return [case.regression.test.id for case in self.cases]

    @property
    def proof(self) -> Proof:
        failure = self.cases[0].regression.failure
        output = summarize_failure(failure) if failure else ""
        return Proof("behaviour_changed" if self.is_intended else "proven", self.tests[0], output)

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return (Evidence(f"other tests with the same cause: {abridge(self.tests[1:])}"),) if len(self.tests) > 1 else ()


def group_by_cause(
    kinds: Mapping[Regression, RegressionKind], blocks: Sequence[ChangedBlock], base: Tree
) -> list[RootCause]:
    """Groups regressions by block. Those that point nowhere join the likeliest, as one cause is likelier than two."""
    texts = {path: base.read(path) for path in {regression.test.file or "" for regression in kinds}}
    cases = []
    for regression, kind in kinds.items():
        test, failure = regression.test, regression.failure
        source = read_test(test, texts[test.file or ""])
        frames, message = (parse_traceback(failure.output), failure.message) if failure else ([], "")
        signals = FailureSignals.of(strip_parameters(test.id), frames, source + message)
        cases.append(ClassifiedRegression(regression, kind, signals))
    guesses = [max(blocks, key=lambda block: block.rank(case.signals)) for case in cases]
    traced = [any(block.score_evidence(case.signals)) for block, case in zip(guesses, cases, strict=True)]
    votes = Counter(block for block, is_traced in zip(guesses, traced, strict=True) if is_traced)
    favourite = (votes or Counter(guesses)).most_common(1)
    groups = defaultdict(list)
    for case, block, is_traced in zip(cases, guesses, traced, strict=True):
        groups[block if is_traced else favourite[0][0], case.kind.is_intended].append(case)
    return [RootCause(block, group, block in votes) for (block, _), group in groups.items()]


def find_matching_finding(cause: RootCause, findings: Sequence[Finding]) -> Finding | None:
    """Finds the single most severe finding on the cause's lines. In a long block, the traceback must reach it."""
    block = cause.block
    lines = {frame.line for case in cause.cases for frame in case.signals.frames if frame.is_in(block.file.path)}
    candidates = [
        finding
        for finding in findings
        if finding.path == block.file.path
        and (finding.category == "bug" or (finding.category, finding.side) == ("vulnerability", "old"))
        and block.overlaps(finding.side, finding.start_line, finding.end_line)
        and (len(block.shown) <= _MAX_LINES or any(finding.start_line <= line <= finding.end_line for line in lines))
    ]
    most_severe = [
        finding for finding in candidates if all(reaches(finding.severity, other.severity) for other in candidates)
    ]
    return most_severe[0] if len(most_severe) == 1 and not most_severe[0].proof and not cause.is_intended else None


def mark_proven(finding: Finding, proof: Proof) -> Finding:
    severity = "major" if finding.severity == "minor" else finding.severity
    return replace(finding, proof=proof, severity=severity, confidence=PROVEN_CONFIDENCE)


def attach_proof(finding: Finding, cause: RootCause) -> Finding:
    body = " ".join(filter(None, [finding.body, _write_body(cause)]))
    annotated = replace(finding, body=body, evidence=finding.evidence + cause.evidence)
    return mark_proven(replace(annotated, reviewers=(*finding.reviewers, REVIEWER)), cause.proof)


def make_finding(cause: RootCause, *, is_only_block: bool) -> Finding:
    block, rule = cause.block, "behaviour-changed" if cause.is_intended else "test-regression"
    traced = (
        frame.line for frame in cause.cases[0].signals.frames if block.side == "new" and frame.is_in(block.file.path)
    )
    first, last = next(((line, line) for line in traced if block.overlaps("new", line, line)), block.lines)
    tests = name_tests(cause.tests)
    title = f"The change breaks {tests}"
    if cause.is_intended:
        title = f"Behaviour changed: what {tests} checked no longer holds"
        advice = "Check that this is intended, and that no caller relies on the old behaviour."
    elif cause.cases[0].kind is RegressionKind.EDITED_TO_FAIL:
        advice = "Fix the test, or the code if the test is now right."
    else:
        advice = "Restore the behaviour. If the new one is intended, update the test to expect it."
    is_certain = cause.is_traced or is_only_block
    guess = "" if is_certain else " Nothing in the failure points at a line, so this place is a guess."
    identity = strip_parameters(min(cause.tests)), *(row.mark + row.text for row in block.rows)
    return Finding(
        path=block.file.path,
        side=block.side,
        start_line=first,
        end_line=last,
        category="bug",
        severity="minor" if cause.is_intended else "major",
        rule=rule,
        title=title,
        body=_write_body(cause) + guess,
        advice=advice,
        quote="".join(block.file.lines(block.side)[first - 1 : first]).strip(),
        confidence=0.5 if cause.is_intended else PROVEN_CONFIDENCE,
        reviewers=(REVIEWER,),
        evidence=cause.evidence,
        proof=cause.proof,
        fingerprint=fingerprint(rule, block.file.old_path or block.file.path, *identity),
    )


def name_tests(ids: Sequence[str]) -> str:
    names = list(dict.fromkeys(map(get_function_name, ids)))
    first = names[0] if names[0] == WHOLE_COMMAND else f"`{names[0]}`"
    return first + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")


def _write_body(cause: RootCause) -> str:
    number, kinds = len(cause.cases), Counter(case.kind for case in cause.cases)
    if set(kinds) == {RegressionKind.NOT_GENERATED}:
        return f"The new code no longer generates {number:,} of the test cases that passed on the base."
    opening = "This test passes on the base and fails" if number == 1 else f"{number:,} tests pass on the base and fail"
    if cause.tests == [WHOLE_COMMAND]:
        opening = "The test command, judged by its exit code, passes on the base and fails"
        return f"{opening} on the new code, also when rerun. {_BY_EXIT_CODE.get(cause.cases[0].kind, '')}".strip()
    sentences = (
        _WHAT_THE_CHANGE_DID[kind].format(it="it" if number == 1 else "them" if n == number else f"{n:,} of them")
        for kind, n in kinds.items()
    )
    return " ".join(filter(None, [f"{opening} on the new code, also when rerun.", *sentences]))
