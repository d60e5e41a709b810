"""`/api/upload`: a caller's own files as a task of the review environment."""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from reviewlab.core.case import Case
from reviewlab.server.bodies import describe_body, validate
from reviewlab.server.forms import MULTIPART, ChangeDescription, FilesForm, read_files, read_form
from reviewlab.server.services import ServicesDep
from reviewlab.server.sessions import SessionDep

router = APIRouter(tags=["Uploads"])


class UploadResponse(BaseModel):
    """The task that was made of an upload. `notes` say what was assumed."""

    task_id: str
    label: str
    description: str
    changed_files: list[str]
    mode: Literal["review_only"]
    expires_at: datetime
    notes: list[str]
    message: str


class Confirmation(BaseModel):
    """The confirmation that an upload was deleted or restored."""

    message: str


@router.post("/api/upload", openapi_extra=describe_body({MULTIPART: FilesForm}))
async def upload(request: Request, services: ServicesDep, session: SessionDep) -> UploadResponse:
    """Make a task of some changed files. It has no labels, so its score measures coverage and not correctness."""
    form = await read_form(request, tuple(FilesForm.model_fields))
    about = validate(ChangeDescription, {name: form.text(name) for name in ChangeDescription.model_fields})
    files, notes = await run_in_threadpool(read_files, form)
    changed = [name for name, texts in files.items() if texts.before != texts.after]
    title, text = about.title or f"Changes to {changed[0]}", about.description
    case = Case("", files, title=title, description=text, issue_title=title, issue_body=text, difficulty="custom")
    stored = await run_in_threadpool(services.uploads.add, case, session.id)
    return UploadResponse(
        task_id=stored.case.id,
        label=title,
        description=text,
        changed_files=changed,
        mode="review_only",
        expires_at=stored.expiry,
        notes=list(notes),
        message=f"Task created successfully. Begin with POST /api/reset/{stored.case.id}. "
        "It is graded in review_only mode, which scores coverage and not correctness.",
    )


@router.delete("/api/upload/{task_id}")
async def delete_upload(task_id: str, services: ServicesDep, undoable: bool = False) -> Confirmation:
    """Delete an upload before it expires, and end the episodes on it. If `undoable`, it is kept for five minutes."""
    await run_in_threadpool(services.uploads.delete, task_id, undoable=undoable)
    services.pools["review"].sessions.end_task(task_id)
    return Confirmation(message=f"Task {task_id} deleted")


@router.post("/api/upload/{task_id}/restore")
def restore_upload(task_id: str, services: ServicesDep) -> Confirmation:
    """Undo a deletion that was `undoable`."""
    services.uploads.restore(task_id)
    return Confirmation(message=f"Task {task_id} restored")
