"""Stores the findings of each repository's latest review, for `dismiss` and `fix`."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from os import fsencode
from pathlib import Path
from typing import Any

from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Evidence, Finding, Fix, Measured, Proof
from reviewlab.core.records import frozen
from reviewlab.core.review import SCHEMA, Review
from reviewlab.core.secrets.files import mask_file
from reviewlab.core.text import split_lines
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import cache_folder

_MIN_PREFIX = 4


@frozen
class FileSnapshot:
    """A file's masked lines at one time, and the branch that was checked out. A line that a diff left out is None."""

    lines: Sequence[str | None]
    branch: str | None


def save_last_review(root: Path, review: Review, branch: str | None) -> None:
    """Saves the review. A cache folder that cannot be written is ignored."""
    fixable = {finding.path for finding in review.findings if finding.fix}
    files = {outcome.file.path: _list_lines(outcome.file) for outcome in review.files if outcome.file.path in fixable}
    record = {"schema": SCHEMA, "findings": review.to_dict()["findings"], "files": files, "branch": branch}
    with suppress(OSError):
        write_atomically(_locate_record(root), json.dumps(record).encode(), mode=0o600)


def load_last_findings(root: Path) -> list[Finding] | None:
    """Loads the last review's findings. Returns None if there is no readable record."""
    try:
        record = json.loads(_locate_record(root).read_bytes())
        if record["schema"] != SCHEMA:
            return None
        return list(map(parse_finding, record["findings"]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def parse_finding(entry: Mapping[str, Any]) -> Finding:
    """A finding from its JSON form."""
    nested = {
        "reviewers": tuple(entry["reviewers"]),
        "evidence": tuple(Evidence(**piece) for piece in entry["evidence"]),
        "proof": entry["proof"] and Proof(**entry["proof"]),
        "fix": entry["fix"] and Fix(**entry["fix"]),
        "measured": Measured(**entry["measured"]) if entry.get("measured") else None,
    }
    return Finding(**{**entry, **nested})


def load_snapshots(root: Path) -> dict[str, FileSnapshot]:
    """Loads each file that has a fix, as it was reviewed. Old records have none."""
    record = json.loads(_locate_record(root).read_bytes())
    return {path: FileSnapshot(lines, record["branch"]) for path, lines in record.get("files", {}).items()}


def is_older_than_review(root: Path, path: str) -> bool:
    return (root / path).stat().st_ctime_ns <= _locate_record(root).stat().st_mtime_ns


def find_by_fingerprint(given: str, findings: Sequence[Finding]) -> Finding:
    matches = [
        finding for finding in findings if len(given) >= _MIN_PREFIX and finding.fingerprint.startswith(given.lower())
    ]
    if len(matches) != 1:
        cause = f"'{given}' matches {'several findings' if matches else 'no finding'} of the last review"
        raise ReviewlabError(cause, "Copy the whole fingerprint from the report.")
    return matches[0]


def hash_repository_path(root: Path) -> str:
    return sha256(fsencode(root.resolve())).hexdigest()[:32]


def _locate_record(root: Path) -> Path:
    return cache_folder() / "last-review" / f"{hash_repository_path(root)}.json"


def _list_lines(file: FileChange) -> Sequence[str | None]:
    shown = {row.new for row in file.rows() if row.mark != "-"}
    # Masked without the old side, as the file on disk will be when the two are compared.
    lines = split_lines(mask_file(file.path, file.masked.unmasked.text("new")))
    return [line if file.whole or number in shown else None for number, line in enumerate(lines, 1)]
