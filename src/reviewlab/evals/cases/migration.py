"""Brings cases of format 1 up to date: their labels' fixes, a mined case's commit, and who chose their splits."""

import pickle
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast

from reviewlab.core.case import Case, Edit, Label, Task
from reviewlab.core.file_change import FileChange
from reviewlab.core.text import split_lines
from reviewlab.evals.cases.partition import split_by_name
from reviewlab.grading.places import DiffBlock, find_changed_blocks
from reviewlab.grading.verdict import classify_case

_Item = TypeVar("_Item", bound=Case | Task)
_Record = dict[str, Any]

_TWIN_BASES = ("injected", "injected-untested", "presumed-clean")


def upgrade(lines: Iterator[tuple[_Item, _Record]]) -> Iterator[tuple[_Item, _Record]]:
    """Streams the items of a file with their records. A twin may be anywhere, so from the first on they are spooled."""
    for item, record in lines:
        if isinstance(item, Case) and _is_old(record) and item.twin:
            yield from _upgrade_with_twins(chain([(item, record)], lines))
        else:
            yield _upgrade_item(item, record, None), record


def _upgrade_with_twins(lines: Iterator[tuple[_Item, _Record]]) -> Iterator[tuple[_Item, _Record]]:
    with TemporaryFile() as spool:
        offsets = {}
        for line in lines:
            offsets[line[0].id] = spool.tell()
            pickle.dump(line, spool)

        def load(id_: str) -> Any:
            spool.seek(offsets[id_])
            return pickle.load(spool)

        for item, record in map(load, offsets):
            twin = load(item.twin)[0] if isinstance(item, Case) and item.labels and item.twin in offsets else None
            yield _upgrade_item(item, record, twin if isinstance(twin, Case) else None), record


def _is_old(record: _Record) -> bool:
    return record.get("schema") in (None, 1, "1")


def _upgrade_item(item: _Item, record: _Record, twin: Case | None) -> _Item:
    if not isinstance(item, Case) or not _is_old(record):
        return item
    case: Case = item
    origin = record.get("origin")
    commit = str(origin.get("commit")) if isinstance(origin, dict) else ""
    is_mined = bool(re.fullmatch("[0-9a-f]{40,64}", commit))
    if is_mined:
        case = replace(case, commit=case.commit or commit)
    if "schema" in record and _is_generated(case, is_mined):
        case = replace(case, generated_split=case.split)
    if twin and classify_case(twin) == "clean":
        case = _add_fixes(case, {path: texts.after for path, texts in twin.files.items()})
    elif case.basis == "reversed-fix":
        case = _add_fixes(case, {path: texts.before for path, texts in case.files.items()})
    return cast(_Item, case)


def _is_generated(case: Case, is_mined: bool) -> bool:
    """Whether its split is the hash that format 1 took of a mined case's first path, a twin's title or a project."""
    if is_mined:
        return case.split == split_by_name(next(iter(case.files), ""))
    if case.twin:
        return case.basis in _TWIN_BASES and case.split == split_by_name(case.title)
    return (
        case.basis in ("human", "model-labelled") and case.split == split_by_name(case.repo or "") and bool(case.repo)
    )


def _add_fixes(case: Case, right: dict[str, str | None]) -> Case:
    """Gives each label the edits at its place that lead to the `right` texts. A lone label gets all of them."""
    edits = {}
    for path, texts in case.files.items():
        if texts.after is not None and (text := right.get(path)) is not None and text != texts.after:
            lines = split_lines(text)
            for block in find_changed_blocks(FileChange.from_texts(path, text, texts.after)):
                restored = lines[block.old_start - 1 : block.old_end - 1]
                edits[Edit(path, block.new_start, block.new_end - 1, "\n".join(restored) if restored else None)] = block

    def find_fix(label: Label) -> tuple[Edit, ...]:
        if len(case.labels) == 1:
            return tuple(edits)
        return tuple(edit for edit, block in edits.items() if edit.path == label.path and _touches(label, block))

    return replace(case, labels=tuple(replace(label, fix=label.fix or find_fix(label)) for label in case.labels))


def _touches(label: Label, block: DiffBlock) -> bool:
    start, end = block[:2] if label.side == "old" else block[2:]
    return (label.start_line or 0) < max(end, start + 1) and start <= (label.end_line or 0)
