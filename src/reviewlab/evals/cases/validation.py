"""Validates a JSON object as a case, and names the first thing that is wrong."""

import re
from dataclasses import MISSING, fields, replace
from datetime import date
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from reviewlab.core.case import Case, Edit, FileTexts, Label, TaskTest
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.text import count, split_lines, split_words
from reviewlab.core.validation import explain_invalid

_Record = TypeVar("_Record")

_TYPO_CUTOFF = 0.8
_COMMIT_ID = re.compile(r"[0-9a-fA-F]{7,64}")
# Ignoring one of these would quietly lose a label's place, or a side of a file.
_KEY_ALIASES = {
    "file": "path", "filename": "path", "file_path": "path", "line": "start_line", "old": "before", "new": "after",
}  # fmt: skip


def parse_case(record: dict[str, Any]) -> Case:
    known = keep_known_keys(Case, record)
    if isinstance(files := known.get("files"), dict):
        known["files"] = {path: keep_known_keys(FileTexts, texts, f"files.{path}.") for path, texts in files.items()}
    if isinstance(labels := known.get("labels"), list):
        known["labels"] = [_keep_label_keys(label, f"labels[{index}].") for index, label in enumerate(labels)]
    case = build_record(Case, known)
    for path in (*case.files, *case.context):
        if "\0" in path or not {"", ".", ".."}.isdisjoint(path.split("/")):
            raise ReviewlabError(f"{path!r} is not a plain path", "Give it from the project's root, as in src/app.py.")
    for path, texts in case.files.items():
        if texts.before is None and texts.after is None:
            raise ReviewlabError(f"'files.{path}' has neither 'before' nor 'after'", "Give the text of at least one.")
    if case.pass_threshold is not None and not 0 <= case.pass_threshold <= 1:
        raise ReviewlabError(f"'pass_threshold' is {case.pass_threshold}", "Give a number from 0 to 1.")
    _check_origin(case)
    for index, label in enumerate(case.labels):
        _check_fix(label.fix, case, f"labels[{index}].fix")
        for number, fix in enumerate(label.other_fixes):
            _check_fix(fix, case, f"labels[{index}].other_fixes[{number}]")
    checked = (_check_label(label, case, f"labels[{index}]") for index, label in enumerate(case.labels))
    return replace(case, labels=tuple(checked))


def validate_as(cls: type[_Record], value: object) -> _Record:
    """Builds any dataclass, ignoring keys that it lacks."""
    try:
        return cast(_Record, get_adapter(cast(type, cls)).validate_python(value))
    except ValidationError as error:
        raise explain_invalid(error.errors()[0]) from error


def keep_known_keys(cls: type, record: Any, where: str = "") -> Any:
    """`record` without other tools' keys, and without nulls where there is a default."""
    if not isinstance(record, dict):
        return record
    required = _map_required_fields(cls)
    absent = [name for name in required if name not in record]
    for key in record:
        if key not in required and (meant := _guess_key(key, absent)):
            raise ReviewlabError(f"unknown key '{where}{key}'", f"Did you mean '{meant}'?")
    known = {key: value for key, value in record.items() if key in required and (value is not None or required[key])}
    for key, value in known.items():
        if isinstance(value, bool) and cls is not TaskTest:
            raise ReviewlabError(f"'{where}{key}' cannot be true or false")
    return known | {key: str(known[key]) for key in ("id", "twin") if isinstance(known.get(key), int)}


def _keep_label_keys(record: Any, where: str) -> Any:
    known = keep_known_keys(Label, record, where)
    if not isinstance(known, dict):
        return known
    if "fix" in known:
        known["fix"] = _keep_edit_keys(known["fix"], f"{where}fix")
    if isinstance(fixes := known.get("other_fixes"), list):
        known["other_fixes"] = [_keep_edit_keys(fix, f"{where}other_fixes[{index}]") for index, fix in enumerate(fixes)]
    return known


def _keep_edit_keys(edits: Any, where: str) -> Any:
    if not isinstance(edits, list):
        return edits
    kept = [keep_known_keys(Edit, edit, f"{where}[{index}].") for index, edit in enumerate(edits)]
    for index, edit in enumerate(edits):
        # Ignoring the key that holds its code would turn the edit into a deletion.
        if isinstance(edit, dict) and "text" not in edit and (others := edit.keys() - _map_required_fields(Edit)):
            remedy = "Give the new code as 'text', or null there to delete the lines."
            raise ReviewlabError(f"unknown key '{where}[{index}].{min(others)}'", remedy)
    return kept


@cache
def _map_required_fields(cls: type) -> dict[str, bool]:
    return {field.name: field.default is MISSING and field.default_factory is MISSING for field in fields(cls)}


