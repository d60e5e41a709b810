"""Dismissal by a stored fingerprint."""

import json
import re
from pathlib import Path

from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.core.finding import FINGERPRINT_LENGTH, Finding
from reviewlab.core.project import Project
from reviewlab.engine.dismissals.dismissal import Dismissal
from reviewlab.engine.last_review import find_by_fingerprint, load_last_findings
from reviewlab.git.repository import Repository
from reviewlab.runtime.atomic import write_atomically

FOLDER = ".reviewlab/dismissed"
FORMAT = 1


def dismissal_path(fingerprint: str) -> str:
    """The path of a dismissal. Each has its own file, so that they never conflict in a merge."""
    return f"{FOLDER}/{fingerprint}.json"


def load_dismissal(finding: Finding, project: Project) -> Dismissal | None:
    path = dismissal_path(finding.fingerprint)
    # The working tree counts too, so that `dismiss` takes effect on a review of a commit or of the index.
    text = project.head.read(path) or (project.working.read(path) if project.working else None)
    if text is None:
        return None
    is_committed = any(tree is not None and tree.read(path) is not None for tree in (project.committed, project.latest))
    try:
        record = json.loads(text)
        check_format_version(record["format"], FORMAT, path)
        why = f"dismissed: {record['reason']}"
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ReviewlabError(f"{path} is not a dismissal", "Delete it, and run `reviewlab dismiss` again.") from error
    return Dismissal(finding, why, project.base.read(path) is None, is_committed)


def dismiss(folder: Path, given: str, reason: str) -> tuple[str, Finding | None]:
    """Stores a dismissal. Returns the full fingerprint, and its finding if the last review had it."""
    if not reason.strip():
        raise ReviewlabError("the reason is empty", "Say why this is not a fault.")
    repository = Repository.containing(folder)
    root, given = repository.root, given.strip().lower()
    findings = load_last_findings(root) or []
    if re.fullmatch(f"[0-9a-f]{{{FINGERPRINT_LENGTH}}}", given):
        finding = next((finding for finding in findings if finding.fingerprint == given), None)
    else:
        finding = find_by_fingerprint(given, findings)
    fingerprint = finding.fingerprint if finding else given
    if repository.bare or (root / FOLDER).resolve() != root.resolve() / FOLDER:
        raise ReviewlabError(f"{FOLDER} cannot be written here", "It must be an ordinary folder in a working tree.")
    if repository.line("check-ignore", dismissal_path(fingerprint)):
        raise ReviewlabError(f"git ignores {FOLDER}, so a dismissal would not count", "Take it out of .gitignore.")
    about = {"rule": finding.rule, "path": finding.path, "title": finding.title} if finding else {}
    record = json.dumps({"format": FORMAT, "reason": reason.strip(), **about}, indent=2) + "\n"
    write_atomically(root / dismissal_path(fingerprint), record.encode())
    return fingerprint, finding
