"""GitLab's Code Quality report."""

import json

from reviewlab.core.review import Review
from reviewlab.reports.annotations import list_annotations
from reviewlab.reports.registry import Screen


def render(review: Review, screen: Screen) -> str:
    issues = [
        {
            "description": f"{finding.title}. {finding.body}",
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": finding.severity,
            "location": {"path": finding.path, "lines": {"begin": finding.start_line, "end": finding.end_line}},
        }
        for finding in list_annotations(review)
    ]
    return json.dumps(issues, indent=2) + "\n"
