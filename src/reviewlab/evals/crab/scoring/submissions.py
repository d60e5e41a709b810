"""Submissions in CRAB's two formats. Each is one JSON object, keyed by id."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import Any, Literal, TypeVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.jsonl import read_json

Task = Literal["comment", "refinement"]
Refinement = Mapping[str, str | None]  # each file's whole new text; None deletes it
_Answer = TypeVar("_Answer")
_COMMENT_KEYS = ("path", "from_", "to", "body")
_FORMS = {
    "comment": 'A comment is {"path": …, "from_": …, "to": …, "body": …}, and its lines may be null.',
    "refinement": "A refinement maps each file's path to its whole new text.",
}


@dataclass(frozen=True)
class SubmittedComment:
    """A submitted comment."""

    path: str
    from_: int | None
    to: int | None
    body: str


@dataclass(frozen=True)
class Submission:
    """A tool's answers, by id.

    `failures` are the ids that a model was asked about and could not answer, each with the cause.
    """

    origin: Path
    answers: Mapping[str, Any]
    failures: Mapping[str, str]

    @classmethod
    def read(cls, path: Path) -> "Submission":
        answers = read_json(path)
        if not isinstance(answers, dict) or isinstance(answers.get("entries"), list):
            remedy = "Give the dataset first, and then one JSON object that maps ids to answers."
            raise ReviewlabError(f"{path} is not a submission", remedy)
        return cls(path, answers, {})

    @property
    def task(self) -> Task | None:
        """The task that the answers' keys imply, or None if nothing is answered."""
        keys = {key for answer in self.answers.values() if isinstance(answer, dict) for key in answer}
        return None if not keys else "refinement" if keys.isdisjoint(_COMMENT_KEYS) else "comment"

    def comments(self) -> dict[str, SubmittedComment]:
        return self._validate("comment", _parse_comment)

    def refinements(self) -> dict[str, Refinement]:
        return self._validate("refinement", _parse_refinement)

    def _validate(self, task: Task, check: Callable[[dict[str, Any]], _Answer]) -> dict[str, _Answer]:
        """Validates every answer. A null one is omitted."""
        if self.task not in (None, task):
            raise ReviewlabError(f"{self.origin} holds {self.task}s, not {task}s", _FORMS[task])
        checked = {}
        for id_, answer in self.answers.items():
            try:
                if isinstance(answer, dict):
                    checked[id_] = check(answer)
                elif answer is not None:
                    raise ReviewlabError("it is not an object")
            except ReviewlabError as error:
                raise ReviewlabError(f"{self.origin}, id {id_!r:.80}: {error.cause}", _FORMS[task]) from error
        return checked


def _parse_comment(answer: dict[str, Any]) -> SubmittedComment:
    for key in _COMMENT_KEYS:
        if key not in answer:
            raise ReviewlabError(f"the key '{key}' is missing")
        if key in ("path", "body") and not isinstance(answer[key], str):
            raise ReviewlabError(f"'{key}' must be a string")
    return SubmittedComment(answer["path"], _parse_line(answer, "from_"), _parse_line(answer, "to"), answer["body"])


def _parse_line(answer: dict[str, Any], key: str) -> int | None:
    """Reads a line number, which a data frame may have written as 6.0 or NaN."""
    if (value := answer[key]) is None or (isinstance(value, float) and isnan(value)):
        return None
    if not (whole := re.fullmatch(r"(-?\d{1,9})(\.0)?", str(value))):
        raise ReviewlabError(f"'{key}' must be a whole number")
    return int(whole[1])


def _parse_refinement(answer: dict[str, Any]) -> Refinement:
    for path, text in answer.items():
        if not isinstance(text, str | None):
            raise ReviewlabError(f"the text of {path!r:.200} must be a string")
    return answer
