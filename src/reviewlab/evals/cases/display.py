"""Cases and debugging tasks for a terminal and as JSON, with their secrets masked."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from textwrap import indent
from typing import Any

from reviewlab.core.case import Case, DebugTask, Edit, FileTexts, Label, RepositoryTask, Task
from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.secrets import map_texts, mask_secrets
from reviewlab.core.secrets.files import mask_file
from reviewlab.core.text import count, one_line, printable
from reviewlab.evals.cases.files import read_either, to_record
from reviewlab.evals.cases.splitting import find_splits

_LIST_SCHEMA = 1
_MAX_LISTED_TITLE = 60
_MAX_SHOWN_TESTS = 10
_MAX_SHOWN_VALUE = 200


def format_list(path: Path) -> Iterator[str]:
    """One line for each case or task, with tabs between its columns."""
    for item in _read_with_splits(path):
        if isinstance(item, DebugTask):
            columns = [item.id, item.entry_point, count(len(item.tests), "test")]
        elif isinstance(item, RepositoryTask):
            tests = [f"{len(item.fail_to_pass):,} fail-to-pass", f"{len(item.pass_to_pass):,} pass-to-pass"]
            columns = [item.id, item.split or "-", item.repo, item.bug_kind or "-", *tests]
        else:
            sizes = [count(len(item.files), "file"), count(len(item.labels), "label")]
            title = mask_secrets(item.title)[:_MAX_LISTED_TITLE]
            columns = [item.id, item.split or "-", item.basis or "-", item.decision or "-", *sizes, title]
        yield "\t".join(map(_mask_line, columns)).rstrip() + "\n"


def format_item(path: Path, wanted: str) -> str:
    """Describes the case or task with this id, or the only one whose id starts with it."""
    item, origin = _find(path, wanted)
    if isinstance(item, Case):
        return "\n".join(_format_case(item, origin)) + "\n"
    return "\n".join(_format_task(item) if isinstance(item, DebugTask) else _format_repository_task(item)) + "\n"


def format_list_json(path: Path) -> str:
    return _dump_masked({"schema": _LIST_SCHEMA, "items": [_summarise(item) for item in _read_with_splits(path)]})


def format_item_json(path: Path, wanted: str) -> str:
    item, origin = _find(path, wanted)
    return _dump_masked(to_record(item) | ({"origin": origin} if origin else {}))


def _read_with_splits(path: Path) -> Iterator[Case | Task]:
    """The items, with the splits that a run would use. A pipe can be read only once, and shows the stored ones."""
    items = (item for item, _ in read_either(path))
    if not path.is_file():
        return items
    splits = find_splits(item for item, _ in read_either(path) if isinstance(item, Case))
    splits.warn()
    return (replace(item, split=splits.by_id.get(item.id, item.split)) for item in items)


def _summarise(item: Case | Task) -> dict[str, Any]:
    if isinstance(item, DebugTask):
        return {"id": item.id, "split": item.split, "entry_point": item.entry_point, "tests": len(item.tests)}
    if isinstance(item, RepositoryTask):
        sizes = {name: len(getattr(item, name)) for name in ("fail_to_pass", "pass_to_pass", "hidden_tests")}
        return {name: getattr(item, name) for name in ("id", "split", "repo", "commit", "bug_kind")} | sizes
    names = ("id", "split", "basis", "decision", "twin", "repo", "language", "title")
    return {name: getattr(item, name) for name in names} | {"files": len(item.files), "labels": len(item.labels)}


def _dump_masked(record: dict[str, Any]) -> str:
    return json.dumps(map_texts(record, mask_secrets), indent=2) + "\n"


def _find(path: Path, wanted: str) -> tuple[Case | Task, dict[str, Any]]:
    """Finds an item by its id or a unique prefix, with its `origin`: the commits that a mined case was made from."""
    ids, near = [], None
    for item, line in read_either(path):
        found = item, line["origin"] if isinstance(line.get("origin"), dict) else {}
        if item.id == wanted:
            return found
        ids.append(item.id)
        near = found if item.id.startswith(wanted) else near
    if (number := sum(id_.startswith(wanted) for id_ in ids)) > 1:
        raise ReviewlabError(f"{number} ids in {path} begin with {wanted!r}", "Give more of the id.")
    if near is None:
        nearest = suggest(wanted, ids)
        remedy = nearest if nearest.endswith("?") else "Leave the id out to list them."
        raise ReviewlabError(f"{path} has no id {wanted!r}", remedy)
    return near


def _format_case(case: Case, origin: dict[str, Any]) -> Iterator[str]:
    names = ("id", "title", "repo", "language", "basis", "decision", "split", "twin", "difficulty", "pass_threshold")
    yield from _format_fields({name: getattr(case, name) for name in names} | {"context": list(case.context)})
    yield from _format_fields({"commit": case.commit, "date": case.date, "fixes": origin.get("fixes")})
    yield from _format_section("Killing tests", "\n".join(case.killing_tests))
    yield from _format_section("Description", case.description)
    yield from _format_section("Issue", f"{case.issue_title}\n{case.issue_body}")
    for path, texts in case.files.items():
        yield from ("", f"File {_mask_line(path)}", *_format_diff(path, texts, case.labels))
    yield from ("", count(len(case.labels), "label"))
    for label in case.labels:
        place = label.path or "no place"
        if label.start_line:
            place += f":{label.start_line}" + (f"-{label.end_line}" if label.end_line != label.start_line else "")
        notes = ["before the change" if label.side == "old" else None, label.category, label.severity, label.basis]
        yield "- " + _mask_line(", ".join(filter(None, [place, *notes])))
        if label.text:
            yield _indent_masked(label.text)
        yield from map(_indent_masked, label.statements)
        if label.fix_subject:
            yield f"    Fixed by: {_mask_line(label.fix_subject)}"
        for edit in label.fix:
            yield from _format_edit(edit)


def _format_edit(edit: Edit) -> Iterator[str]:
    place = _mask_line(f"{edit.path}:{edit.start_line}" + f"-{edit.end_line}" * (edit.end_line > edit.start_line))
    if edit.text is None:
        yield f"    Fix: delete {place}"
    else:
        yield f"    Fix: {'insert before' if edit.end_line < edit.start_line else 'replace'} {place}"
        yield indent(_indent_masked(mask_file(edit.path, edit.text)), "    ")


def _format_task(task: DebugTask) -> Iterator[str]:
    yield from _format_fields({"id": task.id, "entry_point": task.entry_point})
    yield from _format_section("Description", task.description)
    yield from _format_section("Buggy code", task.buggy_code)
    yield from _format_section("Solution", task.solution)
    yield from ("", count(len(task.tests), "test"))
    for test in islice(task.tests, _MAX_SHOWN_TESTS):
        args, expected = (_mask_line(json.dumps(value))[:_MAX_SHOWN_VALUE] for value in (test.args, test.expected))
        yield f"    {args} raises {test.raises}" if test.raises else f"    {args} -> {expected}"
    if len(task.tests) > _MAX_SHOWN_TESTS:
        yield "    ..."


def _format_repository_task(task: RepositoryTask) -> Iterator[str]:
    names = ("id", "repo", "commit", "clone", "test_command", "environment", "bug_kind", "split")
    yield from _format_fields({name: getattr(task, name) for name in names})
    yield from _format_section("Description", task.description)
    yield from _format_section("Solution", task.solution)
    yield from _format_section("Test patch", task.test_patch)
    goals = {"turn": task.fail_to_pass, "stay": task.pass_to_pass}
    for goal, tests in (goals | ({"also be": task.also_required} if task.also_required else {})).items():
        yield from ("", f"{count(len(tests), 'test')} must {goal} green")
        for test in tests[:_MAX_SHOWN_TESTS]:
            yield f"    {_mask_line(test)}" + "  (hidden)" * (test in task.hidden_tests)
        if len(tests) > _MAX_SHOWN_TESTS:
            yield "    ..."


def _format_fields(values: dict[str, object]) -> Iterator[str]:
    for name, value in values.items():
        if value not in (None, "", []):
            yield f"{name:<15}{_mask_line(', '.join(map(str, value)) if isinstance(value, list) else str(value))}"


def _format_section(heading: str, text: str) -> list[str]:
    return ["", heading, _indent_masked(text)] if text.strip() else []


def _format_diff(path: str, texts: FileTexts, labels: tuple[Label, ...]) -> Iterator[str]:
    file = FileChange.from_texts(path, texts.before, texts.after).masked
    if not file.hunks:
        yield f"    ({file.failure or ('binary' if file.binary else 'no difference to show')})"
    labelled = [(label.side, label.start_line or 0, label.end_line or 0) for label in labels if label.path == path]
    for index, hunk in enumerate(file.hunks):
        if index:
            yield "    ..."
        for row in hunk.rows():
            side, number = ("old", row.old) if row.mark == "-" else ("new", row.new)
            marked = any(side == label_side and start <= number <= end for label_side, start, end in labelled)
            yield f"{'>' if marked else ' '}{number:>6} {row.mark} {printable(row.text)}"


def _indent_masked(text: str) -> str:
    return indent(printable(mask_secrets(text.replace("\r\n", "\n").strip("\n"))), "    ")


def _mask_line(text: str) -> str:
    return one_line(mask_secrets(text))
