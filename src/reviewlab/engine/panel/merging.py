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

_SUREST = 0.99
_STRETCH_LINES = 16

# A path, a finding's side, the side of those that it is compared with, and the number of a run of lines.
_Stretch = tuple[str, str, str, int]


def merge(findings: Iterable[Finding], change: Change, models: Collection[str]) -> list[Finding]:
    """Each of `findings` has one reviewer. Those not among `models` are tools, which never repeat themselves."""
    groups: list[list[Finding]] = []
    # The groups that have a finding in each stretch of a file, by their first reviewer.
    nearby: dict[_Stretch, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for finding in sorted(findings, key=lambda each: (_author(each) in models, _author(each), each.start_line)):
        file, author = change.by_path[finding.path], _author(finding)
        own = list(_list_stretches(finding, file))
        stretches = [nearby[path, other, side, at] for path, side, other, at in own]
        # Leaving out a tool's own groups keeps an analyser's many results on one line from being compared in pairs.
        open_to = {n for found in stretches for x in found if x != author or x in models for n in found[x]}
        fitting = (number for number in sorted(open_to) if _belongs(finding, groups[number], file, models))
        number = min(fitting, key=lambda n: _distance(finding, groups[n][0], file), default=len(groups))
        if number == len(groups):
            groups.append([])
        groups[number].append(finding)
        for stretch in own:
            nearby[stretch][_author(groups[number][0])].add(number)
    return [_joined(group, models) for group in groups]


def _list_stretches(finding: Finding, file: FileChange) -> Iterator[_Stretch]:
    for other in ("old", "new"):
        start, end = finding.start_line, min(finding.end_line, MAX_FILE_BYTES)  # an analyser may name any line
        if (finding.side, other) == ("old", "new"):
            start, end = file.new_line_at(start), file.new_line_at(end)
        for number in range(start // _STRETCH_LINES, (end + NEARBY_LINES) // _STRETCH_LINES + 1):
            yield file.path, finding.side, other, number


def _belongs(finding: Finding, group: Sequence[Finding], file: FileChange, models: Collection[str]) -> bool:
    own = [each for each in group if each.reviewers == finding.reviewers]
    # One reviewer that says the same of two neighbouring lines means two faults.
    if own and (_author(finding) not in models or all(_distance(finding, each, file) for each in own)):
        return False
    return any(_distance(finding, each, file) <= NEARBY_LINES and _say_the_same(finding, each) for each in group)


def _say_the_same(one: Finding, other: Finding) -> bool:
    return same_claim(one.title, other.title) or same_claim(f"{one.title}. {one.body}", f"{other.title}. {other.body}")


def _distance(one: Finding, other: Finding, file: FileChange) -> int:
    """In lines; 0 where they overlap."""

    def span(finding: Finding) -> tuple[int, int]:
        if one.side == other.side or finding.side == "new":
            return finding.start_line, finding.end_line
        return file.new_line_at(finding.start_line), file.new_line_at(finding.end_line)

    (start, end), (other_start, other_end) = span(one), span(other)
    return max(start - other_end, other_start - end, 0)


def _joined(group: Sequence[Finding], models: Collection[str]) -> Finding:
    if len(group) == 1:
        return group[0]
    by_weight = sorted(group, key=lambda each: (SEVERITIES.index(each.severity), -each.confidence))
    tools = sorted((each for each in group if _author(each) not in models), key=lambda x: _author(x) != "builtin")
    lead = (tools or by_weight)[0]
    others = {_author(each): each for each in reversed(by_weight) if each.reviewers != lead.reviewers}
    surest = [max(each.confidence for each in group if _author(each) == name) for name in (_author(lead), *others)]
    words = [Evidence(f"{name} says: {_gist(each, lead)}") for name, each in sorted(others.items())]
    return replace(
        lead,
        severity=by_weight[0].severity,
        confidence=max(*surest, round(min(1 - prod(1 - each for each in surest), _SUREST), 3)),
        reviewers=(_author(lead), *sorted(others)),
        evidence=(*dict.fromkeys(piece for each in (lead, *group) for piece in each.evidence), *words),
        fix=next((each.fix for each in (lead, *by_weight) if each.fix), None),
        cwe=next((each.cwe for each in (lead, *group) if each.cwe), None),
        # Chosen by content, so that it does not depend on which model was the surer this time.
        fingerprint=lead.fingerprint if tools else min(each.fingerprint for each in group),
    )


def _gist(finding: Finding, lead: Finding) -> str:
    """One that raises the severity has to show why."""
    is_graver = SEVERITIES.index(finding.severity) < SEVERITIES.index(lead.severity)
    return f"{finding.title.rstrip('.')}. {finding.body}" if is_graver else finding.title


def _author(finding: Finding) -> str:
    return finding.reviewers[0]
