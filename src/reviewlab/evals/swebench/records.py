"""Reads instances and predictions, from JSON Lines, a JSON list, or a JSON object that has them by id."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import peek_record
from reviewlab.evals.cases.validation import validate_as
from reviewlab.runtime.inputs import open_input
from reviewlab.runtime.jsonl import SeveralValues, read_json, read_objects

_NESTED_JSON = ("FAIL_TO_PASS", "PASS_TO_PASS", "reviewlab")


@dataclass(frozen=True)
class Instance:
    """The keys of an instance that an import reads. `reviewlab` is what an export adds."""

    instance_id: str
    repo: str
    patch: str
    FAIL_TO_PASS: tuple[str, ...]
    PASS_TO_PASS: tuple[str, ...] = ()
    base_commit: str = ""
    test_patch: str = ""
    problem_statement: str = ""
    environment_setup_commit: str = ""
    reviewlab: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Prediction:
    """A model's patch for one instance. The patch may be null, but not left out."""

    instance_id: str
    model_patch: str | None
    model_name_or_path: str | None = None


def parse_instance(record: Any) -> Instance:
    if not isinstance(record, dict):
        raise ReviewlabError("it is not an object")
    known = {key: value for key, value in record.items() if value not in (None, "") or key == "patch"}
    for key in _NESTED_JSON:
        if isinstance(text := known.get(key), str):
            try:
                known[key] = json.loads(text)
            except (ValueError, RecursionError) as error:
                raise ReviewlabError(f"'{key}' is text, and not valid JSON") from error
    return validate_as(Instance, known)


def read_predictions(path: Path) -> dict[str, Prediction]:
    predictions: dict[str, Prediction] = {}
    for place, record in read_records(path):
        with _locate_errors(path, place):
            prediction = validate_as(Prediction, record)
            if predictions.setdefault(prediction.instance_id, prediction) != prediction:
                cause = f"{prediction.instance_id!r:.80} already has another prediction"
                raise ReviewlabError(cause, "Give one for each instance, and a file for each model or attempt.")
    if not predictions:
        raise ReviewlabError(f"{path} holds no prediction")
    return predictions


def read_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record with its place in the file. JSON Lines are streamed."""
    if path.exists() and not path.is_file():
        raise ReviewlabError(f"{path} is not a regular file", "Name a file of JSON or JSON Lines.")
    with open_input(path) as file:
        if file.read(4) == b"PAR1":
            remedy = "Save it as JSON Lines, as pandas does with `to_json(FILE, orient='records', lines=True)`."
            raise ReviewlabError(f"{path} is a Parquet file", remedy)
    try:
        whole = None if "instance_id" in peek_record(path) else read_json(path)
    except SeveralValues:
        whole = None
    if whole is None:
        yield from ((f"line {number}", record) for number, record in read_objects(path))
    elif isinstance(whole, list):
        yield from ((f"item {number}", record) for number, record in enumerate(whole, 1))
    elif isinstance(whole, dict) and all(isinstance(record, dict) for record in whole.values()):
        yield from ((f"key {id_!r:.80}", {"instance_id": id_} | record) for id_, record in whole.items())
    else:
        yield "its only value", whole


@contextmanager
def _locate_errors(path: Path, place: str) -> Iterator[None]:
    try:
        yield
    except ReviewlabError as error:
        raise ReviewlabError(f"{path}, {place}: {error.cause}", error.remedy) from error
