"""Computes the reasons for a review's decision. No reviewer has a say in them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from reviewlab.core.finding import SEVERITIES, Finding, Severity, reaches
from reviewlab.core.review import Acceptable, FileOutcome, Reason
from reviewlab.core.text import abridge, count
from reviewlab.engine.dismissals import Dismissal
from reviewlab.engine.policy import EffectiveConfig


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
    obstacles = list(failures)
    policies = {outcome.file.path: config.policies.for_file(outcome.file) for outcome in files}
    if paths := tuple(outcome.file.path for outcome in files if outcome.coverage == "failed"):
        obstacles.append(
            Reason("failure", f"{count(len(paths), 'file')} could not be reviewed: {abridge(paths)}", paths)
        )
    obstacles += (reason for reason in for_human_review if reason.cleared_by not in accepted)
    obstacles += _report_blocking_findings(findings, lambda path: policies.get(path, config.policies.root).fail_on)
    for is_required in (True, False):
        unread = (outcome.file.path for outcome in files if outcome.is_unread)
        if paths := tuple(path for path in unread if policies[path].require_coverage == is_required):
            effect = "and require-coverage is set" if is_required else "so the change cannot be approved"
            text = f"no code rule and no model read {abridge(paths)}, {effect}"
            obstacles.append(Reason("coverage" if is_required else "unread", text, paths))
    needs_coverage = any(policy.require_coverage for policy in (config.policies.root, *policies.values()))
    obstacles += (Reason("coverage" if needs_coverage else "unread", limit) for limit in limits)

    cleared = (replace(reason, kind="accepted") for reason in for_human_review if reason.cleared_by in accepted)
    if obstacles:
        return *obstacles, *cleared
    if not any(outcome.coverage == "reviewed" for outcome in files):
        return Reason("empty", "every changed file was skipped" if files else "nothing has changed"), *cleared
    return Reason("clean", _describe_thresholds({policy.fail_on for policy in policies.values()})), *cleared


def _describe_thresholds(thresholds: set[Severity]) -> str:
    if len(thresholds) > 1:
        return "no finding reaches its folder's fail-on"
    return "no finding is critical" if "critical" in thresholds else f"no finding is {min(thresholds)} or worse"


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
    sensitive = config.policies.sensitive
    if paths := tuple(path for outcome in files for path in outcome.file.paths if path in sensitive):
        text = f"the change touches a path that always needs human review: {abridge(paths)}"
        yield Reason("sensitive", text, paths, cleared_by="sensitive")


def _report_blocking_findings(findings: Sequence[Finding], fail_on: Callable[[str], Severity]) -> Iterator[Reason]:
    for finding in findings:
        if finding.severity == "critical" and finding.debate == "disputed":
            yield Reason("dispute", f"reviewers dispute a critical finding in {finding.path}", (finding.path,))
    for severity in SEVERITIES:
        found = (finding.path for finding in findings if finding.severity == severity)
        if paths := [path for path in found if reaches(severity, fail_on(path))]:
            yield Reason("findings", count(len(paths), f"{severity} finding"), tuple(dict.fromkeys(paths)))
