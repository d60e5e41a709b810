"""The rule `syntax-broken`."""

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from reviewlab.analysis.syntax.data_files import find_data_error
from reviewlab.analysis.syntax.lexing import CLOSERS
from reviewlab.core.change import FileChange
from reviewlab.core.finding import Severity
from reviewlab.core.paths import language_name
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.ruff import SYNTAX_ERROR
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule

_FIXTURE = Pattern(
    r"(^|/)(test[-_]?data|(__|test[-_]?)?fixtures?(__)?|templates?|archetype-resources|tests?/(.*/)?(data|resources))/"
    r"|\{\{"
)
_BROKEN_ON_PURPOSE = Pattern(r"(?i)(^|[/_.-])(invalid|malformed|broken|bad|corrupt(ed)?)[/_.-]")
_PRINT_STATEMENT = Pattern(r"(?m)^[ \t]*print [\"'\w]")
_PYTHON_3 = Pattern(r"""\b(print\(|print_function|python3|async def|super\(\)|f["']|def \w+\(.*\w: )|\) ->""")


def collect(context: FileContext) -> Iterator[Hit]:
    file = context.file
    if file.after is None:
        return
    if context.language:
        fault = context.new.document.fault
        if fault and not context.old.document.fault:
            line = _find_unpaired(file, fault.bracket) or context.new.document.find_line(fault.offset)
            yield _build_hit(file, line, fault.message, "major", context.is_test)
    elif error := find_data_error(file.path, file.after):
        if not file.before:
            # What a new file is for is not known, and a test's may be meant to fail.
            is_certain = error.is_certain and not context.is_test
            yield _build_hit(file, error.line, error.message, "major" if is_certain else "minor", context.is_test)
        elif not find_data_error(file.old_path or file.path, file.before):
            yield _build_hit(file, error.line, error.message, "major", context.is_test)


def check(facts: list[Hit], context: ProjectContext) -> Iterator[Hit]:
    """Adds the errors in Python files, from ruff's parser, which is exact and up to date."""
    yield from facts
    for lint in context.lint:
        before, after = ([item for item in side if item["code"] == SYNTAX_ERROR] for side in (lint.before, lint.after))
        if after and not before:
            line, message = after[0]["location"]["row"], after[0]["message"]
            is_test = lint.file.path in context.change_index.tests
            hit = _build_hit(lint.file, line, message, "minor" if _may_be_python_2(lint.file) else "major", is_test)
            if (error := _find_unclosed(lint.file)) and error.lineno in lint.file.added and error.lineno < line:
                title = f"The file does not parse: {error.msg}"
                hit = replace(hit, line=error.lineno, end_line=error.lineno, title=title)
            yield hit


def _find_unclosed(file: FileChange) -> SyntaxError | None:
    """Python's own error for a bracket that is left open. Ruff's is at the next statement."""
    try:
        with warnings.catch_warnings(action="ignore"), suppress(ValueError, RecursionError, MemoryError):
            ast.parse(file.after or "")
    except SyntaxError as error:
        return error if error.msg.endswith("was never closed") else None
    return None


def _may_be_python_2(file: FileChange) -> bool:
    """Whether it has a `print` statement, and nothing in its old version shows that it is for Python 3."""
    return bool(_PRINT_STATEMENT.search(file.after or "")) and not _PYTHON_3.search(file.before or "")


def _is_fixture(file: FileChange, is_test: bool) -> bool:
    return bool(_FIXTURE.search(file.path) or (is_test and not file.before and _BROKEN_ON_PURPOSE.search(file.path)))


def _find_unpaired(file: FileChange, bracket: str) -> int | None:
    """The changed line that upsets the count of a bracket: a missing `}` only shows at the end of the file."""
    for hunk in file.hunks if bracket and file.before else ():
        rows = [row for row in hunk.rows() if row.mark != " "]
        excess = [(row.text.count(bracket) - row.text.count(CLOSERS[bracket])) * int(f"{row.mark}1") for row in rows]
        if total := sum(excess):
            return next(row.new for row, own in zip(rows[::-1], excess[::-1], strict=True) if own * total > 0)
    return None


def _build_hit(file: FileChange, line: int, message: str, severity: Severity, is_test: bool) -> Hit:
    lines = file.lines("new")
    line = max(min(line, len(lines)), 1)
    title = f"The file does not parse: {message}"
    identity, exemption = "".join(lines[line - 1 : line]), find_exemption(_EXEMPTIONS, (file, is_test))
    return Hit(file.path, "new", line, line, title, identity, severity=severity, exemption=exemption)


_EXEMPTIONS: list[Exemption[tuple[FileChange, bool]]] = [
    Exemption(
        "fixture-or-template",
        "the file is a template or a test's input, which need not parse",
        lambda found: _is_fixture(*found),
        Example({"testdata/cut.json": '+{"name": '}),
    ),
    Exemption(
        "flow-types",
        "the file is written for Flow, whose types the parser does not know",
        lambda found: "@flow" in (found[0].after or "")[:1000] and language_name(found[0].path) == "JavaScript",
        Example({"app.js": " // @flow\n+const size = (1"}),
    ),
]

RULE = ProjectRule(
    name="syntax-broken",
    summary="The change leaves a source, JSON, TOML or YAML file that certainly does not parse.",
    reason="Nothing that compiles, imports or loads this file can run.",
    advice="Fix the syntax at or just before this line.",
    severity="major",
    confidence=0.95,
    languages=(),
    reads_tests=True,
    needs_whole_file=True,
    exemptions=_EXEMPTIONS,
    collect=collect,
    check=check,
    bad=[
        Example({"app.py": " def total(items):\n+    size = len(items  <- major\n \n     return items"}),
        Example({"app.py": " def total(items):\n-    return sum(items)\n+    return sum(items  <- major"}),
        Example({"app.py": " def total(items):\n     count = 0\n+      count += 1  <- major\n     return count"}),
        Example({"app.py": " def show(total):\n+    print total  <- minor\n     return total"}),
        Example({"app.py": " def show(total: int):\n+    print total  <- major\n     return total"}),
        Example({"App.java": " class App {\n-    int size = 1;\n+    int size = 1  <- major\n }"}),
        Example({"app.ts": " export function size(): number {\n   return 1;  <- major\n-}"}),
        Example({"app.go": " package app\n func size() int {\n-    return (1)\n+    return (1  <- major\n }"}),
        Example({"package.json": ' {\n-  "name": "app"\n+  name: "app"  <- major\n }'}),
        Example({"ci.yml": " jobs:\n-  lint: [ruff]\n+  lint: [ruff  <- major\n   test: [pytest]"}),
    ],
    near_misses=[
        Example({"old.py": ' print "already not Python 3"\n+size = 1'}),
        Example({"app.py": " import sys\n+type Size = int"}),
        Example({"pool.go": " package app\n+var workers = new(8)"}),
        Example({"values.yaml": " name: app\n+{{- if .Values.debug }}\n+debug: true\n+{{- end }}"}),
    ],
)
