"""reviewdog's diagnostic format."""

import json
from typing import Any

from reviewlab.core.prompt_files import is_saved
from reviewlab.core.review import Review
from reviewlab.reports.annotations import format_message, list_annotations
from reviewlab.reports.registry import Screen

_SEVERITIES = {"critical": "ERROR", "major": "ERROR", "minor": "WARNING"}


def render(review: Review, screen: Screen) -> str:
    diagnostics = []
    for finding in list_annotations(review):
        diagnostic: dict[str, Any] = {
            "message": format_message(finding),
            "severity": _SEVERITIES[finding.severity],
            "code": {"value": finding.rule},
            "location": {"path": finding.path, "range": _build_range(finding.start_line, finding.end_line)},
        }
        if fix := finding.fix:
            diagnostic["suggestions"] = [{"range": _build_range(fix.start_line, fix.end_line), "text": fix.replacement}]
        diagnostics.append(diagnostic)
    saved = ", ".join(filter(is_saved, review.reviewers))
    source = {"name": f"reviewlab with {saved}" if saved else "reviewlab"}
    return json.dumps({"source": source, "diagnostics": diagnostics}, indent=2) + "\n"


def _build_range(start: int, end: int) -> dict[str, Any]:
    """With no columns, a range is of whole lines and includes its end."""
    return {"start": {"line": start}, "end": {"line": end}}
