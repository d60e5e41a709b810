"""A review as annotations on the new files, for formats that have no old side and no decision."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from reviewlab.core.finding import Finding, fingerprint
from reviewlab.core.prompt_files import describe_source, is_saved
from reviewlab.core.review import Review


def list_annotations(review: Review) -> Iterator[Finding]:
    """Each finding, and each file that failed or was not read, so that an incomplete review never looks clean."""
    files = {outcome.file.path: outcome.file for outcome in review.files}
    count_lines = cache(lambda path: len(files[path].lines("new")))
    for finding in map(_credit_saved, review.findings):
        if finding.side == "old":
            line = max(min(files[finding.path].new_line_at(finding.start_line), count_lines(finding.path)), 1)
            yield replace(finding, side="new", start_line=line, end_line=line)
        else:
            yield finding
    for outcome in review.files:
        if outcome.coverage == "failed":
            yield _annotate_file(outcome.file.path, "not-reviewed", "This file could not be reviewed", outcome.reason)
        elif outcome.is_unread:
            unread = _annotate_file(outcome.file.path, "not-reviewed", "This file was not read as code", outcome.reason)
            yield unread if review.has_reason("coverage") else replace(unread, severity="minor")
    if review.decision == "escalate" and all(outcome.coverage != "failed" for outcome in review.files):
        path = next((path for reason in review.rationale for path in reason.paths if path in files), next(iter(files)))
        yield _annotate_file(path, "needs-a-person", "This change needs human review", "; ".join(review.reasons))


def _credit_saved(finding: Finding) -> Finding:
    """These formats have no notes, so each finding says if it is from saved replies."""
    credits = (f"Reported by {describe_source(name)}." for name in filter(is_saved, finding.reviewers))
    return replace(finding, body=" ".join([finding.body, *credits]))


def _annotate_file(path: str, rule: str, title: str, cause: str) -> Finding:
    return Finding(path, "new", 1, 1, "bug", "major", rule, title, cause, fingerprint=fingerprint(rule, path))


def format_message(finding: Finding) -> str:
    return "\n\n".join(filter(None, [finding.title, finding.body, finding.advice]))
