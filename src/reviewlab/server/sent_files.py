"""From the files of a form to the texts of a change. A file's name is only ever a label."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from reviewlab.core.case import FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode, is_binary, one_line
from reviewlab.server.forms import Form, FormPart
from reviewlab.server.limits import MAX_DESCRIPTION, MAX_FILES, MAX_NAME, MAX_TITLE

File = Annotated[bytes, WithJsonSchema({"type": "string", "format": "binary"})]


class Described(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str = Field("", max_length=MAX_TITLE)
    description: str = Field("", max_length=MAX_DESCRIPTION)


class FilesForm(Described):
    """Changed files. One with no original counts as new."""

    files: list[File] = Field([], max_length=MAX_FILES, description="Each may have up to 1 MB.")
    original_files: list[File] = Field([], max_length=MAX_FILES, description="Paired with `files` by name.")


@dataclass(frozen=True)
class SentFiles:
    """`notes` say what was assumed."""

    files: dict[str, FileTexts]
    notes: tuple[str, ...]


def files_in(form: Form) -> SentFiles:
    changed, originals = _texts(form.all("files")), _texts(form.all("original_files"))
    if not changed:
        raise ReviewlabError("no file was sent", "Put each changed file in the field 'files'.")
    notes: tuple[str, ...] = ()
    if len(changed) == len(originals) == 1 and changed.keys() != originals.keys():
        (name,), ((other, text),) = changed, originals.items()
        originals, notes = {name: text}, (f"{other} was taken as the original of {name}.",)
    if alone := [name for name in originals if name not in changed]:
        raise ReviewlabError(f"the original {alone[0]} has no partner", "Give it the name of its changed file.")
    if changed == originals:
        raise ReviewlabError(f"nothing differs from the original in {', '.join(changed)}", "Send the changed version.")
    return SentFiles({name: FileTexts(originals.get(name), text) for name, text in changed.items()}, notes)


def _texts(parts: Sequence[FormPart]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for part in parts:
        name, data = _name(part), bytes(part.data)
        if name in texts:
            raise ReviewlabError(f"{name} was sent twice in '{part.field}'", "Give each file a name of its own.")
        if is_binary(data, name):
            raise ReviewlabError(f"{name} is a binary file", "Send only text.")
        text = decode(data)
        texts[name] = text.replace("\r\n" if "\n" in text else "\r", "\n")
    return texts


def _name(part: FormPart) -> str:
    steps = re.split(r"[/\\]", part.file_name or "")
    name = one_line("/".join(step for step in steps if step not in ("", ".", "..")))
    if not name:
        raise ReviewlabError(f"a part of '{part.field}' has no file name", f"With curl, write -F {part.field}=@PATH.")
    if len(name) > MAX_NAME:
        raise ReviewlabError(f"the name {name[:40]}… has more than {MAX_NAME} characters", "Shorten it.")
    return name
