"""Computes the reasons for a review's decision. No reviewer has a say in them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from reviewlab.core.finding import SEVERITIES, Finding, Severity, reaches
from reviewlab.core.review import Acceptable, FileOutcome, Reason
from reviewlab.core.text import abridge, count
from reviewlab.engine.dismissals.dismissal import Dismissal
from reviewlab.engine.dismissals.stored import dismissal_path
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
    obstacles += report_blocking_findings(
        findings, lambda finding: reaches(finding.severity, policies.get(finding.path, config.policies.root).fail_on)
    )
    for is_required in (True, False):
        unread = (outcome.file.path for outcome in files if outcome.is_unread)
        if paths := tuple(path for path in unread if policies[path].require_coverage == is_required):
            effect = "and require-coverage is set" if is_required else "so the change cannot be approved"
            text = f"no code rule and no model read {abridge(paths)}, {effect}"
            obstacles.append(Reason("coverage" if is_required else "unread", text, paths))
    needs_coverage = any(policy.require_coverage for policy in (config.policies.root, *policies.values()))
    obstacles += (Reason("coverage" if needs_coverage else "unread", limit) for limit in limits)

    cleared = (replace(reason, kind="accepted") for reason in for_human_review if reason.cleared_by in accepted)
    thresholds = {policy.fail_on for policy in policies.values()}
    return *(obstacles or [report_no_obstacle(files, _describe_thresholds(thresholds))]), *cleared


def report_no_obstacle(files: Sequence[FileOutcome], text: str) -> Reason:
    """The reason when nothing stands in the way. It approves, with `text`, only if something was read."""
    if not any(outcome.coverage == "reviewed" for outcome in files):
        return Reason("empty", "every changed file was skipped" if files else "nothing has changed")
    return Reason("clean", text)


def _describe_thresholds(thresholds: set[Severity]) -> str:
    if len(thresholds) > 1:
        return "no finding reaches its folder's fail-on"
    threshold = min(thresholds, default="major")
    return "no finding is critical" if threshold == "critical" else f"no finding is {threshold} or worse"


def _list_human_review_reasons(
    files: Sequence[FileOutcome], dismissed: Sequence[Dismissal], config: EffectiveConfig
) -> Iterator[Reason]:
    yield from config.policy_changes
    changed = {outcome.file.path for outcome in files}
    for dismissal in dismissed:
        finding = dismissal.finding
        if finding.severity == "critical" and dismissal.is_new and (dismissal.is_committed or not config.trusts_edits):
            who = "the change" if dismissal.is_committed else "an uncommitted edit"
            text = f"{who} dismisses a critical finding in {finding.path} ({finding.rule})"
            # What a person accepts is the dismissal, together with the code that it excuses.
            related = (dismissal_path(finding.fingerprint), *(piece.path for piece in finding.evidence))
            paths = tuple(dict.fromkeys([finding.path, *(path for path in related if path and path in changed)]))
            yield Reason("policy", text, paths, cleared_by="policy")
    sensitive = config.policies.sensitive
    if paths := tuple(path for outcome in files for path in outcome.file.paths if path in sensitive):
        text = f"the change touches a path that always needs human review: {abridge(paths)}"
        yield Reason("sensitive", text, paths, cleared_by="sensitive")


def report_blocking_findings(findings: Sequence[Finding], blocks: Callable[[Finding], bool]) -> Iterator[Reason]:
    for finding in findings:
        if finding.severity == "critical" and finding.debate == "disputed":
            yield Reason("dispute", f"reviewers dispute a critical finding in {finding.path}", (finding.path,))
    for severity in SEVERITIES:
        if found := [finding for finding in findings if finding.severity == severity and blocks(finding)]:
            paths, fingerprints = dict.fromkeys(each.path for each in found), tuple(each.fingerprint for each in found)
            yield Reason("findings", count(len(found), f"{severity} finding"), tuple(paths), fingerprints=fingerprints)
