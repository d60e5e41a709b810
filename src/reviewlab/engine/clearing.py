"""Applies what people have cleared to a finished review, so that nothing has to be reviewed or run again."""

from collections.abc import Mapping
from dataclasses import field, replace

from reviewlab.core.finding import Withheld
from reviewlab.core.records import frozen
from reviewlab.core.review import Reason, Review
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.decision import report_blocking_findings, report_no_obstacle

_DERIVED = ("findings", "dispute", "clean", "empty")  # from the findings, or from the lack of any other reason


@frozen
class Clearing:
    """`accepted` gives who accepted each path's change as it is now. `dismissed` gives why, by fingerprint."""

    accepted: Mapping[str, str] = field(default_factory=dict)
    dismissed: Mapping[str, str] = field(default_factory=dict)


def list_clearable(review: Review) -> dict[Reason, tuple[str, ...]]:
    """The reasons that a person can clear, each with the paths to accept: its own, and the other side of a rename."""
    sides = {path: outcome.file.paths for outcome in review.files for path in outcome.file.paths}
    return {
        reason: tuple(dict.fromkeys(side for path in reason.paths for side in sides.get(path, (path,))))
        for reason in review.rationale
        if reason.cleared_by and reason.escalates and reason.paths
    }


def apply_clearing(review: Review, clearing: Clearing) -> Review:
    """Withholds the dismissed findings, and clears each reason whose paths were all accepted. No failure is cleared."""
    cleared = {}
    for reason, paths in list_clearable(review).items():
        if all(path in clearing.accepted for path in paths):
            people = dict.fromkeys(clearing.accepted[path] for path in paths)
            cleared[reason] = replace(reason, kind="accepted", accepted_by=tuple(people))
    findings = tuple(finding for finding in review.findings if finding.fingerprint not in clearing.dismissed)
    dismissed = tuple(
        Withheld(finding, mask_secrets(clearing.dismissed[finding.fingerprint]), "dismissed")
        for finding in review.findings
        if finding.fingerprint in clearing.dismissed
    )
    if not (cleared or dismissed):
        return review
    blocking = {fingerprint for reason in review.rationale for fingerprint in reason.fingerprints}
    reasons = [cleared.get(reason, reason) for reason in review.rationale if reason.kind not in _DERIVED]
    reasons += report_blocking_findings(findings, lambda finding: finding.fingerprint in blocking)
    obstacles = [reason for reason in reasons if reason.kind != "accepted"]
    deciding = obstacles or [report_no_obstacle(review.files, "no finding that is left blocks the change")]
    rationale = (*deciding, *(reason for reason in reasons if reason.kind == "accepted"))
    return replace(review, rationale=rationale, findings=findings, withheld=(*dismissed, *review.withheld))
