"""Applies the dismissals that the policy allows."""

from collections.abc import Iterable
from pathlib import Path

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding, reaches
from reviewlab.core.project import Project
from reviewlab.engine.dismissals.comments import IgnoreComments
from reviewlab.engine.dismissals.dismissal import Dismissal
from reviewlab.engine.dismissals.stored import load_dismissal
from reviewlab.engine.policy import load_own_config
from reviewlab.git.repository import Repository
from reviewlab.git.trees import WorkingTree
from reviewlab.settings.nested import PolicyTree
from reviewlab.settings.schema import Policy


def apply_dismissals(
    findings: Iterable[Finding], change: Change, project: Project, policies: PolicyTree
) -> tuple[list[Finding], list[Dismissal], list[str]]:
    """Returns the remaining findings, the dismissed ones, and a note on each dismissal that does not count."""
    remaining, dismissed, comments = [], [], IgnoreComments(change, project)
    for finding in findings:
        dismissal = load_dismissal(finding, project) or comments.dismiss(finding)
        if dismissal and dismissal.is_new and is_forbidden(finding, policies.for_file(change.by_path[finding.path])):
            place = f"{finding.rule} at {finding.path}:{finding.start_line}"
            comments.notes.append(f"The dismissal of {place} does not count: the policy forbids a change to add one.")
            dismissal = None
        if dismissal:
            dismissed.append(dismissal)
        else:
            remaining.append(finding)
    return remaining, dismissed, list(dict.fromkeys(comments.notes))


def is_forbidden(finding: Finding, policy: Policy) -> bool:
    """Whether a change may not dismiss the finding itself."""
    return policy.forbid_dismissals != "none" and reaches(finding.severity, policy.forbid_dismissals)


def is_forbidden_here(folder: Path, finding: Finding) -> bool:
    with Repository.containing(folder) as repository:
        return is_forbidden(finding, load_own_config(WorkingTree(repository)).policies.at(finding.path))
