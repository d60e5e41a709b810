"""`reviewlab.review`, the Python entry point."""

from collections.abc import Sequence

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.finding import SEVERITIES, Severity
from reviewlab.core.project import Project
from reviewlab.core.review import Review
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ReviewTarget


def review(change: Change, *, reviewers: Sequence[str] = ("builtin",), fail_on: Severity | None = None) -> Review:
    """Reviews `change` with the panel `reviewers`, named as for `--with`. Bad input raises `ReviewlabError`."""
    if fail_on not in (*SEVERITIES, None):
        raise ReviewlabError(f"fail_on cannot be {fail_on!r}", suggest(str(fail_on), SEVERITIES))
    panel = reviewers.split(",") if isinstance(reviewers, str) else reviewers
    result = run_review(ReviewTarget(change, Project.of(change)), ReviewOptions(panel, fail_on))
    if result.interrupted:
        # A program that reviews in a loop must not swallow Ctrl-C.
        raise KeyboardInterrupt
    return result
