"""Stores a person's dismissal of a finding."""

import json
import re
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import FINGERPRINT_LENGTH, Finding
from reviewlab.engine.dismissals import FOLDER, FORMAT, dismissal_path
from reviewlab.engine.last_review import finding_named, recall
from reviewlab.git.repository import Repository
from reviewlab.runtime.atomic import write_atomically


def dismiss(folder: Path, given: str, reason: str) -> tuple[str, Finding | None]:
    """The whole fingerprint, and its finding if the last review had it. One from a review elsewhere is taken too."""
    if not reason.strip():
        raise ReviewlabError("the reason is empty", "Say why this is not a fault.")
    repository = Repository.containing(folder)
    root, given = repository.root, given.strip().lower()
    findings = recall(root) or []
    if re.fullmatch(f"[0-9a-f]{{{FINGERPRINT_LENGTH}}}", given):
        finding = next((each for each in findings if each.fingerprint == given), None)
    else:
        finding = finding_named(given, findings)
    fingerprint = finding.fingerprint if finding else given
    if repository.bare or (root / FOLDER).resolve() != root.resolve() / FOLDER:
        raise ReviewlabError(f"{FOLDER} cannot be written here", "It must be an ordinary folder in a working tree.")
    if repository.line("check-ignore", dismissal_path(fingerprint)):
        raise ReviewlabError(f"git ignores {FOLDER}, so a dismissal would not count", "Take it out of .gitignore.")
    about = {"rule": finding.rule, "path": finding.path, "title": finding.title} if finding else {}
    record = json.dumps({"format": FORMAT, "reason": reason.strip(), **about}, indent=2) + "\n"
    write_atomically(root / dismissal_path(fingerprint), record.encode())
    return fingerprint, finding
