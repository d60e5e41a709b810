"""The reasons for a review's decision. They are worked out here, from facts; no reviewer has a say in them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reviewlab.core.finding import SEVERITIES, Finding, reaches
from reviewlab.core.review import Acceptable, FileOutcome, Reason, ReasonKind
from reviewlab.core.text import count, some
from reviewlab.engine.dismissals import Dismissal
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.settings.globs import Globs
from reviewlab.settings.schema import Policy


def list_reasons(
    files: Sequence[FileOutcome],
    findings: Sequence[Finding],
    dismissed: Sequence[Dismissal],
    failures: Sequence[Reason],
    limits: Sequence[str],
    terms: EffectiveConfig,
    accepted: Collection[Acceptable],
) -> tuple[Reason, ...]:
    """Every reason that bears on the decision, the deciding ones first."""
    for_a_person = list(_need_a_person(files, dismissed, terms))
    against = [
        *failures,
        *_failed_files(files),
        *(reason for reason in for_a_person if reason.cleared_by not in accepted),
        *_blocking_findings(findings, terms.settings),
        *_unread_source(files, limits, terms.settings),
    ]
    cleared = (replace(reason, kind="accepted") for reason in for_a_person if reason.cleared_by in accepted)
    return (*(against or [_nothing_against(files, terms.settings)]), *cleared)


def _failed_files(files: Sequence[FileOutcome]) -> Iterator[Reason]:
    if paths := tuple(outcome.file.path for outcome in files if outcome.coverage == "failed"):
        yield Reason("failure", f"{count(len(paths), 'file')} could not be reviewed: {some(paths)}", paths)


def _need_a_person(
    files: Sequence[FileOutcome], dismissed: Sequence[Dismissal], terms: EffectiveConfig
) -> Iterator[Reason]:
    yield from terms.policy_changes
    for dismissal in dismissed:
        finding = dismissal.finding
        if finding.severity == "critical" and dismissal.is_new and (dismissal.is_committed or not terms.trusts_edits):
            who = "the change" if dismissal.is_committed else "an uncommitted edit"
            text = f"{who} dismisses a critical finding in {finding.path} ({finding.rule})"
            yield Reason("policy", text, (finding.path,), cleared_by="policy")
    sensitive = Globs(terms.settings.escalate)
    if paths := tuple(path for outcome in files for path in outcome.file.paths if path in sensitive):
        text = f"the change touches a path that always needs a person: {some(paths)}"
        yield Reason("sensitive", text, paths, cleared_by="sensitive")


def _blocking_findings(findings: Sequence[Finding], policy: Policy) -> Iterator[Reason]:
    for finding in findings:
        if finding.severity == "critical" and finding.debate == "disputed":
            yield Reason("dispute", f"reviewers dispute a critical finding in {finding.path}", (finding.path,))
    for severity in SEVERITIES:
        if reaches(severity, policy.fail_on) and (paths := [x.path for x in findings if x.severity == severity]):
            yield Reason("findings", count(len(paths), f"{severity} finding"), tuple(dict.fromkeys(paths)))


def _unread_source(files: Sequence[FileOutcome], limits: Sequence[str], policy: Policy) -> Iterator[Reason]:
    kind: ReasonKind = "coverage" if policy.require_coverage else "unread"
    if paths := tuple(outcome.file.path for outcome in files if outcome.is_unread):
        effect = "and require-coverage is set" if policy.require_coverage else "so the change cannot be approved"
        yield Reason(kind, f"no code rule and no model read {some(paths)}, {effect}", paths)
    yield from (Reason(kind, limit) for limit in limits)


def _nothing_against(files: Sequence[FileOutcome], policy: Policy) -> Reason:
    if not any(outcome.coverage == "reviewed" for outcome in files):
        return Reason("empty", "every changed file was skipped" if files else "nothing has changed")
    return Reason("clean", f"no finding is {policy.fail_on}{'' if policy.fail_on == 'critical' else ' or worse'}")
