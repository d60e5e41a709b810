"""Dataset files. One that CRAB wrote is read as it is, and saving it again loses nothing."""

import gzip
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.evals.crab.entry import FORMAT, Dataset, DatasetEntry, Facts, stable_id
from reviewlab.evals.crab.json_files import SeveralValues, read_json
from reviewlab.runtime.outputs import open_output

_Record = TypeVar("_Record")

_NOT_FOR_CASES = "Give the dataset that `mine github` wrote. A file of cases is for `cases show` and `bench run`."
_WANTED = {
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
    """All or nothing, an entry at a time, laid out as CRAB does. Gzipped if the name ends in `.gz`."""
    with open_output(path) as file:
        packing = gzip.GzipFile("", "wb", 6, file, 0) if path.suffix == ".gz" else nullcontext(file)
        with packing as stream:
            for piece in _pieces(entries, extra or {}):
                stream.write(piece.encode())


def as_entry(record: Any) -> DatasetEntry:
    """An entry that has no id is given the one that mining would give it."""
    if isinstance(record, dict):
        facts, metadata = record.get("reviewlab"), record.get("metadata")
        if isinstance(facts, dict) and facts.get("format", FORMAT) != FORMAT:
            cause = f"its 'reviewlab.format' is {facts['format']!r:.40}, and this reviewlab reads {FORMAT}"
            raise ReviewlabError(cause, "Upgrade reviewlab.")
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
            record = {key: said for key, said in record.items() if said is not None}
        return record | extra
    if isinstance(value, dict):
        return {key: as_record(item) for key, item in value.items()}
    return [as_record(item) for item in value] if isinstance(value, list) else value


def from_record(cls: type[_Record], record: Any, where: str = "") -> _Record:
    """Checks types and converts nothing, so that what is read is what is written back."""
    return cast(_Record, _read(cls, record, where))


def _pieces(entries: Iterable[DatasetEntry], extra: Mapping[str, Any]) -> Iterator[str]:
    """The text of `json.dumps(..., indent=4)`."""
    yield '{\n    "entries": ['
    is_first = True
    for entry in entries:
        yield ("" if is_first else ",") + f"\n{json.dumps(as_record(entry), indent=4)}".replace("\n", "\n        ")
        is_first = False
    yield "]" if is_first else "\n    ]"
    yield "," + json.dumps(dict(extra), indent=4)[1:] if extra else "\n}"


def _read(hint: Any, value: Any, where: str) -> Any:
    origin, arguments = _parts(hint)
    if origin in (Union, UnionType):
        return None if value is None else _read(arguments[0], value, where)
    if origin is Literal:
        if value not in arguments:
            raise ReviewlabError(f"'{where}' cannot be {value!r:.40}", suggest(str(value), arguments))
        return value
    kind = dict if is_dataclass(hint) else origin or hint
    if type(value) not in ((float, int) if kind is float else (kind,)):
        subject = f"'{where}'" if where else "it"
        raise ReviewlabError(f"{subject} must be {_WANTED[kind]}, not {json.dumps(value)[:40]}")
    if is_dataclass(hint):
        return _instance(hint, value, f"{where}." if where else "")
    if kind is dict:
        return {key: _read(arguments[1], item, f"{where}.{key}") for key, item in value.items()}
    if kind is list:
        return [_read(arguments[0], item, f"{where}[{at}]") for at, item in enumerate(value)]
    return value


def _instance(cls: Any, record: dict[str, Any], prefix: str) -> Any:
    hints, required = _shape(cls)
    for name in required:
        if name not in record:
            raise ReviewlabError(f"the key '{prefix}{name}' is missing")
    known = {key: _read(hints[key], value, prefix + key) for key, value in record.items() if key in hints}
    return cls(**known, extra={key: value for key, value in record.items() if key not in hints})


@cache
def _parts(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(hint), get_args(hint)


@cache
def _shape(cls: Any) -> tuple[dict[str, Any], list[str]]:
    hints = {name: hint for name, hint in get_type_hints(cls).items() if name != "extra"}
    return hints, [field.name for field in fields(cls) if field.default is field.default_factory]
