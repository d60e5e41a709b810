"""Cases and debugging tasks for a terminal and as JSON, with their secrets masked."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from textwrap import indent
from typing import Any

from reviewlab.core.case import Case, DebugTask, FileTexts, Label
from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.secrets import map_texts, mask_secrets
from reviewlab.core.text import count, one_line, printable
from reviewlab.evals.cases.files import SCHEMA, as_record, read_either

_MAX_LISTED_TITLE = 60
_MAX_SHOWN_TESTS = 10
_MAX_SHOWN_VALUE = 200


def listing(path: Path) -> Iterator[str]:
    """One line for each case or task, with tabs between its columns."""
    for item, _ in read_either(path):
        if isinstance(item, DebugTask):
            columns = [item.id, item.entry_point, count(len(item.tests), "test")]
        else:
            sizes = [count(len(item.files), "file"), count(len(item.labels), "label")]
            title = mask_secrets(item.title)[:_MAX_LISTED_TITLE]
            columns = [item.id, item.split or "-", item.basis or "-", item.decision or "-", *sizes, title]
        yield "\t".join(map(_in_one_line, columns)).rstrip() + "\n"


def details(path: Path, wanted: str) -> str:
    """The case or task with this id, or the only one whose id begins so."""
    item, origin = _find(path, wanted)
    return "\n".join(_task_lines(item) if isinstance(item, DebugTask) else _case_lines(item, origin)) + "\n"


def listing_as_json(path: Path) -> str:
    return _as_json({"schema": SCHEMA, "items": [_summary(item) for item, _ in read_either(path)]})


def details_as_json(path: Path, wanted: str) -> str:
    item, origin = _find(path, wanted)
    return _as_json(as_record(item) | ({"origin": origin} if origin else {}))


def _summary(item: Case | DebugTask) -> dict[str, Any]:
    if isinstance(item, DebugTask):
        return {"id": item.id, "split": item.split, "entry_point": item.entry_point, "tests": len(item.tests)}
    names = ("id", "split", "basis", "decision", "twin", "repo", "language", "title")
    return {name: getattr(item, name) for name in names} | {"files": len(item.files), "labels": len(item.labels)}


def _as_json(record: dict[str, Any]) -> str:
    return json.dumps(map_texts(record, mask_secrets), indent=2) + "\n"


def _find(path: Path, wanted: str) -> tuple[Case | DebugTask, dict[str, Any]]:
    """With its `origin`: the commits that a mined case was made of."""
    ids, near = [], None
    for item, line in read_either(path):
        found = item, line["origin"] if isinstance(line.get("origin"), dict) else {}
        if item.id == wanted:
            return found
        ids.append(item.id)
        near = found if item.id.startswith(wanted) else near
    if (number := sum(each.startswith(wanted) for each in ids)) > 1:
        raise ReviewlabError(f"{number} ids in {path} begin with {wanted!r}", "Give more of the id.")
    if near is None:
        nearest = suggest(wanted, ids)
        remedy = nearest if nearest.endswith("?") else "Leave the id out to list them."
        raise ReviewlabError(f"{path} has no id {wanted!r}", remedy)
    return near


def _case_lines(case: Case, origin: dict[str, Any]) -> Iterator[str]:
    names = ("id", "title", "repo", "language", "basis", "decision", "split", "twin", "difficulty", "pass_threshold")
    yield from _facts({name: getattr(case, name) for name in names} | {"context": list(case.context)})
    yield from _facts({name: origin.get(name) for name in ("commit", "fixes")})
    yield from _section("Description", case.description)
    yield from _section("Issue", f"{case.issue_title}\n{case.issue_body}")
    for path, texts in case.files.items():
        yield from ("", f"File {_in_one_line(path)}", *_diff_lines(path, texts, case.labels))
    yield from ("", count(len(case.labels), "label"))
    for label in case.labels:
        yield f"- {_heading(label)}"
        if label.text:
            yield _indented(label.text)


def _task_lines(task: DebugTask) -> Iterator[str]:
    yield from _facts({"id": task.id, "entry_point": task.entry_point})
    yield from _section("Description", task.description)
    yield from _section("Buggy code", task.buggy_code)
    yield from _section("Solution", task.solution)
    yield from ("", count(len(task.tests), "test"))
    for test in islice(task.tests, _MAX_SHOWN_TESTS):
        args, expected = (_in_one_line(json.dumps(each))[:_MAX_SHOWN_VALUE] for each in (test.args, test.expected))
        yield f"    {args} -> {expected}"
    if len(task.tests) > _MAX_SHOWN_TESTS:
        yield "    ..."


def _facts(values: dict[str, object]) -> Iterator[str]:
    for name, value in values.items():
        if value not in (None, "", []):
            yield f"{name:<15}{_in_one_line(', '.join(map(str, value)) if isinstance(value, list) else str(value))}"


def _section(heading: str, text: str) -> list[str]:
    return ["", heading, _indented(text)] if text.strip() else []


def _diff_lines(path: str, texts: FileTexts, labels: tuple[Label, ...]) -> Iterator[str]:
    file = FileChange.from_texts(path, texts.before, texts.after).masked
    if not file.hunks:
        yield f"    ({file.failure or ('binary' if file.binary else 'no difference to show')})"
    placed = [each for each in labels if each.path == path and each.start_line]
    for at, hunk in enumerate(file.hunks):
        if at:
            yield "    ..."
        for row in hunk.rows():
            side, number = ("old", row.old) if row.mark == "-" else ("new", row.new)
            marked = any(x.side == side and (x.start_line or 0) <= number <= (x.end_line or 0) for x in placed)
            yield f"{'>' if marked else ' '}{number:>6} {row.mark} {printable(row.text)}"


def _heading(label: Label) -> str:
    place = label.path or "no place"
    if label.start_line:
        place += f":{label.start_line}" + (f"-{label.end_line}" if label.end_line != label.start_line else "")
    notes = ["before the change" if label.side == "old" else None, label.category, label.severity, label.basis]
    return _in_one_line(", ".join(filter(None, [place, *notes])))


def _indented(text: str) -> str:
    return indent(printable(mask_secrets(text.replace("\r\n", "\n").strip("\n"))), "    ")


def _in_one_line(text: str) -> str:
    return one_line(mask_secrets(text))
