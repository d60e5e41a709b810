"""`/api/review`: a pasted diff or uploaded files, through the same pipeline as the command line."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, RootModel

from reviewlab.core.change import Change, Status
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Finding, Severity
from reviewlab.core.review import Coverage, Decision, Review
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count
from reviewlab.core.usage import Usage
from reviewlab.engine.sources.target import parse_supplied_diff
from reviewlab.reports.dismissing import DismissalHint
from reviewlab.reports.html import FileDiff, build_page_data
from reviewlab.server.bodies import JSON, describe_body, read_json, validate
from reviewlab.server.errors import ErrorBody, explain_error
from reviewlab.server.forms import MULTIPART, ChangeDescription, File, FilesForm, is_form, read_change, read_form
from reviewlab.server.patches import check_diff_size, check_file_count
from reviewlab.server.reviewing import ReviewJob
from reviewlab.server.services import ServicesDep

NDJSON = "application/x-ndjson"

router = APIRouter(tags=["Review"])


class _ReviewFields(ChangeDescription):
    reviewers: list[str] = Field([], max_length=20, description="Some of those in /api/server, or else all of them.")
    fail_on: Severity | None = None


class DiffRequest(_ReviewFields):
    """A diff to review."""

    diff: str = Field(description="A unified diff.")


class ReviewForm(FilesForm, _ReviewFields):
    """Changed files, or else a diff."""

    diff: File | None = None


class FileResult(BaseModel):
    """A changed file, and whether it was reviewed, skipped or failed."""

    old_path: str | None
    new_path: str | None
    status: Status
    binary: bool
    added_lines: list[int]
    removed_lines: list[int]
    coverage: Coverage
    reason: str | None


@dataclass(frozen=True)
class WithheldFinding(Finding):
    """A finding that a filter held back, and why."""

    why: str = ""
    added_by_change: bool = False


@dataclass(frozen=True)
class TimedUsage(Usage):
    """Model usage, with the time that it took."""

    seconds: float = 0.0


@dataclass(frozen=True)
class PanelUsage(TimedUsage):
    """The usage of the whole panel, and of each reviewer."""

    reviewers: dict[str, TimedUsage] | None = None


class LinesRun(BaseModel):
    """The changed lines of a file that a test ran, and those that none did."""

    ran: list[int]
    missed: list[int]


class TestedLines(BaseModel):
    """The coverage of the changed files that were measured, and for each of the others why it is `unknown`."""

    ran: int | None
    total: int | None
    files: dict[str, LinesRun]
    unknown: dict[str, str]


class ReviewReport(BaseModel):
    """What `reviewlab review --format json` prints, and the change itself.

    `diffs` is in the order of `files`, and `dismissals` says by fingerprint how to dismiss each finding.
    """

    schema_: int = Field(alias="schema")
    decision: Decision | None
    reasons: list[str]
    origin: str
    reviewers: list[str]
    notes: list[str]
    interrupted: bool
    usage: PanelUsage
    files: list[FileResult]
    findings: list[Finding]
    withheld: list[WithheldFinding]
    title: str
    description: str
    diffs: list[FileDiff]
    dismissals: dict[str, DismissalHint]
    line_coverage: TestedLines | None


class ProgressEvent(BaseModel):
    """A progress message in a streamed review."""

    event: Literal["progress"]
    message: str


class ReviewDoneEvent(BaseModel):
    """The last line of a stream that succeeded."""

    event: Literal["review"]
    review: ReviewReport


class ErrorEvent(ErrorBody):
    """The last line of a stream that failed."""

    event: Literal["error"]


class StreamLine(RootModel[ProgressEvent | ReviewDoneEvent | ErrorEvent]):
    """One line of a stream. The last is the review, or an error."""


@router.post(
    "/api/review",
    response_model=ReviewReport,
    # FastAPI lists a model only under some status, and the stream's lines refer to this one.
    responses={
        200: {"content": {NDJSON: {"schema": {"$ref": "#/components/schemas/StreamLine"}}}},
        "default": {"model": StreamLine, "description": "Each line of a stream."},
    },
    openapi_extra=describe_body({JSON: DiffRequest, MULTIPART: ReviewForm}),
)
async def review(request: Request, services: ServicesDep) -> Response:
    """Review a diff or some files. With `Accept: application/x-ndjson`, progress comes first, a line at a time."""
    if is_form(request):
        choices, change, notes = await _parse_form(request)
    else:
        choices = body = validate(DiffRequest, await read_json(request))
        change, notes = await run_in_threadpool(_parse_diff, body.diff.encode(errors="replace")), ()
    change = replace(change, title=choices.title, description=choices.description)
    job = services.reviews.start(change, choices.reviewers, choices.fail_on)
    # Once the body is read, all that can come is the end.
    disconnect: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    disconnect.add_done_callback(lambda _: job.abandon())
    job.result.add_done_callback(lambda _: disconnect.cancel())
    if NDJSON in request.headers.get("accept", ""):
        events = _stream_events(job, change, notes)
        return StreamingResponse(events, media_type=NDJSON, headers={"X-Accel-Buffering": "no"})
    report = await run_in_threadpool(_build_report, await asyncio.shield(job.result), notes)
    return Response(json.dumps(report), media_type=JSON)


async def _parse_form(request: Request) -> tuple[_ReviewFields, Change, tuple[str, ...]]:
    form = await read_form(request, tuple(ReviewForm.model_fields))
    value: dict[str, Any] = {name: text for name in _ReviewFields.model_fields if (text := form.text(name))}
    if "reviewers" in value:
        value["reviewers"] = value["reviewers"].replace(",", " ").split()
    choices = validate(_ReviewFields, value)
    if diffs := form.all("diff"):
        if len(diffs) > 1 or form.all("files") or form.all("original_files"):
            raise ReviewlabError("the form has more than one thing to review", "Send one diff, or files.")
        return choices, await run_in_threadpool(_parse_diff, bytes(diffs[0].data)), ()
    return choices, *await run_in_threadpool(read_change, form)


def _parse_diff(diff: bytes) -> Change:
    check_diff_size(len(diff))
    change = parse_supplied_diff(diff)
    check_file_count(change.files)
    return change


async def _stream_events(job: ReviewJob, change: Change, notes: tuple[str, ...]) -> AsyncIterator[str]:
    def format_line(event: str, **fields: object) -> str:
        return json.dumps({"event": event} | fields) + "\n"

    try:
        yield format_line("progress", message=f"Reviewing {count(len(change.files), 'file')}")
        async for message in job.progress():
            yield format_line("progress", message=mask_secrets(message))
        yield format_line("review", review=await run_in_threadpool(_build_report, await job.result, notes))
    except Exception as error:
        yield format_line("error", **explain_error(error)[1].model_dump())


def _build_report(review: Review, notes: tuple[str, ...]) -> dict[str, Any]:
    # Written by `json`, because pydantic cannot write a path that is not UTF-8.
    return build_page_data(replace(review, notes=(*notes, *review.notes)))
