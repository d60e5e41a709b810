"""A project's instructions for coding agents, from AGENTS.md and CLAUDE.md."""

import posixpath
from collections.abc import Iterable

from reviewlab.core.finding import Evidence
from reviewlab.core.project import MaskedTree, Tree
from reviewlab.core.text import split_lines

NAMES = ("AGENTS.md", "CLAUDE.md")
MAX_FILE_LENGTH = 6000  # in characters
MAX_TOTAL_LENGTH = 12_000
_MAX_LINKS = 4


def is_instruction_file(path: str) -> bool:
    return path.rpartition("/")[2] in NAMES


def read_instructions(paths: Iterable[str], tree: Tree) -> list[Evidence]:
    """The instructions of the root and of each folder above `paths`, outermost first. Give it the base tree."""
    texts: dict[str, tuple[str, str]] = {}
    above = {path[: at + 1] for path in paths for at, character in enumerate(path) if character == "/"}
    folders = sorted({"", *above}, key=lambda folder: (folder.count("/"), folder))
    for name in (folder + name for folder in folders for name in NAMES):
        path, text = _follow_links(name, MaskedTree(tree))
        if text := "\n".join(split_lines(text)).rstrip():
            texts.setdefault(text, (path, name.rpartition("/")[0]))
    # The short ones go first and leave what they do not need, so that a long file crowds out no other.
    room, found = MAX_TOTAL_LENGTH, {}
    for done, text in enumerate(sorted(texts, key=len)):
        length = min(MAX_FILE_LENGTH, room // (len(texts) - done))
        kept = text if len(text) <= length else text[: length + 1].rpartition("\n")[0].rstrip()
        room -= len(kept)
        path, folder = texts[text]
        note = f"instructions for {f'{folder}/' if folder else 'the whole project'}{' (cut short)' * (kept != text)}"
        found[text] = Evidence(note, path, 1, kept.count("\n") + 1, kept)
    return [found[text] for text in texts if found[text].text]


def _follow_links(path: str, tree: Tree) -> tuple[str, str]:
    """The path and text after following links: git stores a symlink as its target, and `@file` imports another."""
    for _ in range(_MAX_LINKS):
        text = tree.read(path) or ""
        if len(text.split()) != 1 or not text.strip().endswith(".md"):
            return path, text
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), text.strip().removeprefix("@")))
    return path, ""
