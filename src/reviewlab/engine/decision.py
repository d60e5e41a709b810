"""The decision. It is worked out here, from facts; no reviewer has a say in it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from reviewlab.core.change import Change
from reviewlab.core.finding import SEVERITIES, Finding, Severity, reaches
from reviewlab.core.review import Decision, FileOutcome
from reviewlab.core.text import count
from reviewlab.engine.dismissals import Dismissal
from reviewlab.engine.listing import some
from reviewlab.engine.terms import Terms
from reviewlab.settings.globs import Globs

Acceptable = Literal["policy", "sensitive"]


def matters_for_a_person(
    change: Change, terms: Terms, dismissed: Sequence[Dismissal]
) -> Iterator[tuple[Acceptable, str]]:
    """What escalates unless a person has accepted it."""
    if terms.policy_change:
        yield "policy", terms.policy_change
    for each in dismissed:
        if each.is_new and each.is_committed and each.finding.severity == "critical":
            yield "policy", f"the change dismisses a critical finding in {each.finding.path}"
    sensitive = Globs(terms.settings.escalate)
    if paths := [path for file in change.files for path in file.paths if path in sensitive]:
        yield "sensitive", f"the change touches a path that always needs a person: {some(paths)}"


def decide(
    files: Sequence[FileOutcome],
    findings: Sequence[Finding],
    matters: Sequence[tuple[Acceptable, str]],
    fail_on: Severity,
    accepted: Collection[Acceptable],
) -> tuple[Decision | None, tuple[str, ...]]:
    escalations = [
        f"{text}; a person can clear that with --accept {kind}" for kind, text in matters if kind not in accepted
    ]
    if failed := [outcome.file.path for outcome in files if outcome.coverage == "failed"]:
        escalations.insert(0, f"{count(len(failed), 'file')} could not be reviewed: {some(failed)}")
    escalations += (
        f"reviewers dispute a critical finding in {finding.path}"
        for finding in findings
        if finding.severity == "critical" and finding.debate == "disputed"
    )
    blocking = [finding.severity for finding in findings if reaches(finding.severity, fail_on)]
    rejections = [count(blocking.count(each), f"{each} finding") for each in SEVERITIES if each in blocking]
    cleared = [f"accepted: {text}" for kind, text in matters if kind in accepted]
    if escalations or rejections:
        return "escalate" if escalations else "reject", (*escalations, *rejections, *cleared)
    if not any(outcome.coverage == "reviewed" for outcome in files):
        return None, ("every changed file was skipped" if files else "nothing has changed", *cleared)
    return "approve", (f"no finding is {fail_on}{'' if fail_on == 'critical' else ' or worse'}", *cleared)
