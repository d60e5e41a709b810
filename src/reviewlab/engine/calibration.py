"""Calibration: the measured precision of each reviewer and rule, which ranks the findings after the decision."""

from dataclasses import replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import SEVERITIES, Finding, Measured
from reviewlab.core.review import Review
from reviewlab.engine.calibration_file import ALL_RULES, Calibration, load_calibration


def apply_calibration(review: Review) -> Review:
    """Attaches its measured precision to each finding, and sorts by it within each severity."""
    if not review.findings:
        return review
    try:
        calibration = load_calibration()
    except ReviewlabError as error:
        return replace(review, notes=(*review.notes, str(error)))
    if not calibration:
        return review
    findings = [replace(finding, measured=_find_best_record(finding, calibration)) for finding in review.findings]
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), -_estimate_precision(finding.measured)))
    return replace(review, findings=tuple(findings))


def _find_best_record(finding: Finding, calibration: Calibration) -> Measured | None:
    """The best record among the finding's reviewers: for this rule if there is one, else for all rules."""
    records = []
    for name in finding.reviewers:
        rules = calibration.get(name, {})
        if finding.rule in rules:
            records.append(Measured(finding.rule, *rules[finding.rule]))
        elif ALL_RULES in rules:
            records.append(Measured(name, *rules[ALL_RULES]))
    return max(records, key=_estimate_precision, default=None)


def _estimate_precision(measured: Measured | None) -> float:
    """Laplace smoothing, so that 1 of 1 ranks below 90 of 100, and an unmeasured rule falls in the middle."""
    return (measured.right + 1) / (measured.total + 2) if measured else 0.5
