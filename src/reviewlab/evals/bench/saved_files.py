"""Where another tool's result for each case is: in a folder, on a line of a file, or in one JSON document."""

import json
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.unpacking import file_stem
from reviewlab.evals.crab.json_files import read_json
from reviewlab.runtime.jsonl import read_objects

_ENDINGS = ("sarif", "json", "sarif.json")

ResultOf = Callable[[str], bytes]
"""Gives a case's saved result by its id, and nothing where the tool has none."""


@contextmanager
def open_saved(path: Path) -> Iterator[ResultOf]:
    if path.is_dir():
        yield partial(_in_folder, path)
        return
    # A plain copy, since the file itself may be gzipped, UTF-16 or a pipe, in which no line can be sought.
    with TemporaryFile() as copy:
        offsets: dict[str, int] = {}
        for where, result in _results(path):
            offsets[_new_id(result, offsets, where)] = copy.tell()
            copy.write(json.dumps(result).encode() + b"\n")

        def result_of(case_id: str) -> bytes:
            if case_id not in offsets:
                return b""
            copy.seek(offsets[case_id])
            return copy.readline()

        yield result_of


def _in_folder(folder: Path, case_id: str) -> bytes:
    stem = file_stem(case_id)
    stems = (stem,) if "/" in case_id else (stem, case_id)
    paths = (folder / f"{each}.{ending}" for each in stems for ending in _ENDINGS)
    return next((path.read_bytes() for path in paths if path.is_file()), b"")


def _results(path: Path) -> Iterator[tuple[str, Any]]:
    """Each with its place in the file, for errors."""
    match _document(path):
        case list(results):
            return ((f"{path}, entry {number}", each) for number, each in enumerate(results, 1))
        case dict(log) if "runs" in log and "id" not in log:
            remedy = f"Give a folder of ID.sarif files, or --with sarif:{path} to use this log for every case."
            raise ReviewlabError(f"{path} is one SARIF log, which does not say which case it answers", remedy)
        case dict(by_id) if by_id.keys().isdisjoint(("id", "findings")):
            results = [(x if isinstance(x, dict) else {"findings": x}) | {"id": key} for key, x in by_id.items()]
            return ((str(path), each) for each in results)
        case dict(result):
            return iter([(str(path), result)])
    return ((f"{path}, line {number}", each) for number, each in read_objects(path))


def _document(path: Path) -> object:
    """None where the file is to be read by lines, which takes no memory and names a bad line."""
    if not path.is_file():
        return None
    try:
        _, first = next(read_objects(path), (0, {}))
    except ReviewlabError:
        return read_json(path)
    with suppress(ReviewlabError):
        return None if "id" in first else read_json(path)
    return None


def _new_id(result: Any, known: Container[str], where: str) -> str:
    if not isinstance(result, dict) or result.get("id") is None:
        remedy = "Give each result its case's id, or a folder of ID.sarif or ID.json files."
        raise ReviewlabError(f"{where}: it has no 'id' to say which case it answers", remedy)
    if (case_id := str(result["id"])) in known:
        raise ReviewlabError(f"{where}: a second result for {case_id!r}", "Remove one.")
    return case_id
