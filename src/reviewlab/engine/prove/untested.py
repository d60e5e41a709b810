"""`untested-change`: which changed lines the tests ran, and a finding for each function with logic that none did."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewlab.analysis.arid import is_arid
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.statements import Statement, list_statements
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.builds import FileCoverage, TestRun
from reviewlab.core.change import Change, FileChange
from reviewlab.core.finding import Finding, fingerprint
from reviewlab.core.line_coverage import ChangedLines, LineCoverage
from reviewlab.core.paths import language_name, suffix
from reviewlab.core.text import abridge, count
from reviewlab.engine.prove.findings import REVIEWER
from reviewlab.engine.prove.old_code import OldCode, parse_side
from reviewlab.engine.prove.results import list_passed
from reviewlab.rules.coverage.untested_change import RULE

_MAX_MARKED = 8  # lines


def find_untested(
    change: Change, files: Sequence[FileChange], run: TestRun | None
) -> tuple[LineCoverage, list[Finding]]:
    """The coverage of `files` in the run of the change's own tests, and the findings, the largest first."""
    measured, unknown, found = {}, {}, []
    old_code = OldCode(change)
    for file in files:
        if cause := _explain_unknown(file.path, run):
            unknown[file.path] = cause
            continue
        assert run and run.coverage
        coverage = run.coverage[file.path]
        try:
            document = parse_side(file, "new")
            statements = list(list_statements(document, file.added))
        except Unparsable as error:
            unknown[file.path] = error.cause
            continue
        measured[file.path] = _sort_lines(file, document, statements, coverage)
        for missed in _group_missed(statements, coverage):
            if not old_code.includes(missed):
                found.append((len(missed), _make_finding(file, missed, coverage, run)))
    return LineCoverage(measured, unknown), [finding for _, finding in sorted(found, key=lambda pair: -pair[0])]


def _explain_unknown(path: str, run: TestRun | None) -> str:
    language = language_name(path)
    if language not in RULE.languages:
        return f"it is not measured for {language}"
    if not (run and list_passed(run)):
        return "the tests did not run to the end on the new code, or none passed"
    coverage, alike = run.coverage or {}, suffixes_like(path)
    # A script may start an interpreter by the way, with none of its tests.
    signs = [*(other for other in coverage if coverage[other].ran), *(test.file or "" for test in run.results.values())]
    is_tested = any(suffix(sign) in alike for sign in signs)
    if path in coverage and is_tested:
        return ""
    if path not in coverage and run.coverage_problem and (is_tested or not any(signs)):
        return run.coverage_problem
    return "the test command does not build or load it" if is_tested else f"the test command gave none for {language}"


def _sort_lines(
    file: FileChange, document: Document, statements: Sequence[Statement], coverage: FileCoverage
) -> ChangedLines:
    """A line that the tool does not list counts with its statement. Comments and lone brackets do not count."""
    verdicts: dict[int, bool] = {}
    for statement in statements:
        if (has_run := not statement.lines.isdisjoint(coverage.ran)) or not statement.lines.isdisjoint(coverage.missed):
            verdicts |= dict.fromkeys(statement.lines, has_run)
    for line, text in file.added.items():
        is_code = (word := re.search(r"\w", text)) and document.is_code(line, len(text[: word.start()].encode()))
        if (line in coverage.ran or line in coverage.missed) and (is_code or line in verdicts):
            verdicts[line] = line in coverage.ran
    ran, missed = (tuple(line for line in file.added if verdicts.get(line) is side) for side in (True, False))
    return ChangedLines(ran, missed)


def _group_missed(statements: Sequence[Statement], coverage: FileCoverage) -> Iterator[list[Statement]]:
    """The statements that did not run and are worth a test, function by function."""
    groups = defaultdict(list)
    for statement in statements:
        is_missed = statement.lines.isdisjoint(coverage.ran) and not statement.lines.isdisjoint(coverage.missed)
        if is_missed and statement.function and not is_arid(statement.node):
            groups[statement.function].append(statement)
    yield from groups.values()


def _make_finding(file: FileChange, missed: Sequence[Statement], coverage: FileCoverage, run: TestRun) -> Finding:
    function, name = missed[0].function, missed[0].name
    assert function
    lines = sorted({line for statement in missed for line in statement.lines if line in file.added})
    spans = _join_lines(lines, coverage)
    shown = f"`{name}`" if name else "this function"
    inside = (node for node in function.body.walk() if isinstance(node.parent, n.Block))
    if any(node.line in coverage.ran for node in inside):
        title = f"No test runs {count(len(lines), 'changed line')} of {shown}"
    else:
        title = f"No test runs {shown}"
    places = abridge([f"{first}-{last}" if last > first else str(first) for first, last in spans])
    body = f"The tests would pass whatever {'line' if len(lines) == 1 else 'lines'} {places} did."
    if not coverage.ran:
        body += " Nothing else in this file ran either."
    if idle := len(run.results) - len(list_passed(run)):
        body += f" Not counted: {count(idle, 'skipped or failing test')}."
    if run.unmeasured:
        body += f" {abridge(run.unmeasured)} passed only without coverage, and may run more than was measured."
    first, last = spans[0]
    return Finding(
        path=file.path,
        side="new",
        start_line=first,
        end_line=min(last, first + _MAX_MARKED - 1),
        category=RULE.category,
        severity=RULE.severity,
        rule=RULE.name,
        title=title,
        body=body,
        advice=RULE.advice if len(lines) > 1 else "Add a test that reaches it.",
        quote=file.added[first].strip(),
        confidence=RULE.confidence,
        reviewers=(REVIEWER,),
        fingerprint=fingerprint(RULE.name, file.old_path or file.path, name, file.stabilise(missed[0].node.key)),
    )


def _join_lines(lines: Sequence[int], coverage: FileCoverage) -> list[tuple[int, int]]:
    """Sorted lines as ranges, which break only at a line that ran."""
    spans = [(lines[0], lines[0])]
    for line in lines[1:]:
        if coverage.ran.isdisjoint(range(spans[-1][1], line)):
            spans[-1] = (spans[-1][0], line)
        else:
            spans.append((line, line))
    return spans
