"""The cases that ship with the review environment: twin pairs, built from the files in `scenarios/`."""

import tomllib
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from reviewlab.core.case import Case, Edit, FileTexts, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.grading.fixes import find_fix

JAVA_HUNKS = Path(__file__).with_name("java-hunks.jsonl")  # one hunk a case, for measuring a classifier

_THRESHOLDS = {"easy": 0.7, "medium": 0.6, "hard": 0.5}
_HUNK_BREAK = "\n@@\n"
_KEPT, _REMOVED, _ADDED, _GOOD, _BAD = "  ", "- ", "+ ", "G ", "B "

_Table = dict[str, Any]


@cache
def load_bundled_cases() -> tuple[Case, ...]:
    """Loads the bundled cases in the order of their ids, which says nothing of which twin is which."""
    paths = Path(__file__).with_name("scenarios").glob("*.toml")
    return tuple(sorted((case for path in paths for case in read_scenario(path)), key=lambda case: case.id))


def read_scenario(path: Path) -> list[Case]:
    """Reads each pair of a scenario, clean twin first. docs/bundled-cases.md gives the format."""
    try:
        scenario = tomllib.loads(path.read_text(encoding="utf-8"))
        return [case for pair in scenario["pairs"] for case in _build_pair(path.stem, scenario, pair)]
    except KeyError as error:
        raise ReviewlabError(f"{path.name}: {error} is missing or unknown") from error
    except ValueError as error:
        raise ReviewlabError(f"{path.name}: {error}") from error


def _build_pair(name: str, scenario: _Table, pair: _Table) -> tuple[Case, Case]:
    before, edits = scenario["files"], pair["edits"]
    good_files, bad_files = (
        {
            path: FileTexts(before.get(path), _apply_edit(before.get(path, ""), edit, twin))
            for path, edit in edits.items()
        }
        for twin in (_GOOD, _BAD)
    )
    good_id, bad_id = _hash_files(good_files), pair.get("id") or _hash_files(bad_files)
    good = Case(
        good_id,
        good_files,
        repo=name,
        language=scenario["language"],
        title=pair["title"],
        description=pair["description"],
        context={path: text for path, text in before.items() if path not in edits},
        issue_title=pair["issue_title"],
        issue_body=pair["issue_body"],
        difficulty=pair["difficulty"],
        pass_threshold=_THRESHOLDS[pair["difficulty"]],
        decision="approve",
        basis="model-labelled",
        twin=bad_id,
        split=scenario["split"],
    )
    labels = tuple(_build_label(table, bad_files) for table in pair["labels"])
    if len(labels) == 1:  # with more, nothing says which edit mends which
        others = (_read_fix(edit, labels[0].path or "", bad_files) for edit in pair["labels"][0].get("fixes", ()))
        labels = (replace(labels[0], fix=find_fix(bad_files, good_files), other_fixes=tuple(others)),)
    decision = pair.get("decision", "reject")
    return good, replace(good, id=bad_id, twin=good_id, files=bad_files, decision=decision, labels=labels)


def _apply_edit(text: str, edit: str, twin: str) -> str:
    """Applies one twin's side of an edit. A hunk that neither keeps nor removes a line goes at the end of the file."""
    for hunk in edit.removesuffix("\n").split(_HUNK_BREAK):
        rows = [(line[:2].ljust(2), line[2:] + "\n") for line in hunk.split("\n")]
        for mark, line in rows:
            if mark not in (_KEPT, _REMOVED, _ADDED, _GOOD, _BAD):
                raise ValueError(f"the line {mark + line!r} has no mark")
        old = "".join(line for mark, line in rows if mark in (_KEPT, _REMOVED))
        new = "".join(line for mark, line in rows if mark in (_KEPT, _ADDED, twin))
        start = _find_once("\n" + old, "\n" + text) if old else len(text)
        text = text[:start] + new + text[start + len(old) :]
    return text


def _read_fix(edit: str, path: str, files: dict[str, FileTexts]) -> tuple[Edit, ...]:
    return find_fix(files, {path: FileTexts(after=_apply_edit(files[path].after or "", edit, _GOOD))})


def _build_label(table: _Table, files: dict[str, FileTexts]) -> Label:
    """Builds a label from the line with `quote` to the line with `through`, so that no line number can go stale."""
    path, side = table["path"], table.get("side", "new")
    text = (files[path].before if side == "old" else files[path].after) or ""
    quotes: list[str] = [table["quote"], table.get("through") or table["quote"]]
    start, end = (text.count("\n", 0, _find_once(quote, text)) + 1 for quote in quotes)
    statements = tuple(table.get("statements", ()))
    return Label(path, side, start, end, table["category"], table["severity"], table["text"], statements=statements)


def _find_once(part: str, text: str) -> int:
    if (times := text.count(part)) != 1:
        raise ValueError(f"{part.strip()!r} must occur once, but occurs {times} times")
    return text.index(part)


def _hash_files(files: dict[str, FileTexts]) -> str:
    content = "\0".join(f"{path}\0{texts.after}" for path, texts in files.items())
    return sha256(content.encode()).hexdigest()[:16]
