"""GitLab's Code Quality report."""

import json
from collections.abc import Iterable

from reviewlab.core.finding import Finding
from reviewlab.core.review import Review
from reviewlab.reports.annotations import list_annotations
from reviewlab.reports.registry import Screen


def render(review: Review, screen: Screen) -> str:
    return format_issues(list_annotations(review))


def format_issues(findings: Iterable[Finding]) -> str:
    issues = [
        {
            "description": f"{finding.title}. {finding.body}",
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": finding.severity,
            "location": {"path": finding.path, "lines": {"begin": finding.start_line, "end": finding.end_line}},
        }
        for finding in findings
    ]
    return json.dumps(issues, indent=2) + "\n"
