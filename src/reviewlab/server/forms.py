"""Reading multipart forms within size limits, and the files in them. A file's name is never used as a path."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Request
from pydantic import BaseModel, Field, WithJsonSchema
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from reviewlab.core.case import FileTexts
from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.text import MAX_FILE_BYTES, abridge, decode, decode_line, is_binary, one_line
from reviewlab.server.errors import ApiError
from reviewlab.server.limits import MAX_DESCRIPTION, MAX_DIFF_BYTES, MAX_FILES, MAX_NAME, MAX_TITLE, MEGABYTE
from reviewlab.server.patches import add_whole_texts, has_patch_name, is_patch, read_patches

MULTIPART = "multipart/form-data"


@dataclass
class FormPart:
    """One field or file of a form."""

    field: str
    file_name: str | None
    data: bytearray

    @property
    def label(self) -> str:
        return one_line((self.file_name or self.field)[:MAX_NAME])


@dataclass
class Form:
    """A multipart form in memory, which raises at the first byte past a limit. `known` lists the allowed fields."""

    known: tuple[str, ...]
    parts: list[FormPart] = field(default_factory=list)

    def all(self, name: str) -> list[FormPart]:
        # A browser sends one empty part for a file input that was left alone.
        return [part for part in self.parts if part.field == name and (part.data or part.file_name)]

    def text(self, name: str) -> str:
        return "\n".join(decode(bytes(part.data)) for part in self.all(name)).replace("\r\n", "\n").strip()

    def begin(self, disposition: bytes) -> None:
        details = parse_options_header(disposition)[1]
        name, file_name = decode_line(details.get(b"name", b"")), details.get(b"filename")
        part = FormPart(name, None if file_name is None else decode_line(file_name), bytearray())
        if name not in self.known:
            raise ReviewlabError(f"the form has no field '{name[:MAX_NAME]}'", suggest(name[:MAX_NAME], self.known))
        if sum(part.field == name for part in self.parts) == MAX_FILES:
            raise ApiError(413, f"{part.label} is one more than the limit of {MAX_FILES} {name}", "Send fewer at once.")
        self.parts.append(part)

    def extend(self, data: bytes) -> None:
        part = self.parts[-1]
        limit = MAX_DIFF_BYTES if part.field == "diff" or has_patch_name(part.file_name or "") else MAX_FILE_BYTES
        if len(part.data) + len(data) > limit:
            raise _make_too_large(part.label, limit)
        part.data += data


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith(MULTIPART)


async def read_form(request: Request, known: tuple[str, ...]) -> Form:
    remedy = "Send it as curl -F or a browser's FormData does."
    try:
        boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
        if not (is_form(request) and boundary):
            raise ApiError(415, f"the request is not {MULTIPART} with a boundary", remedy)
        reader = _FormReader(Form(known), boundary)
        async for chunk in request.stream():
            reader.parser.write(chunk)
    except (FormParserError, ValueError) as error:
        raise ReviewlabError("the form is malformed", remedy) from error
    if not reader.has_ended:
        raise ReviewlabError("the form was cut short", remedy)
    return reader.form


class _FormReader:
    def __init__(self, form: Form, boundary: bytes) -> None:
        self.form, self.has_ended = form, False
        self._name, self._value = bytearray(), bytearray()
        self._disposition = b""
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._name.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                "on_header_end": self._end_header,
                "on_headers_finished": self._begin_part,
                "on_part_data": lambda data, start, end: form.extend(data[start:end]),
                "on_end": self._end,
            },
        )

    def _end_header(self) -> None:
        if self._name.lower() == b"content-disposition":
            self._disposition = bytes(self._value)
        self._name.clear()
        self._value.clear()

    def _begin_part(self) -> None:
        self.form.begin(self._disposition)
        self._disposition = b""

    def _end(self) -> None:
        self.has_ended = True


File = Annotated[bytes, WithJsonSchema({"type": "string", "format": "binary"})]


class ChangeDescription(BaseModel, extra="forbid"):
    """The title and description of a change."""

    title: str = Field("", max_length=MAX_TITLE)
    description: str = Field("", max_length=MAX_DESCRIPTION)


class FilesForm(ChangeDescription):
    """Changed files. One with no original counts as new, unless it is a diff, which is read as one."""

    files: list[File] = Field([], max_length=MAX_FILES, description="Each may have up to 1 MB, and a diff 10 MB.")
    original_files: list[File] = Field([], max_length=MAX_FILES, description="Paired with `files` by name.")


def read_change(form: Form) -> tuple[Change, tuple[str, ...]]:
    """The change that a form's files make. Also returns notes on what was assumed."""
    patched, texts, notes = _read_uploads(form)
    whole = Change.from_texts({name: (pair.before, pair.after) for name, pair in texts.items()})
    return Change((*patched, *whole.files), origin="the uploaded files"), notes


