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
    for name in (folder + name for folder in _folders(paths) for name in NAMES):
        path, text = _follow_links(name, MaskedTree(tree))
        if text := "\n".join(split_lines(text)).rstrip():
            texts.setdefault(text, (path, name.rpartition("/")[0]))
    # The short ones go first and leave what they do not need, so that a long file crowds out no other.
    room, found = MAX_TOTAL_LENGTH, {}
    for done, text in enumerate(sorted(texts, key=len)):
        found[text] = _whole_lines(text, min(MAX_FILE_LENGTH, room // (len(texts) - done)))
        room -= len(found[text])
    return [_evidence(*at, found[text], is_cut=found[text] != text) for text, at in texts.items() if found[text]]


def _folders(paths: Iterable[str]) -> list[str]:
    above = {path[: at + 1] for path in paths for at, character in enumerate(path) if character == "/"}
    return sorted({"", *above}, key=lambda folder: (folder.count("/"), folder))


def _follow_links(path: str, tree: Tree) -> tuple[str, str]:
    """The path and text after following links: git stores a symlink as its target, and `@file` imports another."""
    for _ in range(_MAX_LINKS):
        text = tree.read(path) or ""
        if len(text.split()) != 1 or not text.strip().endswith(".md"):
            return path, text
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), text.strip().removeprefix("@")))
    return path, ""


def _whole_lines(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length + 1].rpartition("\n")[0].rstrip()


def _evidence(path: str, folder: str, text: str, *, is_cut: bool) -> Evidence:
    note = f"instructions for {f'{folder}/' if folder else 'the whole project'}{' (cut short)' * is_cut}"
    return Evidence(note, path, 1, text.count("\n") + 1, text)
