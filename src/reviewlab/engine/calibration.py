"""Calibration: the measured precision of each reviewer and rule, which ranks the findings after the decision."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from reviewlab.core.errors import FormatVersionError, ReviewlabError, check_format_version
from reviewlab.core.finding import SEVERITIES, Finding, Measured
from reviewlab.core.review import Review
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import data_folder

VERSION = 1
ALL_RULES = "*"

# The right findings and all findings, by reviewer and then by rule.
Calibration = Mapping[str, Mapping[str, tuple[int, int]]]


def calibration_path() -> Path:
    return data_folder() / "calibration.json"


def load_calibration() -> Calibration:
    """Reads the saved calibration, which is empty if none was saved."""
    path = calibration_path()
    try:
        record = json.loads(path.read_bytes())
        check_format_version(record["version"], VERSION, path, "Upgrade reviewlab, or delete the file.")
        return {
            name: {rule: _check_counts(*pair) for rule, pair in rules.items()}
            for name, rules in record["reviewers"].items()
        }
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        remedy = "Delete it, or replace it with `reviewlab bench run --save-calibration`."
        raise ReviewlabError(f"the calibration in {path} cannot be read ({error})", remedy) from error


def save_calibration(measured: Calibration) -> Path:
    """Replaces what was known of these reviewers, and keeps the others."""
    try:
        known = load_calibration()
    except FormatVersionError:  # unlike a damaged file, this one is worth keeping
        raise
    except ReviewlabError:
        known = {}
    record = {"version": VERSION, "reviewers": {**known, **measured}}
    write_atomically(path := calibration_path(), json.dumps(record, sort_keys=True).encode())
    return path


def _check_counts(right: object, total: object) -> tuple[int, int]:
    if not (type(right) is int and type(total) is int and 0 <= right <= total and total):
        raise ValueError("a count is impossible")
    return right, total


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
