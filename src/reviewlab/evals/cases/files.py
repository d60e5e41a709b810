"""Files of cases and of debugging tasks: JSON Lines, optionally gzipped, read and written as streams."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, TypeVar

from reviewlab.core.case import Case, RepositoryTask, Task, TaskTest
from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.evals.cases.migration import upgrade
from reviewlab.evals.cases.task_validation import is_task, parse_task, refuse_instance
from reviewlab.evals.cases.validation import parse_case
from reviewlab.runtime.jsonl import locate_errors, read_objects, write_objects

CASE_SCHEMA = 2
TASK_SCHEMA = 3

_LEFT_OUT_IF_EMPTY = frozenset({
    "context", "title", "description", "issue_title", "issue_body", "killing_tests", "statements", "fix", "fix_subject",
    "other_fixes", "pass_to_pass", "hidden_tests", "bug_patch", "test_patch", "also_required",
})  # fmt: skip
_Item = TypeVar("_Item", bound=Case | Task)


def read_cases(path: Path | str) -> Iterator[Case]:
    """Streams the cases of a file, and raises `ReviewlabError` on reaching a bad line.

    A label that has a `start_line` is given an `end_line`.
    """
    return (case for case, _ in _read(Path(path), _parse_case_only))


def read_tasks(path: Path | str) -> Iterator[Task]:
    return (task for task, _ in _read(Path(path), parse_task))


def write_cases(path: Path | str, cases: Iterable[Case]) -> int:
    """Writes all or nothing, gzipped if the name ends in `.gz`, and returns how many there were."""
    return write_objects(Path(path), (record for _, record in check_records(map(to_record, cases))))


def write_tasks(path: Path | str, tasks: Iterable[Task]) -> int:
    return write_objects(Path(path), (record for _, record in _check(map(to_record, tasks), parse_task)))


def check_records(records: Iterable[dict[str, Any]]) -> Iterator[tuple[Case, dict[str, Any]]]:
    return _check(records, parse_case)


def read_either(path: Path) -> Iterator[tuple[Case | Task, dict[str, Any]]]:
    """Streams each case or task with its raw record, which may hold more keys."""
    return _read(path, lambda record: parse_task(record) if is_task(record) else _parse_case_only(record))


def holds_tasks(path: Path) -> bool:
    """Whether a file begins with a debugging task, or with a SWE-bench instance, which `read_tasks` will explain."""
    first = peek_record(path)
    return is_task(first) or "instance_id" in first


def peek_record(path: Path) -> dict[str, Any]:
    """The first line of a JSON Lines file. It is empty for any other file, and for a pipe, which is read only once."""
    with suppress(ReviewlabError):
        for _, record in read_objects(path) if path.is_file() else ():
            return record
    return {}


def check_rereadable(path: Path) -> None:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise ReviewlabError(f"{path} is a pipe, and cases are read twice", "Save them to a file first.")


def to_record(item: Case | Task) -> dict[str, Any]:
    """The JSON object for a case or task, without its empty fields."""
    fields = {key: value for key, value in _to_object(item).items() if value is not None}
    return {"schema": _choose_schema(item)} | fields


def _choose_schema(item: Case | Task) -> int:
    """A task gets the oldest version that can hold it, so that an older release refuses only what it would misread."""
    if isinstance(item, Case):
        return CASE_SCHEMA
    if isinstance(item, RepositoryTask):
        return TASK_SCHEMA
    return 2 if any(test.raises for test in item.tests) else 1


def _parse_case_only(record: dict[str, Any]) -> Case:
    if is_task(record):
        raise ReviewlabError("it is a debugging task, and not a case", "Give a file of changes to review.")
    refuse_instance(record)
    return parse_case(record)


def _to_object(item: object) -> dict[str, Any]:
    """As `dataclasses.asdict`, which copies everything and is slow."""
    return {key: _to_plain(value) for key, value in vars(item).items() if value or key not in _LEFT_OUT_IF_EMPTY}


def _to_plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value) if value and isinstance(value[0], str) else list(map(_to_plain, value))
    if isinstance(value, TaskTest):
        return {"args": value.args} | ({"raises": value.raises} if value.raises else {"expected": value.expected})
    if isinstance(value, dict):
        return {key: _to_plain(item) for key, item in value.items()}
    return _to_object(value) if is_dataclass(value) else value


def _read(path: Path, build: Callable[[dict[str, Any]], _Item]) -> Iterator[tuple[_Item, dict[str, Any]]]:
    return upgrade(_parse_lines(path, build))


def _parse_lines(path: Path, build: Callable[[dict[str, Any]], _Item]) -> Iterator[tuple[_Item, dict[str, Any]]]:
    lines_by_id: dict[str, int] = {}
    for number, record in read_objects(path):
        with locate_errors(path, number):
            newest = TASK_SCHEMA if is_task(record) else CASE_SCHEMA
            if (schema := record.get("schema")) not in (None, *map(str, range(1, newest + 1))):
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
