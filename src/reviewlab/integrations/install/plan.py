"""From what is in a project, and what should be, to the edits between the two."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from reviewlab.core.errors import ReviewlabError
from reviewlab.git.repository import NotARepository, Repository
from reviewlab.integrations.install.drafts import PendingFile
from reviewlab.integrations.install.layouts import LAYOUTS, Addition
from reviewlab.integrations.install.receipt import read_receipt

RECEIPT = "reviewlab-install.json"


def this_program() -> list[str]:
    """An assistant's PATH need not hold reviewlab. With -P, no file in the project can pass for one of its modules."""
    return [sys.executable, "-P", "-m", "reviewlab"]


def checkout_here() -> Path | None:
    try:
        return Repository.containing(Path.cwd()).root
    except NotARepository:
        return None


def project_here() -> Path:
    root = checkout_here() or Path.cwd()
    if root.resolve() == Path.home().resolve():
        raise ReviewlabError("in your home folder, these files would apply to every project", "Go to a project.")
    return root


class InstallPlan:
    """Call `install` or `uninstall`, and then `carry_out`. `left` has what is the user's, and so was not touched."""

    def __init__(self, root: Path, assistant: str) -> None:
        self.left: list[Addition] = []
        self.root, self._layout = root.resolve(), LAYOUTS[assistant]
        self._record = PendingFile(self.root, f"{self._layout.folder}/{RECEIPT}", {})
        self._receipt = read_receipt(self._record, self._layout.folder)
        self._drafts: dict[str, PendingFile] = {}

    def install(self, program: Sequence[str]) -> None:
        """What an earlier installation added is brought up to date."""
        wanted, receipt = self._layout.additions(program), self._receipt
        earlier = [each for each in receipt.additions if each in wanted or not self._take_out(each)]
        receipt.additions = []
        for each in wanted:
            if (presence := each.presence(self._draft(each))) == "absent":
                each.add(self._draft(each))
                receipt.additions.append(each)
            else:
                receipt.additions += [old for old in earlier if (old.path, old.kind) == (each.path, each.kind)]
                self.left += [each] * (presence == "other")
        empty = (folder for folder in self._folders() if (self.root / folder).is_dir() and self._is_empty(folder))
        receipt.empty_folders = sorted({*receipt.empty_folders, *empty})
        if receipt.as_text() != (self._record.text or "").replace("\r\n", "\n"):
            self._record.text = receipt.as_text()

    @property
    def missing_receipt(self) -> str | None:
        """Its path, where there was none to read."""
        return self._record.path if self._record.original is None else None

    def uninstall(self) -> None:
        self.left = [each for each in reversed(self._receipt.additions) if not self._take_out(each)]
        self._record.text = None

    def changes(self) -> list[PendingFile]:
        """The receipt is written first and removed last, so that a run which was cut short can still be undone."""
        drafts = list(self._drafts.values())
        drafts.insert(len(drafts) if self._record.text is None else 0, self._record)
        return [draft for draft in drafts if draft.is_changed]

    def carry_out(self) -> None:
        changes = self.changes()
        for draft in changes:
            draft.check_writable()
        for draft in changes:
            draft.write()
        if changes and self._record.text is None:
            for folder in sorted(self._folders() - set(self._receipt.empty_folders), reverse=True):
                with suppress(OSError):  # it holds something of the user's
                    (self.root / folder).rmdir()

    def _take_out(self, addition: Addition) -> bool:
        if (presence := addition.presence(self._draft(addition))) == "same":
            addition.remove(self._draft(addition))
        return presence != "other"

    def _draft(self, addition: Addition) -> PendingFile:
        if (path := addition.path) not in self._drafts:
            self._drafts[path] = PendingFile(self.root, path, self._receipt.was_empty.setdefault(path, {}))
        return self._drafts[path]

    def _folders(self) -> set[str]:
        return {
            str(folder) for path in (self._record.path, *self._drafts) for folder in PurePosixPath(path).parents[:-1]
        }

    def _is_empty(self, folder: str) -> bool:
        return not any((self.root / folder).iterdir())
