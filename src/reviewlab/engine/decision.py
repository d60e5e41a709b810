"""Computes the reasons for a review's decision. No reviewer has a say in them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from reviewlab.core.finding import SEVERITIES, Finding, reaches
from reviewlab.core.review import Acceptable, FileOutcome, Reason, ReasonKind
from reviewlab.core.text import abridge, count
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
    config: EffectiveConfig,
    accepted: Collection[Acceptable],
) -> tuple[Reason, ...]:
    """Lists every reason that bears on the decision, the deciding ones first."""
    for_human_review = list(_list_human_review_reasons(files, dismissed, config))
    policy, obstacles = config.settings, list(failures)
    if paths := tuple(outcome.file.path for outcome in files if outcome.coverage == "failed"):
        obstacles.append(
            Reason("failure", f"{count(len(paths), 'file')} could not be reviewed: {abridge(paths)}", paths)
        )
    obstacles += (reason for reason in for_human_review if reason.cleared_by not in accepted)
    obstacles += _report_blocking_findings(findings, policy)
    kind: ReasonKind = "coverage" if policy.require_coverage else "unread"
    if paths := tuple(outcome.file.path for outcome in files if outcome.is_unread):
        effect = "and require-coverage is set" if policy.require_coverage else "so the change cannot be approved"
        obstacles.append(Reason(kind, f"no code rule and no model read {abridge(paths)}, {effect}", paths))
    obstacles += (Reason(kind, limit) for limit in limits)

    cleared = (replace(reason, kind="accepted") for reason in for_human_review if reason.cleared_by in accepted)
    if obstacles:
        return *obstacles, *cleared
    if not any(outcome.coverage == "reviewed" for outcome in files):
        return Reason("empty", "every changed file was skipped" if files else "nothing has changed"), *cleared
    or_worse = "" if policy.fail_on == "critical" else " or worse"
    return Reason("clean", f"no finding is {policy.fail_on}{or_worse}"), *cleared


def _list_human_review_reasons(
    files: Sequence[FileOutcome], dismissed: Sequence[Dismissal], config: EffectiveConfig
) -> Iterator[Reason]:
    yield from config.policy_changes
    for dismissal in dismissed:
        finding = dismissal.finding
        if finding.severity == "critical" and dismissal.is_new and (dismissal.is_committed or not config.trusts_edits):
            who = "the change" if dismissal.is_committed else "an uncommitted edit"
            text = f"{who} dismisses a critical finding in {finding.path} ({finding.rule})"
            yield Reason("policy", text, (finding.path,), cleared_by="policy")
    sensitive = Globs(config.settings.escalate)
    if paths := tuple(path for outcome in files for path in outcome.file.paths if path in sensitive):
        text = f"the change touches a path that always needs human review: {abridge(paths)}"
        yield Reason("sensitive", text, paths, cleared_by="sensitive")


def _report_blocking_findings(findings: Sequence[Finding], policy: Policy) -> Iterator[Reason]:
    for finding in findings:
        if finding.severity == "critical" and finding.debate == "disputed":
            yield Reason("dispute", f"reviewers dispute a critical finding in {finding.path}", (finding.path,))
    for severity in SEVERITIES:
        paths = [finding.path for finding in findings if finding.severity == severity]
        if paths and reaches(severity, policy.fail_on):
            yield Reason("findings", count(len(paths), f"{severity} finding"), tuple(dict.fromkeys(paths)))
