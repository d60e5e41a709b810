"""Turns regressions into findings: one for each cause, or a proof on the finding that already names it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reviewlab.core.finding import Evidence, Finding, Proof, fingerprint, reaches
from reviewlab.core.project import Tree
from reviewlab.core.text import some
from reviewlab.engine.prove.blame import ChangedBlock, Clues, likeliest
from reviewlab.engine.prove.fates import Fate
from reviewlab.engine.prove.outlines import function_text
from reviewlab.engine.prove.regressions import Regression
from reviewlab.engine.prove.results import essence, family, frames, function_name

REVIEWER = "tests"
PROVEN_CONFIDENCE = 0.99

_MAX_LINES = 8
_WHAT_THE_CHANGE_DID = {
    Fate.STILL_FAILS: "",
    Fate.DELETED: "The change deletes {it}, so its own tests do not show this.",
    Fate.SKIPPED: "The change skips or deselects {it}, so its own tests do not show this.",
    Fate.UPDATED: "The change updates {it}, and the new version passes.",
    Fate.FEATURE_REMOVED: "The change removes {it} along with the feature.",
    Fate.NOT_GENERATED: "",
    Fate.EDITED_TO_FAIL: "The change's edits to the tests make {it} fail.",
}


@dataclass(frozen=True)
class ClassifiedRegression:
    regression: Regression
    fate: Fate
    clues: Clues


@dataclass(frozen=True)
class Cause:
    """`is_traced`: a traceback or a name leads from one of the tests to the block."""

    block: ChangedBlock
    cases: Sequence[ClassifiedRegression]
    is_traced: bool

    @property
    def is_meant(self) -> bool:
        return self.cases[0].fate.is_meant

    @property
    def tests(self) -> list[str]:
        return [case.regression.test.id for case in self.cases]

    @property
    def proof(self) -> Proof:
        failure = self.cases[0].regression.failure
        return Proof(
            "behaviour_changed" if self.is_meant else "proven", self.tests[0], essence(failure) if failure else ""
        )

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return (Evidence(f"other tests with the same cause: {some(self.tests[1:])}"),) if len(self.tests) > 1 else ()


def causes_of(fates: Mapping[Regression, Fate], blocks: Sequence[ChangedBlock], base: Tree) -> list[Cause]:
    """Tests that point nowhere join those that do, since one cause is likelier than two."""
    texts = {path: base.read(path) for path in {each.test.file or "" for each in fates}}
    cases = [
        ClassifiedRegression(each, fate, _clues(each, texts[each.test.file or ""])) for each, fate in fates.items()
    ]
    guesses = [likeliest(blocks, case.clues) for case in cases]
    traced = [any(block.link_to(case.clues)) for block, case in zip(guesses, cases, strict=True)]
    votes = Counter(block for block, is_traced in zip(guesses, traced, strict=True) if is_traced)
    favourite = (votes or Counter(guesses)).most_common(1)
    groups = defaultdict(list)
    for case, block, is_traced in zip(cases, guesses, traced, strict=True):
        groups[block if is_traced else favourite[0][0], case.fate.is_meant].append(case)
    return [Cause(block, group, block in votes) for (block, _), group in groups.items()]


def _clues(regression: Regression, text: str | None) -> Clues:
    test, failure = regression.test, regression.failure
    source = function_text(test.file or "", text, function_name(test.id))
    return Clues.of(
        family(test.id), frames(failure.output) if failure else [], source + (failure.message if failure else "")
    )


def finding_that_fits(cause: Cause, findings: Sequence[Finding]) -> Finding | None:
    """The one gravest fault on these lines. In a long block, the traceback must pass through it as well."""
    block = cause.block
    lines = {frame.line for case in cause.cases for frame in case.clues.frames if frame.is_in(block.file.path)}
    fitting = [
        each
        for each in findings
        if each.path == block.file.path
        and (each.category == "bug" or (each.category, each.side) == ("vulnerability", "old"))
        and block.holds(each.side, each.start_line, each.end_line)
        and (len(block.shown) <= _MAX_LINES or any(each.start_line <= line <= each.end_line for line in lines))
    ]
    gravest = [each for each in fitting if all(reaches(each.severity, other.severity) for other in fitting)]
    return gravest[0] if len(gravest) == 1 and not gravest[0].proof and not cause.is_meant else None


def as_proven(finding: Finding, proof: Proof) -> Finding:
    severity = "major" if finding.severity == "minor" else finding.severity
    return replace(finding, proof=proof, severity=severity, confidence=PROVEN_CONFIDENCE)


def with_proof(finding: Finding, cause: Cause) -> Finding:
    body = " ".join(filter(None, [finding.body, _account(cause)]))
    told = replace(finding, body=body, evidence=finding.evidence + cause.evidence)
    return as_proven(replace(told, reviewers=(*finding.reviewers, REVIEWER)), cause.proof)


def new_finding(cause: Cause, *, is_only_block: bool) -> Finding:
    block, rule = cause.block, "behaviour-changed" if cause.is_meant else "test-regression"
    first, last = _narrowed(cause)
    guess = (
        ""
        if cause.is_traced or is_only_block
        else " Nothing in the failure points at a line, so this place is a guess."
    )
    return Finding(
        path=block.file.path,
        side=block.side,
        start_line=first,
        end_line=last,
        category="bug",
        severity="minor" if cause.is_meant else "major",
        rule=rule,
        title=_title(cause),
        body=_account(cause) + guess,
        advice=_advice(cause),
        quote="".join(block.file.lines(block.side)[first - 1 : first]).strip(),
        confidence=0.5 if cause.is_meant else PROVEN_CONFIDENCE,
        reviewers=(REVIEWER,),
        evidence=cause.evidence,
        proof=cause.proof,
        fingerprint=fingerprint(
            rule,
            block.file.old_path or block.file.path,
            family(min(cause.tests)),
            *(row.mark + row.text for row in block.rows),
        ),
    )


def _advice(cause: Cause) -> str:
    if cause.is_meant:
        return "Check that this is meant, and that no caller relies on the old behaviour."
    if cause.cases[0].fate is Fate.EDITED_TO_FAIL:
        return "Mend the test, or the code if the test is now right."
    return "Restore the behaviour. If the new one is meant, update the test to expect it."


def _narrowed(cause: Cause) -> tuple[int, int]:
    block = cause.block
    for frame in cause.cases[0].clues.frames:
        if block.side == "new" and frame.is_in(block.file.path) and block.holds("new", frame.line, frame.line):
            return frame.line, frame.line
    return block.lines


def _title(cause: Cause) -> str:
    names = list(dict.fromkeys(map(function_name, cause.tests)))
    others = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
    if cause.is_meant:
        return f"Behaviour changed: what `{names[0]}`{others} checked no longer holds"
    return f"The change breaks `{names[0]}`{others}"


def _account(cause: Cause) -> str:
    number, fates = len(cause.cases), Counter(case.fate for case in cause.cases)
    if set(fates) == {Fate.NOT_GENERATED}:
        return f"The new code no longer generates {number:,} of the test cases that passed on the base."
    subject = "This test passes on the base and fails" if number == 1 else f"{number:,} tests pass on the base and fail"
    deeds = (
        _WHAT_THE_CHANGE_DID[fate].format(it="it" if number == 1 else "them" if n == number else f"{n:,} of them")
        for fate, n in fates.items()
    )
    return " ".join(filter(None, [f"{subject} on the new code, also when rerun.", *deeds]))
