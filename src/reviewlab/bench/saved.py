"""Another tool's saved results: for each case a SARIF log, or findings as JSON."""

import json
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import Field, TypeAdapter, ValidationError

from reviewlab.bench.runfile import Answer
from reviewlab.cases.json_lines import blaming, read_objects
from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Severity, reaches
from reviewlab.core.project import Project
from reviewlab.core.review import Decision
from reviewlab.core.text import decode
from reviewlab.grading import Comment
from reviewlab.reviewers.sarif import SarifReviewer

_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


ResultOf = Callable[[str], bytes]
"""Gives a case's saved result by its id, and nothing where the tool has none."""


@contextmanager
def open_saved(path: Path) -> Iterator[ResultOf]:
    """A folder of `ID.sarif` or `ID.json`, or one file with a line for each case."""
    if path.is_dir():
        yield partial(_in_folder, path)
        return
    # A plain copy, since the file itself may be gzipped, UTF-16 or a pipe, in which no line can be sought.
    with TemporaryFile() as copy:
        offsets: dict[str, int] = {}
        for number, record in read_objects(path):
            with blaming(path, number):
                offsets[_new_id(record, offsets)] = copy.tell()
            copy.write(json.dumps(record).encode() + b"\n")

        def result_of(case_id: str) -> bytes:
            if case_id not in offsets:
                return b""
            copy.seek(offsets[case_id])
            return copy.readline()

        yield result_of


def _in_folder(folder: Path, case_id: str) -> bytes:
    stem = quote(case_id, safe="", errors="backslashreplace")
    stems = (stem,) if "/" in case_id else (stem, case_id)
    paths = (folder / f"{each}.{ending}" for each in stems for ending in ("sarif", "json"))
    return next((path.read_bytes() for path in paths if path.is_file()), b"")


def _new_id(record: dict[str, Any], known: Container[str]) -> str:
    if record.get("id") is None:
        remedy = "Give one line for each case, or a folder of ID.sarif or ID.json files."
        raise ReviewlabError("it has no 'id' to say which case it answers", remedy)
    if (case_id := str(record["id"])) in known:
        raise ReviewlabError(f"a second result for {case_id!r}", "Remove one.")
    return case_id


@dataclass(frozen=True)
class _Usage:
    cost_usd: _Amount | None = None
    seconds: _Amount | None = None


@dataclass(frozen=True)
class _Result:
    findings: tuple[Comment, ...]
    decision: Decision | None = None
    usage: _Usage = _Usage()
    files: tuple[dict[str, Any], ...] = ()


def read_saved(data: bytes, change: Change, project: Project, fail_on: Severity) -> Answer:
    if not data:
        return Answer(failure="there is no saved result for this case")
    try:
        saved = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        return Answer(failure=f"the saved result is not JSON: {error}")
    if isinstance(saved, dict) and "runs" in saved:
        opinion = SarifReviewer("sarif:the saved result", saved).review(change, project)
        comments = tuple(map(Comment.of, opinion.findings))
        return Answer(comments, _decision(comments, fail_on), failure=next(iter(opinion.failed.values()), ""))
    result = _validated(saved if isinstance(saved, dict) else {"findings": saved})
    failure = "the tool failed to read a file" if any(x.get("coverage") == "failed" for x in result.files) else ""
    decision = result.decision or _decision(result.findings, fail_on)
    # reviewlab's own JSON times only the models, so its 0 is no measurement.
    return Answer(result.findings, decision, result.usage.cost_usd, result.usage.seconds or None, failure)


def _validated(saved: dict[str, Any]) -> _Result:
    if isinstance(findings := saved.get("findings"), list):
        saved = saved | {"findings": [_as_comment(x) if isinstance(x, dict) else x for x in findings]}
    try:
        result = _adapter().validate_python(saved)
    except ValidationError as error:
        first = error.errors()[0]
        raise ReviewlabError(f"in the saved result, {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    if any(not 0 <= (each.confidence or 0) <= 1 for each in result.findings):
        raise ReviewlabError("in the saved result, a confidence is not between 0 and 1")
    return result


def _as_comment(finding: dict[str, Any]) -> dict[str, Any]:
    text = ". ".join(str(finding[key]).rstrip(".") for key in ("title", "body") if finding.get(key))
    return {"text": text, "start_line": finding.get("line")} | {k: v for k, v in finding.items() if v is not None}


@cache
def _adapter() -> TypeAdapter[_Result]:
    return TypeAdapter(_Result)


def _decision(comments: tuple[Comment, ...], fail_on: Severity) -> Decision | None:
    if any(each.severity and reaches(each.severity, fail_on) for each in comments):
        return "reject"
    return "approve" if all(each.severity for each in comments) else None
