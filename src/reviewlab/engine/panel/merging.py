"""Joins the findings that make the same claim about the same place."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from math import prod

from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import SEVERITIES, Evidence, Finding
from reviewlab.core.matching import same_claim
from reviewlab.core.text import MAX_FILE_BYTES

NEARBY_LINES = 2

_MAX_CONFIDENCE = 0.99
_BUCKET_LINES = 16

# A path, a finding's side, the side of those that it is compared with, and the number of a run of lines.
_Bucket = tuple[str, str, str, int]


def merge(findings: Iterable[Finding], change: Change, models: Collection[str]) -> list[Finding]:
    """Merges duplicates. Each finding has one reviewer; those not in `models` are tools, which never repeat one."""
    groups: list[list[Finding]] = []
    # The groups that have a finding in each stretch of a file, by their first reviewer.
    nearby: dict[_Bucket, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for finding in sorted(findings, key=lambda one: (_get_author(one) in models, _get_author(one), one.start_line)):
        file, author = change.by_path[finding.path], _get_author(finding)
        own = list(_list_buckets(finding, file))
        buckets = [nearby[path, other, side, at] for path, side, other, at in own]
        # Leaving out a tool's own groups keeps an analyser's many results on one line from being compared in pairs.
        candidates = {
            n for found in buckets for first in found if first != author or first in models for n in found[first]
        }
        fitting = (number for number in sorted(candidates) if _belongs(finding, groups[number], file, models))
        number = min(fitting, key=lambda n: _measure_distance(finding, groups[n][0], file), default=len(groups))
        if number == len(groups):
            groups.append([])
        groups[number].append(finding)
        for bucket in own:
            nearby[bucket][_get_author(groups[number][0])].add(number)
    return [_merge_group(group, models) for group in groups]


def _list_buckets(finding: Finding, file: FileChange) -> Iterator[_Bucket]:
    for other in ("old", "new"):
        start, end = finding.start_line, min(finding.end_line, MAX_FILE_BYTES)  # an analyser may name any line
        if (finding.side, other) == ("old", "new"):
            start, end = file.new_line_at(start), file.new_line_at(end)
        for number in range(start // _BUCKET_LINES, (end + NEARBY_LINES) // _BUCKET_LINES + 1):
            yield file.path, finding.side, other, number


def _belongs(finding: Finding, group: Sequence[Finding], file: FileChange, models: Collection[str]) -> bool:
    own = [member for member in group if member.reviewers == finding.reviewers]
    # One reviewer that says the same of two neighbouring lines means two faults.
    if own and (_get_author(finding) not in models or all(_measure_distance(finding, member, file) for member in own)):
        return False
    near = (member for member in group if _measure_distance(finding, member, file) <= NEARBY_LINES)
    return any(
        same_claim(finding.title, member.title)
        or same_claim(f"{finding.title}. {finding.body}", f"{member.title}. {member.body}")
        for member in near
    )


def _measure_distance(one: Finding, other: Finding, file: FileChange) -> int:
    """The lines between two findings, or 0 if they overlap."""

    def span(finding: Finding) -> tuple[int, int]:
        if one.side == other.side or finding.side == "new":
            return finding.start_line, finding.end_line
        return file.new_line_at(finding.start_line), file.new_line_at(finding.end_line)

    (start, end), (other_start, other_end) = span(one), span(other)
    return max(start - other_end, other_start - end, 0)


def _merge_group(group: Sequence[Finding], models: Collection[str]) -> Finding:
    if len(group) == 1:
        return group[0]
    by_severity = sorted(group, key=lambda finding: (SEVERITIES.index(finding.severity), -finding.confidence))
    tools = [finding for finding in group if _get_author(finding) not in models]
    primary = min(tools, key=lambda finding: _get_author(finding) != "builtin", default=by_severity[0])
    others = {_get_author(other): other for other in reversed(by_severity) if other.reviewers != primary.reviewers}
    names = _get_author(primary), *others
    confidences = [max(finding.confidence for finding in group if _get_author(finding) == name) for name in names]
    combined = round(min(1 - prod(1 - confidence for confidence in confidences), _MAX_CONFIDENCE), 3)
    remarks = []
    for name, other in sorted(others.items()):
        # A finding that raises the severity must say why.
        is_more_severe = SEVERITIES.index(other.severity) < SEVERITIES.index(primary.severity)
        summary = f"{other.title.rstrip('.')}. {other.body}" if is_more_severe else other.title
        remarks.append(Evidence(f"{name} says: {summary}"))
    return replace(
        primary,
        severity=by_severity[0].severity,
        confidence=max(*confidences, combined),
        reviewers=(_get_author(primary), *sorted(others)),
        evidence=(*dict.fromkeys(piece for finding in (primary, *group) for piece in finding.evidence), *remarks),
        fix=next((finding.fix for finding in (primary, *by_severity) if finding.fix), None),
        cwe=next((finding.cwe for finding in (primary, *group) if finding.cwe), None),
        # Chosen by content, so that it does not depend on which model was the surer this time.
        fingerprint=primary.fingerprint if tools else min(finding.fingerprint for finding in group),
    )


def _get_author(finding: Finding) -> str:
    return finding.reviewers[0]
