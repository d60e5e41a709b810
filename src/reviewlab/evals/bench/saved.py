"""Reads another tool's saved results: for each case a SARIF log, or findings as JSON."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any

from pydantic import Field, ValidationError

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Severity, reaches
from reviewlab.core.project import Project
from reviewlab.core.review import Decision
from reviewlab.core.text import decode
from reviewlab.engine.reviewers.model.claims import CATEGORY_WORDS, SEVERITY_WORDS
from reviewlab.engine.reviewers.sarif import SarifReviewer, find_changed_file
from reviewlab.evals.bench.runfile import CaseAnswer
from reviewlab.evals.cases.unpacking import make_file_stem
from reviewlab.evals.cases.validation import get_adapter
from reviewlab.grading.comment import Comment, format_claim
from reviewlab.runtime.jsonl import read_json, read_objects

_SUFFIXES = ("sarif", "json", "sarif.json")

# Other tools' names for each key. One that was ignored would silently score the tool at zero.
_KEY_ALIASES = {
    "path": ("path", "file", "filename", "file_path"),
    "start_line": ("start_line", "line", "line_number"),
    "title": ("title", "summary"),
    "body": ("text", "body", "message", "description", "comment"),
}
_VALUE_ALIASES: dict[str, Mapping[str, str]] = {"category": CATEGORY_WORDS, "severity": SEVERITY_WORDS}

_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
ResultLookup = Callable[[str], bytes]  # from a case's id to its saved result, which is empty if there is none


@contextmanager
def open_saved(path: Path) -> Iterator[ResultLookup]:
    """Opens a tool's results: a folder with a file for each case, JSON Lines, or one JSON document."""
    if path.is_dir():
        yield partial(_read_from_folder, path)
        return
    # A plain copy, since the file itself may be gzipped, UTF-16 or a pipe, in which no line can be sought.
    with TemporaryFile() as copy:
        offsets: dict[str, int] = {}
        for where, result in _read_results(path):
            if not isinstance(result, dict) or result.get("id") is None:
                remedy = "Give each result its case's id, or a folder of ID.sarif or ID.json files."
                raise ReviewlabError(f"{where}: it has no 'id' to say which case it answers", remedy)
            if (case_id := str(result["id"])) in offsets:
                raise ReviewlabError(f"{where}: a second result for {case_id!r}", "Remove one.")
            offsets[case_id] = copy.tell()
            copy.write(json.dumps(result).encode() + b"\n")

        def look_up(case_id: str) -> bytes:
            if case_id not in offsets:
                return b""
            copy.seek(offsets[case_id])
            return copy.readline()

        yield look_up


def _read_from_folder(folder: Path, case_id: str) -> bytes:
    stem = make_file_stem(case_id)
    stems = (stem,) if "/" in case_id else (stem, case_id)
    paths = (folder / f"{name}.{ending}" for name in stems for ending in _SUFFIXES)
    return next((path.read_bytes() for path in paths if path.is_file()), b"")


def _read_results(path: Path) -> Iterator[tuple[str, Any]]:
    """Each result, with its position in the file for errors."""
    match _read_document(path):
        case list(results):
            return ((f"{path}, entry {number}", result) for number, result in enumerate(results, 1))
        case dict(log) if "runs" in log and "id" not in log:
            remedy = f"Give a folder of ID.sarif files, or --with sarif:{path} to use this log for every case."
            raise ReviewlabError(f"{path} is one SARIF log, which does not say which case it answers", remedy)
        case dict(by_id) if by_id.keys().isdisjoint(("id", "findings")):
            return (
                (str(path), (result if isinstance(result, dict) else {"findings": result}) | {"id": case_id})
                for case_id, result in by_id.items()
            )
        case dict(result):
            return iter([(str(path), result)])
    return ((f"{path}, line {number}", result) for number, result in read_objects(path))


def _read_document(path: Path) -> object:
    """The file as one JSON value, or None if it is JSON Lines, which is streamed."""
    if not path.is_file():
        return None
    try:
        _, first = next(read_objects(path), (0, {}))
    except ReviewlabError:
        return read_json(path)
    with suppress(ReviewlabError):
        return None if "id" in first else read_json(path)
    return None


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


def read_saved(data: bytes, change: Change, project: Project, fail_on: Severity) -> CaseAnswer:
    """Parses one case's saved result."""
    if not data:
        return CaseAnswer(failure="there is no saved result for this case")
    try:
        saved = json.loads(decode(data))
    except (ValueError, RecursionError) as error:
        return CaseAnswer(failure=f"the saved result is not JSON: {error}")
    if isinstance(saved, dict) and "runs" in saved:
        reviewed = SarifReviewer("sarif:the saved result", saved).review(change, project)
        comments = tuple(map(Comment.of, reviewed.findings))
        return CaseAnswer(comments, _decide(comments, fail_on), failure=next(iter(reviewed.failed.values()), ""))
    result = _validate(saved if isinstance(saved, dict) else {"findings": saved})
    failure = "the tool failed to read a file" if any(file.get("coverage") == "failed" for file in result.files) else ""
    comments = tuple(_resolve_path(comment, change, project) for comment in result.findings)
    abstained = not result.decision and any(file.get("coverage") == "skipped" for file in result.files)
    decision = None if abstained else result.decision or _decide(comments, fail_on)
    # reviewlab's own JSON times only the models, so its 0 is no measurement.
    return CaseAnswer(comments, decision, result.usage.cost_usd, result.usage.seconds or None, failure, abstained)


def _validate(saved: dict[str, Any]) -> _Result:
    if isinstance(findings := saved.get("findings"), list):
        findings = [_normalise_finding(item) if isinstance(item, dict) else item for item in findings]
        saved = saved | {"findings": findings}
    try:
        result: _Result = get_adapter(_Result).validate_python(saved)
    except ValidationError as error:
        first = error.errors()[0]
        raise ReviewlabError(f"in the saved result, {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    if any(not 0 <= (comment.confidence or 0) <= 1 for comment in result.findings):
        raise ReviewlabError("in the saved result, a confidence is not between 0 and 1")
    if not all(comment.text or comment.path for comment in result.findings):
        raise ReviewlabError("in the saved result, a finding has neither a 'text' nor a 'path'")
    return result


def _normalise_finding(finding: dict[str, Any]) -> dict[str, Any]:
    given = {key: value for key, value in finding.items() if value not in (None, "")}
    given |= {name: given[key] for name, keys in _KEY_ALIASES.items() for key in reversed(keys) if key in given}
    for name, words in _VALUE_ALIASES.items():
        if name in given:
            given[name] = words.get(str(given[name]).lower(), given[name])
    match given.get("fix"):
        case {"start_line": start, "end_line": end, "replacement": replacement}:
            given |= {"replacement": replacement, "replaced_lines": (start, end)}
    cwe = given["cwe"] if isinstance(given.get("cwe"), int) else None
    return given | {"text": format_claim(str(given.get("title", "")), str(given.get("body", "")), cwe)}


def _resolve_path(comment: Comment, change: Change, project: Project) -> Comment:
    if comment.path is None or comment.path in change.by_path:
        return comment
    file = find_changed_file(comment.path.strip(), change, project)
    return replace(comment, path=file.path) if file else comment


def _decide(comments: tuple[Comment, ...], fail_on: Severity) -> Decision | None:
    if any(comment.severity and reaches(comment.severity, fail_on) for comment in comments):
        return "reject"
    return "approve" if all(comment.severity for comment in comments) else None
