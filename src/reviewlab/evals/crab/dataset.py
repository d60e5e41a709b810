"""Dataset files, and which of their entries are tasks. One that CRAB wrote is read and saved without loss."""

import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from reviewlab.core.errors import ReviewlabError, check_format_version, suggest
from reviewlab.evals.crab.entry import FORMAT, Dataset, DatasetEntry, Facts, stable_id
from reviewlab.evals.crab.reasons import FailureReason
from reviewlab.runtime.jsonl import SeveralValues, read_json
from reviewlab.runtime.outputs import open_output
from reviewlab.runtime.progress import log

_Record = TypeVar("_Record")
_NOT_FOR_CASES = "Give the dataset that `mine github` wrote. A file of cases is for `cases show` and `bench run`."
_TYPE_NAMES = {
    str: "a string", int: "a whole number", float: "a number", bool: "true or false", list: "a list", dict: "an object",
}  # fmt: skip


def read_dataset(path: Path) -> Dataset:
    try:
        top = read_json(path)
    except SeveralValues as error:
        raise ReviewlabError(error.cause, _NOT_FOR_CASES) from error
    if not isinstance(top, dict) or not isinstance(top.get("entries"), list):
        raise ReviewlabError(f"{path} is not a dataset: it has no list of 'entries'", _NOT_FOR_CASES)
    entries: list[DatasetEntry] = []
    numbers: dict[str, int] = {}
    for number, record in enumerate(top["entries"], 1):
        try:
            entries.append(entry := as_entry(record))
            if (first := numbers.setdefault(entry.id, number)) != number:
                raise ReviewlabError(f"the id {entry.id!r} is already used by entry {first}", "Remove one.")
        except ReviewlabError as error:
            raise ReviewlabError(f"{path}, entry {number}: {error.cause}", error.remedy) from error
    return Dataset(entries, {key: value for key, value in top.items() if key != "entries"})


def write_dataset(path: Path, entries: Iterable[DatasetEntry], extra: Mapping[str, Any] | None = None) -> None:
    """Writes a dataset atomically, an entry at a time, laid out as CRAB does. A name ending in `.gz` is gzipped."""
    with open_output(path) as file:
        packing = gzip.GzipFile("", "wb", 6, file, 0) if path.suffix == ".gz" else nullcontext(file)
        with packing as stream:
            # This is the text of `json.dumps(..., indent=4)`.
            stream.write(b'{\n    "entries": [')
            comma = ""
            for entry in entries:
                text = f"{comma}\n{json.dumps(as_record(entry), indent=4)}"
                stream.write(text.replace("\n", "\n        ").encode())
                comma = ","
            stream.write(b"\n    ]" if comma else b"]")
            stream.write(("," + json.dumps(dict(extra), indent=4)[1:]).encode() if extra else b"\n}")


def as_entry(record: Any) -> DatasetEntry:
    """Validates an entry's JSON. One that has no id gets the id that mining would give it."""
    if isinstance(record, dict):
        facts, metadata = record.get("reviewlab"), record.get("metadata")
        if isinstance(facts, dict):
            check_format_version(facts.get("format", FORMAT), FORMAT, "its 'reviewlab' object")
        if isinstance(metadata, dict) and metadata.get("id") in (None, ""):
            made = stable_id(str(metadata.get("repo")), metadata.get("pr_number", 0))
            record = record | {"metadata": metadata | {"id": made}}
    return from_record(DatasetEntry, record)


def as_record(value: Any) -> Any:
    """The JSON form of an entry, or of any part of one."""
    if is_dataclass(value):
        record = {field.name: as_record(getattr(value, field.name)) for field in fields(value)}
        extra = record.pop("extra", {})
        if isinstance(value, Facts) or (isinstance(value, DatasetEntry) and value.reviewlab is None):
            record = {key: item for key, item in record.items() if item is not None}
        return record | extra
    if isinstance(value, dict):
        return {key: as_record(item) for key, item in value.items()}
    return [as_record(item) for item in value] if isinstance(value, list) else value


def from_record(cls: type[_Record], record: Any, where: str = "") -> _Record:
    """Builds a dataclass from JSON. It checks types and converts nothing, so what is read is what is written back."""
    return cast(_Record, _read_value(cls, record, where))


def _read_value(hint: Any, value: Any, where: str) -> Any:
    origin, arguments = _split_hint(hint)
    if origin in (Union, UnionType):
        return None if value is None else _read_value(arguments[0], value, where)
    if origin is Literal:
        if value not in arguments:
            raise ReviewlabError(f"'{where}' cannot be {value!r:.40}", suggest(str(value), arguments))
        return value
    kind = dict if is_dataclass(hint) else origin or hint
    if type(value) not in ((float, int) if kind is float else (kind,)):
        name = f"'{where}'" if where else "it"
        raise ReviewlabError(f"{name} must be {_TYPE_NAMES[kind]}, not {json.dumps(value)[:40]}")
    if is_dataclass(hint):
        cls: Any = hint
        hints, required = _describe_fields(cls)
        prefix = f"{where}." if where else ""
        if missing := [name for name in required if name not in value]:
            raise ReviewlabError(f"the key '{prefix}{missing[0]}' is missing")
        known = {key: _read_value(hints[key], item, prefix + key) for key, item in value.items() if key in hints}
        return cls(**known, extra={key: item for key, item in value.items() if key not in hints})
    if kind is dict:
        return {key: _read_value(arguments[1], item, f"{where}.{key}") for key, item in value.items()}
    if kind is list:
        return [_read_value(arguments[0], item, f"{where}[{at}]") for at, item in enumerate(value)]
    return value


@cache
def _split_hint(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(hint), get_args(hint)


@cache
def _describe_fields(cls: Any) -> tuple[dict[str, Any], list[str]]:
    hints = {name: hint for name, hint in get_type_hints(cls).items() if name != "extra"}
    return hints, [field.name for field in fields(cls) if field.default is field.default_factory]


def drop_unfinished(entries: Sequence[DatasetEntry]) -> list[DatasetEntry]:
    return [entry for entry in entries if entry.metadata.reason_for_failure != FailureReason.IN_PROGRESS]


def comment_tasks(entries: Sequence[DatasetEntry]) -> list[DatasetEntry]:
    """The entries whose comment suggests a change. In a dataset that is not curated, that is all of them."""
    commented = [entry for entry in drop_unfinished(entries) if entry.comments]
    if any(entry.metadata.selection for entry in commented) or not commented:
        _log_unjudged(sum(not entry.metadata.selection for entry in commented), "comment")
        return [entry for entry in commented if entry.suggests_change]
    log("The dataset is not curated, so every comment is taken to suggest a change.")
    return commented


def refinement_tasks(entries: Sequence[DatasetEntry]) -> list[DatasetEntry]:
    """The covered entries whose revision addresses the comment. If none is curated for that, all are taken to."""
    covered = [entry for entry in drop_unfinished(entries) if entry.comments and entry.metadata.is_covered]
    possible = [entry for entry in covered if entry.suggests_change or not entry.metadata.selection]
    if any(map(is_revision_judged, covered)):
        _log_unjudged(sum(not is_revision_judged(entry) for entry in possible), "refinement")
        return [entry for entry in covered if entry.is_refinement_task]
    if possible:
        log("The revisions are not curated, so every covered one is taken to address its comment.")
    return possible


def is_revision_judged(entry: DatasetEntry) -> bool:
    selection = entry.metadata.selection
    return selection is not None and selection.diff_after_address_change is not None


def _log_unjudged(number: int, mode: str) -> None:
    if number:
        log(f"Left out {number:,} that `cases curate --mode {mode}` has yet to ask about.")
