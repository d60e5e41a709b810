"""SARIF 2.1.0, as GitHub's code scanning reads it."""

import json
from typing import Any
from urllib.parse import quote

from reviewlab import __version__
from reviewlab.core.finding import Finding
from reviewlab.core.review import Review
from reviewlab.core.text import encode_path
from reviewlab.reports.annotations import format_message, list_annotations
from reviewlab.reports.registry import Screen

_LEVELS = {"critical": "error", "major": "error", "minor": "warning"}
_MAX_DESCRIPTION = 1024
_SECURITY_SCORES = {"critical": "9.5", "major": "7.5", "minor": "4.0"}


def render(review: Review, screen: Screen) -> str:
    findings = list(list_annotations(review))
    # Findings come worst first, so each rule is described by its worst.
    rules = {finding.rule: _build_rule(finding) for finding in reversed(findings)}
    run = {
        "tool": {
            "driver": {"name": "reviewlab", "version": __version__, "rules": [rules[name] for name in sorted(rules)]}
        },
        # Code scanning drops a whole run that says otherwise. A file that failed is a result of its own.
        "invocations": [{"executionSuccessful": True}],
        "results": [_build_result(finding) for finding in findings],
        "properties": {
            "decision": review.decision,
            "reasons": review.reasons,
            "reviewers": review.reviewers,
            "notes": review.notes,
        },
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _build_rule(finding: Finding) -> dict[str, Any]:
    properties: dict[str, Any] = {"tags": [finding.category]}
    if finding.category == "vulnerability":
        properties = {"tags": ["security"], "security-severity": _SECURITY_SCORES[finding.severity]}
        properties["tags"] += [f"external/cwe/cwe-{finding.cwe}"] if finding.cwe else []
    summary = finding.rule.replace("-", " ").capitalize()
    texts = {"shortDescription": summary, "fullDescription": finding.body, "help": finding.advice or finding.body}
    described = {name: {"text": (text or summary)[:_MAX_DESCRIPTION]} for name, text in texts.items()}
    return {"id": finding.rule, **described, "properties": properties}


def _build_result(finding: Finding) -> dict[str, Any]:
    related = [
        {
            "id": number,
            **_build_location(evidence.path, evidence.start_line, evidence.end_line),
            "message": {"text": evidence.note},
        }
        for number, evidence in enumerate(finding.evidence)
        if evidence.path and evidence.start_line
    ]
    result = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {"text": format_message(finding)},
        "locations": [_build_location(finding.path, finding.start_line, finding.end_line)],
        # `upload-sarif` works out `primaryLocationLineHash` itself, and warns of any other value.
        "partialFingerprints": {"reviewlab/v1": finding.fingerprint},
    }
    return result | {"relatedLocations": related} if related else result


def _build_location(path: str, start: int, end: int | None) -> dict[str, Any]:
    region = {"startLine": start, "endLine": end or start}
    return {"physicalLocation": {"artifactLocation": {"uri": quote(encode_path(path))}, "region": region}}
