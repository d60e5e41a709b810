"""Reads a multipart form into memory, and stops at the first byte past a limit."""

from dataclasses import dataclass, field

from fastapi import Request
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.text import MAX_FILE_BYTES, decode, decode_line, one_line
from reviewlab.server.limits import MAX_DIFF_BYTES, MAX_FILES, MAX_NAME, MEGABYTE
from reviewlab.server.problems import ApiError

MULTIPART = "multipart/form-data"


@dataclass
class FormPart:
    field: str
    file_name: str | None
    data: bytearray

    @property
    def label(self) -> str:
        return one_line((self.file_name or self.field)[:MAX_NAME])


@dataclass
class Form:
    """`known` are the fields that it may have."""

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
        if sum(each.field == name for each in self.parts) == MAX_FILES:
            raise ApiError(413, f"{part.label} is one more than the limit of {MAX_FILES} {name}", "Send fewer at once.")
        self.parts.append(part)

    def extend(self, data: bytes) -> None:
        part = self.parts[-1]
        limit = MAX_DIFF_BYTES if part.field == "diff" else MAX_FILE_BYTES
        if len(part.data) + len(data) > limit:
            raise ApiError(413, f"{part.label} is larger than the limit of {limit // MEGABYTE} MB", "Leave it out.")
        part.data += data


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith(MULTIPART)


async def read_form(request: Request, known: tuple[str, ...]) -> Form:
    remedy = "Send it as curl -F or a browser's FormData does."
    try:
        boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
        if not (is_form(request) and boundary):
            raise ApiError(415, f"the request is not {MULTIPART} with a boundary", remedy)
        reader = _Reader(Form(known), boundary)
        async for chunk in request.stream():
            reader.parser.write(chunk)
    except (FormParserError, ValueError) as error:
        raise ReviewlabError("the form is malformed", remedy) from error
    if not reader.has_ended:
        raise ReviewlabError("the form was cut short", remedy)
    return reader.form


class _Reader:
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
