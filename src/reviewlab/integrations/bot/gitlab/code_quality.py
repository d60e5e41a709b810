"""The Code Quality artifact, which GitLab shows on the merge request with no token at all."""

from dataclasses import replace
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding, fingerprint
from reviewlab.core.review import Review
from reviewlab.reports.annotations import list_annotations
from reviewlab.reports.gitlab import format_issues
from reviewlab.runtime.atomic import write_atomically

REPORT = "gl-code-quality-report.json"


def write_report(review: Review | None) -> None:
    """With no review, the report says that, since an empty one would show every finding as fixed."""
    if review and review.files:
        return write_issues(list(list_annotations(review)))
    if review and review.decision != "escalate":
        return write_issues([])
    title, cause = "The review did not finish", "; ".join(review.reasons) if review else "See the job's log."
    failure = Finding(".gitlab-ci.yml", "new", 1, 1, "bug", "major", "not-reviewed", title, cause)
    return write_issues([replace(failure, fingerprint=fingerprint(title))])


def write_issues(findings: list[Finding]) -> None:
    # Whatever the change has put at that path is replaced, and a link is not followed.
    try:
        write_atomically(Path(REPORT), format_issues(findings).encode())
    except OSError as error:
        raise ReviewlabError(f"cannot write {REPORT}: {error.strerror}") from error
