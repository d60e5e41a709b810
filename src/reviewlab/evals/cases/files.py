"""Files of cases and of debugging tasks: JSON Lines, optionally gzipped, read and written as streams."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, TypeVar

from reviewlab.core.case import Case, DebugTask
from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.evals.cases.migration import upgrade
from reviewlab.evals.cases.validation import parse_case, parse_task
from reviewlab.runtime.jsonl import locate_errors, read_objects, write_objects

CASE_SCHEMA = 2
TASK_SCHEMA = 1

_LEFT_OUT_IF_EMPTY = frozenset({
    "context", "title", "description", "issue_title", "issue_body", "killing_tests", "statements", "fix", "fix_subject",
    "other_fixes",
})  # fmt: skip
_Item = TypeVar("_Item", bound=Case | DebugTask)


def read_cases(path: Path | str) -> Iterator[Case]:
    """Streams the cases of a file, and raises `ReviewlabError` on reaching a bad line.

    A label that has a `start_line` is given an `end_line`.
    """
    return (case for case, _ in _read(Path(path), _parse_case_only))


def read_tasks(path: Path | str) -> Iterator[DebugTask]:
    return (task for task, _ in _read(Path(path), parse_task))


def write_cases(path: Path | str, cases: Iterable[Case]) -> int:
    """Writes all or nothing, gzipped if the name ends in `.gz`, and returns how many there were."""
    return write_objects(Path(path), (record for _, record in check_records(map(to_record, cases))))


def write_tasks(path: Path | str, tasks: Iterable[DebugTask]) -> int:
    return write_objects(Path(path), (record for _, record in _check(map(to_record, tasks), parse_task)))


def check_records(records: Iterable[dict[str, Any]]) -> Iterator[tuple[Case, dict[str, Any]]]:
    return _check(records, parse_case)


def read_either(path: Path) -> Iterator[tuple[Case | DebugTask, dict[str, Any]]]:
    """Streams each case or task with its raw record, which may hold more keys."""
    return _read(path, lambda record: parse_task(record) if _is_task(record) else parse_case(record))


def check_rereadable(path: Path) -> None:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise ReviewlabError(f"{path} is a pipe, and cases are read twice", "Save them to a file first.")


def to_record(item: Case | DebugTask) -> dict[str, Any]:
    """The JSON object for a case or task, without its empty fields."""
    schema = CASE_SCHEMA if isinstance(item, Case) else TASK_SCHEMA
    return {"schema": schema} | {key: value for key, value in _to_object(item).items() if value is not None}


def _is_task(record: dict[str, Any]) -> bool:
    return "files" not in record and "entry_point" in record


def _parse_case_only(record: dict[str, Any]) -> Case:
    if _is_task(record):
        raise ReviewlabError("it is a debugging task, and not a case", "Give a file of changes to review.")
    return parse_case(record)


def _to_object(item: object) -> dict[str, Any]:
    """As `dataclasses.asdict`, which copies everything and is slow."""
    return {key: _to_plain(value) for key, value in vars(item).items() if value or key not in _LEFT_OUT_IF_EMPTY}


def _to_plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_to_plain, value))
    if isinstance(value, dict):
        return {key: _to_plain(item) for key, item in value.items()}
    return _to_object(value) if is_dataclass(value) else value


def _read(path: Path, build: Callable[[dict[str, Any]], _Item]) -> Iterator[tuple[_Item, dict[str, Any]]]:
    return upgrade(_parse_lines(path, build))


def _parse_lines(path: Path, build: Callable[[dict[str, Any]], _Item]) -> Iterator[tuple[_Item, dict[str, Any]]]:
    lines_by_id: dict[str, int] = {}
    for number, record in read_objects(path):
        with locate_errors(path, number):
            newest = TASK_SCHEMA if _is_task(record) else CASE_SCHEMA
            if (schema := record.get("schema")) not in (None, "1", str(newest)):
                check_format_version(schema, newest, "its 'schema'")
            item = build(record)
            if (first := lines_by_id.setdefault(item.id, number)) != number:
                raise ReviewlabError(f"the id {item.id!r} is already used on line {first}", "Rename or remove one.")
        yield item, record


def _check(
    records: Iterable[dict[str, Any]], parse: Callable[[dict[str, Any]], _Item]
) -> Iterator[tuple[_Item, dict[str, Any]]]:
    """Parses records that are to be written, and refuses any that could not be read back."""
    seen: set[str] = set()
    for record in records:
        try:
            item = parse(record)
        except ReviewlabError as error:
            raise ReviewlabError(f"cannot write {record['id']!r}: {error.cause}", error.remedy) from error
        if item.id in seen:
            raise ReviewlabError(f"cannot write {item.id!r}: that id is already used")
        seen.add(item.id)
        yield item, record