def read_files(form: Form) -> tuple[dict[str, FileTexts], tuple[str, ...]]:
    """As `read_change`, for what needs both texts of every file."""
    patched, texts, notes = _read_uploads(form)
    if partial := [file.path for file in patched if not file.whole]:
        cause = f"an episode needs whole files, and the diff has only parts of {abridge(partial)}"
        raise ReviewlabError(cause, "Send the original of each too.")
    return {file.path: FileTexts(file.before, file.after) for file in patched} | texts, notes


def _read_uploads(form: Form) -> tuple[list[FileChange], dict[str, FileTexts], tuple[str, ...]]:
    """What the diffs among the files change, and the other files paired with their originals."""
    sent, originals = _name_parts(form.all("files")), _name_parts(form.all("original_files"))
    if not sent:
        raise ReviewlabError("no file was sent", "Put each changed file in the field 'files'.")
    # A diff that comes with an earlier version of itself is the file under review.
    revised = sent if len(sent) == len(originals) == 1 and is_patch(*next(iter(originals.items()))) else originals
    patches = {name: data for name, data in sent.items() if name not in revised and is_patch(name, data)}
    patched = list(read_patches(patches))
    before = add_whole_texts(patched, {name: _decode(name, data) for name, data in originals.items()}, "old")
    others = {name: _decode(name, data) for name, data in sent.items() if name not in patches}
    after = add_whole_texts(patched, others, "new")
    notes = [f"{name} was read as a diff." for name in patches]
    if len(after) == len(before) == 1 and after.keys() != before.keys():
        (name,), ((other, text),) = after, before.items()
        before = {name: text}
        notes.append(f"{other} was taken as the original of {name}.")
    if unpaired := [name for name in before if name not in after]:
        raise ReviewlabError(f"the original {unpaired[0]} has no partner", "Give it the name of its changed file.")
    if not patched and after == before:
        raise ReviewlabError(f"nothing differs from the original in {', '.join(sent)}", "Send the changed version.")
    return patched, {name: FileTexts(before.get(name), text) for name, text in after.items()}, tuple(notes)


def _name_parts(parts: Sequence[FormPart]) -> dict[str, bytes]:
    named: dict[str, bytes] = {}
    for part in parts:
        steps = re.split(r"[/\\]", part.file_name or "")
        name = one_line("/".join(step for step in steps if step not in ("", ".", "..")))
        if not name:
            remedy = f"With curl, write -F {part.field}=@PATH."
            raise ReviewlabError(f"a part of '{part.field}' has no file name", remedy)
        if len(name) > MAX_NAME:
            raise ReviewlabError(f"the name {name[:40]}… has more than {MAX_NAME} characters", "Shorten it.")
        if name in named:
            raise ReviewlabError(f"{name} was sent twice in '{part.field}'", "Give each file a name of its own.")
        named[name] = bytes(part.data)
    return named


def _decode(name: str, data: bytes) -> str:
    if is_binary(data, name):
        raise ReviewlabError(f"{name} is a binary file", "Send only text.")
    if len(data) > MAX_FILE_BYTES:  # its name let it in as a diff
        raise _make_too_large(name, MAX_FILE_BYTES)
    text = decode(data)
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def _make_too_large(name: str, limit: int) -> ApiError:
    return ApiError(413, f"{name} is larger than the limit of {limit // MEGABYTE} MB", "Leave it out.")
