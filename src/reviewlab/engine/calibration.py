"""Calibration: each reviewer's and rule's measured precision, by repository and language. It only ranks findings."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from reviewlab.core.errors import FormatVersionError, ReviewlabError, check_format_version
from reviewlab.core.finding import SEVERITIES, Finding, Measured
from reviewlab.core.paths import language_name, suffix
from reviewlab.core.records import frozen
from reviewlab.core.review import Review
from reviewlab.git.repository import Repository
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import data_folder

VERSION = 2
ALL_RULES = "*"

_UNPLACED = (
    "the saved calibration names no repository, so it is not used; save it again with "
    "`reviewlab bench report RUN --save-calibration`"
)

RuleCounts = Mapping[str, tuple[int, int]]  # the right findings and all findings, by rule


@frozen
class Calibration:
    """One reviewer's counts on one language of one repository, which some of its `commits` identify.

    With neither a `repo` nor `commits`, as in format 1, it is kept and never applied.
    """

    reviewer: str
    rules: RuleCounts
    language: str | None = None
    repo: str | None = None
    commits: Sequence[str] = ()
    judge: str | None = None  # the model that said which findings were right, if one did

    @property
    def is_placed(self) -> bool:
        return bool(self.repo or self.commits)

    def replaces(self, other: "Calibration") -> bool:
        """Two projects may have one name, so commits decide where both have some."""
        has_commits = self.commits and other.commits
        is_same = not set(self.commits).isdisjoint(other.commits) if has_commits else self.repo == other.repo
        return is_same and (self.reviewer, self.language) == (other.reviewer, other.language)


def calibration_path() -> Path:
    return data_folder() / "calibration.json"


def get_language(path: str) -> str:
    """What a finding in this file is calibrated under."""
    return language_name(path).lower() or suffix(path)


def load_calibration() -> list[Calibration]:
    """Reads what was saved, oldest first."""
    path = calibration_path()
    try:
        record = json.loads(path.read_bytes())
        check_format_version(record["version"], VERSION, path, "Upgrade reviewlab, or delete the file.")
        if record["version"] == 1:
            return [_parse({"reviewer": name, "rules": rules}) for name, rules in record["reviewers"].items()]
        return list(map(_parse, record["entries"]))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        remedy = "Delete it, or replace it with `reviewlab bench run --save-calibration`."
        raise ReviewlabError(f"the calibration in {path} cannot be read ({error})", remedy) from error


def save_calibration(measured: Sequence[Calibration]) -> Path:
    """Replaces what was known of these reviewers on these repositories and languages, and keeps the rest."""
    try:
        known = load_calibration()
    except FormatVersionError:  # unlike a damaged file, this one is worth keeping
        raise
    except ReviewlabError:
        known = []
    kept = [old for old in known if not any(new.replaces(old) for new in measured)]
    record = {"version": VERSION, "entries": list(map(asdict, [*kept, *measured]))}
    write_atomically(path := calibration_path(), json.dumps(record, sort_keys=True).encode())
    return path


def _parse(fields: dict[str, Any]) -> Calibration:
    rules = {rule: _check_counts(*pair) for rule, pair in fields["rules"].items()}
    entry = replace(Calibration(**fields), rules=rules, commits=tuple(fields.get("commits", ())))
    if not all(isinstance(text, str) for text in (entry.reviewer, entry.language or "", entry.repo or "")):
        raise ValueError("a name is not a string")
    if not all(re.fullmatch("[0-9a-fA-F]{7,64}", commit) for commit in entry.commits):
        raise ValueError("a commit id is impossible")
    return entry


def _check_counts(right: object, total: object) -> tuple[int, int]:
    if not (type(right) is int and type(total) is int and 0 <= right <= total and total):
        raise ValueError("a count is impossible")
    return right, total


def apply_calibration(review: Review, repository: Repository | None) -> Review:
    """Attaches to each finding the precision measured on this project, and sorts by it within each severity."""
    if not review.findings:
        return review
    try:
        saved = load_calibration()
        if saved and not any(entry.is_placed for entry in saved):
            return replace(review, notes=(*review.notes, _UNPLACED))
        own = _select_own(saved, repository) if saved and repository else {}
    except ReviewlabError as error:
        return replace(review, notes=(*review.notes, str(error)))
    if not own:
        return review
    findings = [replace(finding, measured=_find_best_record(finding, own)) for finding in review.findings]
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), -_estimate_precision(finding.measured)))
    return replace(review, findings=tuple(findings))


def _select_own(saved: list[Calibration], repository: Repository) -> dict[tuple[str, str | None], RuleCounts]:
    """The newest counts from this project, by reviewer and language.

    A name with no owner counts only where commits cannot tell: in a shallow clone, or for cases that named none.
    """
    from reviewlab.git.identity import list_names, resolve_commits

    present = resolve_commits(repository, list({commit for entry in saved for commit in entry.commits}))
    names = {name.casefold() for name in list_names(repository)}

    def is_own(entry: Calibration) -> bool:
        if not present.keys().isdisjoint(entry.commits):
            return True
        if "/" in (name := (entry.repo or "").casefold()):
            return name in names
        is_named = bool(name) and any(name == known.rpartition("/")[2] for known in names)
        return is_named and (not entry.commits or repository.is_shallow)

    return {(entry.reviewer, entry.language): entry.rules for entry in saved if is_own(entry)}


def _find_best_record(finding: Finding, own: Mapping[tuple[str, str | None], RuleCounts]) -> Measured | None:
    """The best record among the finding's reviewers: for this rule if there is one, else for all rules."""
    records = []
    for name in finding.reviewers:
        rules = own.get((name, get_language(finding.path)), {})
        if finding.rule in rules:
            records.append(Measured(finding.rule, *rules[finding.rule]))
        elif ALL_RULES in rules:
            records.append(Measured(name, *rules[ALL_RULES]))
    return max(records, key=_estimate_precision, default=None)


def _estimate_precision(measured: Measured | None) -> float:
    """Laplace smoothing, so that 1 of 1 ranks below 90 of 100, and an unmeasured rule falls in the middle."""
    return (measured.right + 1) / (measured.total + 2) if measured else 0.5
