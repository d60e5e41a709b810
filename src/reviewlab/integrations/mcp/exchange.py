"""The prompts and replies of one review by the caller, kept on disk between tool calls."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.last_review import hash_repository_path
from reviewlab.engine.sources.target import ChangeSelection
from reviewlab.llm.saved import PromptFolder
from reviewlab.runtime.cache import digest
from reviewlab.runtime.folders import cache_folder

PAGE_BYTES = 9000  # as JSON. With some models, Codex cuts the middle out of a result of over 10,000
_LIFETIME_SECONDS = 24 * 3600
_KEY = r"[0-9a-f]{16}"
_BEGIN_AGAIN = "Copy it exactly, or begin again with `review_prompts` and no cursor."


@dataclass(frozen=True)
class Page:
    """A part of a prompt. Only the last has `prompt_id`, so a prompt cannot be answered unless all of it was given."""

    number: int
    pages: int
    text: str
    next_cursor: str | None
    prompt_id: str | None


class Exchange:
    """One review's folder. Its `key` is half the digest of what is reviewed, half random, and begins every token."""

    def __init__(self, root: Path, key: str) -> None:
        self._key = key
        self.folder = PromptFolder(_locate_all() / f"{hash_repository_path(root)}-{key}")

    @classmethod
    def begin(cls, root: Path, selection: ChangeSelection) -> Self:
        """A new one, so that no assistant is credited with another's replies. Those of a day ago are removed."""
        _locate_all().mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in _locate_all().iterdir():
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _LIFETIME_SECONDS:
                    shutil.rmtree(folder)
        return cls(root, _hash_selection(selection) + os.urandom(4).hex())

    @classmethod
    def resume(cls, root: Path, token: str) -> Self:
        """The one that a cursor or a prompt's id belongs to."""
        key = token.partition("-")[0]
        if not (re.fullmatch(_KEY, key) and (exchange := cls(root, key)).folder.path.is_dir()):
            raise ReviewlabError(f"no review under way has {token!r:.60}", _BEGIN_AGAIN)
        return exchange

    def is_about(self, selection: ChangeSelection) -> bool:
        return self._key.startswith(_hash_selection(selection))

    def identify(self, name: str, page: int | None = None) -> str:
        """A prompt's id, or the cursor of one of its pages."""
        return f"{self._key}-{digest(self._key, name, page)[:10]}"

    def find_prompt(self, prompt_id: str) -> str:
        for name in self.folder.list_unanswered() | self.folder.list_answered():
            if self.identify(name) == prompt_id:
                return name
        raise ReviewlabError(f"no prompt has the id {prompt_id!r:.60}", f"It is on the last page. {_BEGIN_AGAIN}")

    def find_page(self, cursor: str) -> Page:
        for name in self.folder.list_unanswered() | self.folder.list_answered():
            # Escaping can make a text six times as long, and a page is at least half full.
            most = 12 * self.folder.prompt_path(name).stat().st_size // PAGE_BYTES + 1
            for index in range(1, most):
                if self.identify(name, index) == cursor:
                    return self.list_pages(name)[index]
        raise ReviewlabError(f"no page has the cursor {cursor!r:.60}", _BEGIN_AGAIN)

    def list_pages(self, name: str) -> list[Page]:
        *texts, last = split_pages(self.folder.prompt_path(name).read_bytes().decode())
        total = len(texts) + 1
        pages = [Page(number, total, text, self.identify(name, number), None) for number, text in enumerate(texts, 1)]
        return [*pages, Page(total, total, last, None, self.identify(name))]

    def save_reply(self, name: str, text: str) -> None:
        self.folder.write(self.folder.reply_path(name), text)


def split_pages(text: str) -> Iterator[str]:
    """Cuts between lines, and within one only if it is long."""
    page, used = "", 0
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        step = len(line) if _measure(line) <= PAGE_BYTES // 2 else PAGE_BYTES // 24
        for piece in (line[at : at + step] for at in range(0, len(line), step)):
            if used + (size := _measure(piece)) > PAGE_BYTES:
                yield page
                page, used = "", 0
            page, used = page + piece, used + size
    yield page


def _measure(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode()) - 2


def _hash_selection(selection: ChangeSelection) -> str:
    return digest(sorted(selection.paths), selection.staged, selection.base, selection.commit, bool(selection.diff))[:8]


def _locate_all() -> Path:
    return cache_folder() / "caller"
