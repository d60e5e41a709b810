"""The record of what an installation added. It lies in the assistant's folder, and travels with the files."""

import json
from dataclasses import asdict, dataclass, field
from typing import Annotated, Final, Literal

from pydantic import Field, TypeAdapter

from reviewlab.core.errors import ReviewlabError
from reviewlab.git.trees import is_plain
from reviewlab.integrations.install.drafts import PendingFile
from reviewlab.integrations.install.layouts import Addition
from reviewlab.llm import loose_json

FORMAT: Final = 1


@dataclass
class Receipt:
    """`was_empty`, by file, and `empty_folders` are what the user had before that would look like leftovers."""

    format: Literal[1] = FORMAT
    additions: list[Annotated[Addition, Field(discriminator="kind")]] = field(default_factory=list)
    was_empty: dict[str, dict[str, str]] = field(default_factory=dict)
    empty_folders: list[str] = field(default_factory=list)

    def as_text(self) -> str:
        was_empty = {path: texts for path, texts in sorted(self.was_empty.items()) if texts}
        return json.dumps(asdict(self) | {"was_empty": was_empty}, indent=2) + "\n"


def read_receipt(draft: PendingFile, folder: str) -> Receipt:
    """It may have come with a clone, so it can name only the assistant's own files."""
    if (version := loose_json.count_at(loose_json.parse(draft.text or ""), "format") or 0) > FORMAT:
        cause = f"{draft.path} has format {version}, and this reviewlab reads format {FORMAT}"
        raise ReviewlabError(cause, "Nothing was changed. Upgrade reviewlab.")
    try:
        receipt = Receipt() if draft.text is None else TypeAdapter(Receipt).validate_json(draft.text)
        paths = (each.path for each in receipt.additions)
        if all(path == ".mcp.json" or (is_plain(path) and path.startswith(f"{folder}/")) for path in paths):
            return receipt
    except ValueError:
        pass
    remedy = "Nothing was changed. Restore it, or delete it and reviewlab's entries by hand."
    raise ReviewlabError(f"{draft.path} is damaged", remedy)