def _guess_key(key: str, absent: list[str]) -> str | None:
    plain = "_".join(split_words(key))
    if _KEY_ALIASES.get(plain) in absent:
        return _KEY_ALIASES[plain]
    return next(iter(get_close_matches(plain, absent, n=1, cutoff=_TYPO_CUTOFF)), None)


@cache
def get_adapter(cls: type) -> TypeAdapter[Any]:
    return TypeAdapter(cls)


def build_record(cls: type[_Record], known: dict[str, Any]) -> _Record:
    if isinstance(name := known.get("id"), str) and not name.strip():
        raise ReviewlabError("'id' is empty", "Give each line an id of its own.")
    return validate_as(cls, known)


def _check_origin(case: Case) -> None:
    """The commit and the tests' names reach a command line."""
    if case.commit is not None:
        check_commit(case.commit)
    if case.date is not None and not is_date(case.date):
        raise ReviewlabError(f"'date' is {case.date!r:.80}", "Give a day as YYYY-MM-DD.")
    for index, test in enumerate(case.killing_tests):
        if not test.strip() or test.startswith("-") or "\0" in test:
            raise ReviewlabError(f"'killing_tests[{index}]' is {test!r:.80}", "Give the id of a test.")


def check_commit(commit: str, key: str = "commit") -> None:
    if not _COMMIT_ID.fullmatch(commit):
        raise ReviewlabError(f"'{key}' is {commit!r:.80}", "Give its id, as `git rev-parse` prints it.")


def is_since(case: Case, since: str | None) -> bool:
    """Whether a case is known to be no older than a date, if there is one. Both are YYYY-MM-DD."""
    return (case.date or "") >= (since or "")


def is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _check_fix(edits: tuple[Edit, ...], case: Case, key: str) -> None:
    for index, edit in enumerate(edits):
        where = f"'{key}[{index}]'"
        if (texts := case.files.get(edit.path)) is None or texts.after is None:
            raise ReviewlabError(f"{where} edits {edit.path!r}, which has no 'after' in 'files'")
        if not 1 <= edit.start_line <= edit.end_line + 1:
            remedy = "Count from 1. To insert, end on the line above the start."
            raise ReviewlabError(f"{where} runs from line {edit.start_line} to line {edit.end_line}", remedy)
        if edit.end_line > (length := len(split_lines(texts.after))):
            raise ReviewlabError(f"{where} ends at line {edit.end_line}, but {edit.path!r} has {count(length, 'line')}")
        if edit.text is None and edit.end_line < edit.start_line:
            raise ReviewlabError(f"{where} changes nothing", "Give a 'text' to insert, or lines to delete.")
    for first, second in pairwise(sorted(edits, key=lambda edit: (edit.path, edit.start_line, edit.end_line))):
        if first.path == second.path and second.start_line <= first.end_line:
            raise ReviewlabError(f"'{key}' edits line {second.start_line} of {first.path!r} twice", "Join the edits.")


def _check_label(label: Label, case: Case, key: str) -> Label:
    """Checks a label's place, and fills in a missing `end_line`."""
    if label.statements and not label.text.strip():  # they would never be read, and any comment there would match
        raise ReviewlabError(f"'{key}' has 'statements' but no 'text'", "Give one of them as its 'text'.")
    if label.path is None:
        if label.start_line is not None or label.end_line is not None:
            raise ReviewlabError(f"'{key}' has a line but no 'path'")
        if not label.text.strip():
            raise ReviewlabError(f"'{key}' has neither a 'path' nor a 'text'", "Give a place, a text or both.")
        return label
    if label.path not in case.files:
        remedy = suggest(label.path, case.files) if case.files else ""
        raise ReviewlabError(f"'{key}' points to {label.path!r}, which is not in 'files'", remedy)
    if label.start_line is None:
        if label.end_line is not None:
            raise ReviewlabError(f"'{key}' has an 'end_line' but no 'start_line'")
        return label
    start, end = label.start_line, label.start_line if label.end_line is None else label.end_line
    if not 1 <= start <= end:
        raise ReviewlabError(f"'{key}' runs from line {start} to line {end}", "Count from 1, with the start first.")
    texts, side = case.files[label.path], f"the {label.side} side of {label.path!r}"
    if (text := texts.before if label.side == "old" else texts.after) is None:
        raise ReviewlabError(f"'{key}' points to {side}, which has none", "Set 'side'.")
    # The place after the last newline counts: it is where something that is missing at the end belongs.
    if end > text.count("\n") + 1:
        length = count(text.count("\n") + (not text.endswith("\n")), "line")
        raise ReviewlabError(f"'{key}' points to line {end}, but {side} has {length}")
    return replace(label, end_line=end)
