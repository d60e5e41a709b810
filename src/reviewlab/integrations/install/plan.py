"""Plans and applies an installation or its removal, and keeps a receipt of what was added in the program's folder."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Final, Literal

from pydantic import Field, TypeAdapter

from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.git.repository import NotARepository, Repository
from reviewlab.git.trees import is_plain
from reviewlab.integrations.install.additions import Addition
from reviewlab.integrations.install.ci_layouts import CI_LAYOUTS
from reviewlab.integrations.install.layouts import LAYOUTS, Layout
from reviewlab.integrations.install.pending import PendingFile
from reviewlab.runtime import loose_json

FORMAT: Final = 1
RECEIPT = "reviewlab-install.json"


@dataclass
class Receipt:
    """The record of what was added.

    `was_empty`, by file, and `empty_folders` keep what the user had from being taken for leftovers.
    """

    format: Literal[1] = FORMAT
    additions: list[Annotated[Addition, Field(discriminator="kind")]] = field(default_factory=list)
    was_empty: dict[str, dict[str, str]] = field(default_factory=dict)
    empty_folders: list[str] = field(default_factory=list)

    def as_text(self) -> str:
        was_empty = {path: texts for path, texts in sorted(self.was_empty.items()) if texts}
        return json.dumps(asdict(self) | {"was_empty": was_empty}, indent=2) + "\n"


def read_receipt(file: PendingFile, layout: Layout[Any]) -> Receipt:
    """Reads the receipt. It may have come with a clone, so it is allowed to name only the program's own files."""
    if version := loose_json.count_at(loose_json.parse(file.text or ""), "format"):
        check_format_version(version, FORMAT, file.path, "Nothing was changed. Upgrade reviewlab.")
    try:
        receipt = Receipt() if file.text is None else TypeAdapter(Receipt).validate_json(file.text)
        paths = (addition.path for addition in receipt.additions)
        if all(path == layout.root_file or (is_plain(path) and path.startswith(f"{layout.folder}/")) for path in paths):
            return receipt
    except ValueError:
        pass
    remedy = "Nothing was changed. Restore it, or delete it and reviewlab's entries by hand."
    raise ReviewlabError(f"{file.path} is damaged", remedy)


def this_program() -> list[str]:
    """The command that runs this copy of reviewlab.

    An assistant's PATH need not hold reviewlab. With -P, no file in the project can pass for one of its modules.
    """
    return [sys.executable, "-P", "-m", "reviewlab"]


def find_checkout() -> Path | None:
    try:
        return Repository.containing(Path.cwd()).root
    except NotARepository:
        return None


def find_project() -> Path:
    root = find_checkout() or Path.cwd()
    if root.resolve() == Path.home().resolve():
        raise ReviewlabError("in your home folder, these files would apply to every project", "Go to a project.")
    return root


class InstallPlan:
    """The edits that `install` or `uninstall` plans and `apply` writes.

    `kept` has the user's own entries, which are left alone.
    """

    def __init__(self, root: Path, target: str) -> None:
        self.kept: list[Addition] = []
        self.root = root.resolve()
        self._layout: Layout[Any] = LAYOUTS.get(target) or CI_LAYOUTS[target]
        self._receipt_file = PendingFile(self.root, f"{self._layout.folder}/{RECEIPT}", {})
        self._receipt = read_receipt(self._receipt_file, self._layout)
        self._files: dict[str, PendingFile] = {}

    def install(self, wanted: Sequence[Addition]) -> None:
        """Plans the additions, and updates those of an earlier installation."""
        receipt = self._receipt
        earlier = [addition for addition in receipt.additions if addition in wanted or not self._remove(addition)]
        receipt.additions = []
        for addition in wanted:
            if (presence := addition.presence(self._open_file(addition))) == "absent":
                addition.add(self._open_file(addition))
                receipt.additions.append(addition)
            else:
                receipt.additions += [old for old in earlier if (old.path, old.kind) == (addition.path, addition.kind)]
                self.kept += [addition] * (presence == "other")
        folders = (folder for folder in self._list_folders() if (self.root / folder).is_dir())
        empty = (folder for folder in folders if not any((self.root / folder).iterdir()))
        receipt.empty_folders = sorted({*receipt.empty_folders, *empty})
        if receipt.as_text() != (self._receipt_file.text or "").replace("\r\n", "\n"):
            self._receipt_file.text = receipt.as_text()

    @property
    def missing_receipt(self) -> str | None:
        """The receipt's path, if there was none to read."""
        return self._receipt_file.path if self._receipt_file.original is None else None

    def uninstall(self) -> None:
        self.kept = [addition for addition in reversed(self._receipt.additions) if not self._remove(addition)]
        self._receipt_file.text = None

    def changes(self) -> list[PendingFile]:
        """The changed files.

        The receipt is written first and removed last, so that an interrupted run can be undone.
        """
        files = list(self._files.values())
        files.insert(len(files) if self._receipt_file.text is None else 0, self._receipt_file)
        return [file for file in files if file.is_changed]

    def apply(self) -> None:
        changes = self.changes()
        for file in changes:
            file.check_writable()
        for file in changes:
            file.write()
        if changes and self._receipt_file.text is None:
            for folder in sorted(self._list_folders() - set(self._receipt.empty_folders), reverse=True):
                with suppress(OSError):  # it holds something of the user's
                    (self.root / folder).rmdir()

    def _remove(self, addition: Addition) -> bool:
        if (presence := addition.presence(self._open_file(addition))) == "same":
            addition.remove(self._open_file(addition))
        return presence != "other"

    def _open_file(self, addition: Addition) -> PendingFile:
        if (path := addition.path) not in self._files:
            self._files[path] = PendingFile(self.root, path, self._receipt.was_empty.setdefault(path, {}))
        return self._files[path]

    def _list_folders(self) -> set[str]:
        paths = (self._receipt_file.path, *self._files)
        return {str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]}
