"""A file that parsed before the change and does not now."""

import json
import re
from collections.abc import Iterator

from reviewlab.core.change import FileChange
from reviewlab.core.finding import Severity
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern
from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.ruff import SYNTAX_ERROR
from reviewlab.reviewers.builtin.rule import Example, Hit, ProjectRule
from reviewlab.reviewers.builtin.survey import Survey

_FIXTURE = Pattern(r"(^|/)(testdata|fixtures?|templates?|resources|__fixtures__|tests?/data)/|\{\{")
_STRINGS_AND_COMMENTS = r"""(?s)//[^\n]*|/\*.*?\*/|\"\"\".*?\"\"\"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""


def gather(edit: Edit) -> Iterator[Hit]:
    file = edit.file
    if file.after is None or _FIXTURE.search(file.path):
        return
    if suffix(file.path) in ("json", "toml"):
        if (error := _data_error(file.path, file.after)) and not (file.before and _data_error(file.path, file.before)):
            # A new .json file may be meant for a reader that allows comments.
            yield _hit(file, *error, "major" if file.before else "minor")
    elif edit.language and edit.language.name != "Python":
        line = edit.new.document.error_line
        if line and not edit.old.document.error_line and "@flow" not in file.after[:1000]:
            certain = edit.language.name in ("Java", "Go") or (
                _is_unbalanced(file.after) and not _is_unbalanced(file.before)
            )
            if certain or file.before:
                yield _hit(file, line, "", "major" if certain else "minor")


def conclude(leads: list[Hit], survey: Survey) -> Iterator[Hit]:
    """For Python, ruff's parser is exact where the grammar is lenient, as about indentation."""
    yield from leads
    for lint in survey.lint:
        before, after = ([x for x in side if x["code"] == SYNTAX_ERROR] for side in (lint.before, lint.after))
        if after and not before and not _FIXTURE.search(lint.file.path):
            is_python_2 = lint.file.before is None and re.search(r"(?m)^\s*print [\"'\w]", lint.file.after or "")
            yield _hit(lint.file, after[0]["location"]["row"], after[0]["message"], "minor" if is_python_2 else "major")


def _hit(file: FileChange, line: int, message: str, severity: Severity) -> Hit:
    lines = file.lines("new")
    line = max(min(line, len(lines)), 1)
    title = f"The file does not parse{f': {message}' if message else ' from here on'}"
    return Hit(file.path, "new", line, line, title, identity="".join(lines[line - 1 : line]), severity=severity)


def _is_unbalanced(text: str | None) -> bool:
    """TypeScript gains syntax faster than its grammar does, so an error alone is not proof there."""
    bare = re.sub(_STRINGS_AND_COMMENTS, "", text or "")
    return any(bare.count(opening) != bare.count(closing) for opening, closing in ("()", "[]", "{}"))


def _data_error(path: str, text: str) -> tuple[int, str] | None:
    import tomllib

    try:
        if suffix(path) == "toml":
            tomllib.loads(text)
        elif text.strip() and not re.search(r"(?m)(^|\s)(//|/\*)|\{\{|\}\s*\n\{", text) and not _allows_commas(path):
            json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        return error.lineno, error.msg
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line (\d+)", str(error))
        return int(place[1]) if place else text.count("\n"), str(error).partition(" (at")[0]
    except RecursionError:
        return None
    return None


def _allows_commas(path: str) -> bool:
    return re.search(r"[tj]sconfig|\.vscode/|devcontainer|eslintrc", path) is not None


RULES = [
    ProjectRule(
        name="syntax-broken",
        summary="The change leaves a source, JSON or TOML file that does not parse.",
        reason="Nothing that compiles, imports or loads this file can run.",
        advice="Mend the syntax at or just before this line.",
        severity="major",
        confidence=0.95,
        languages=(),
        reads_tests=True,
        needs_whole_file=True,
        gather=gather,
        conclude=conclude,
        bad=[
            Example({"app.py": " def total(items):\n-    return sum(items)\n+    return sum(items"}),
            Example({"app.py": " def total(items):\n     count = 0\n+      count += 1\n     return count"}),
            Example({"App.java": " class App {\n-    int size = 1;\n+    int size = 1\n }"}),
            Example({"app.ts": " export function size(): number {\n   return 1;\n-}"}),
            Example({"app.go": " package app\n func size() int {\n-    return (1)\n+    return (1\n }"}),
            Example({"package.json": ' {\n-  "name": "app"\n+  "name": "app",\n }'}),
        ],
        near_misses=[
            Example({"old.py": ' print "already not Python 3"\n+size = 1'}),
            Example({"app.py": " import sys\n+type Size = int"}),
        ],
    )
]
