"""What a project tells those who work on it, in the files that coding agents read."""

from collections.abc import Iterable

from reviewlab.core.finding import Evidence
from reviewlab.core.project import Tree
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import split_lines

NAMES = ("AGENTS.md", "CLAUDE.md")
MAX_FILE_LENGTH = 6000  # in characters
MAX_TOTAL_LENGTH = 12_000


def is_instruction_file(path: str) -> bool:
    return path.rpartition("/")[2] in NAMES


def instructions_for(paths: Iterable[str], tree: Tree) -> list[Evidence]:
    """Those of the root and of each folder above `paths`, outermost first. Give it the base tree."""
    texts: dict[str, str] = {}
    for path in (folder + name for folder in _folders(paths) for name in NAMES):
        text = "\n".join(split_lines(mask_secrets(tree.read(path) or ""))).rstrip()
        if text and not _only_points(text):
            texts.setdefault(text, path)
    # The short ones go first and leave what they do not need, so that a long file crowds out no other.
    room, found = MAX_TOTAL_LENGTH, {}
    for done, text in enumerate(sorted(texts, key=len)):
        found[text] = _whole_lines(text, min(MAX_FILE_LENGTH, room // (len(texts) - done)))
        room -= len(found[text])
    return [_evidence(path, found[text], is_cut=found[text] != text) for text, path in texts.items() if found[text]]


def _folders(paths: Iterable[str]) -> list[str]:
    above = {path[: at + 1] for path in paths for at, character in enumerate(path) if character == "/"}
    return sorted({"", *above}, key=lambda folder: (folder.count("/"), folder))


def _only_points(text: str) -> bool:
    """One of the two names is often a link to the other, which git stores as its target, or an `@` import of it."""
    return len(text.split()) == 1 and is_instruction_file(text.strip().removeprefix("@"))


def _whole_lines(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length + 1].rpartition("\n")[0].rstrip()


def _evidence(path: str, text: str, *, is_cut: bool) -> Evidence:
    folder = path.rpartition("/")[0]
    note = f"instructions for {f'{folder}/' if folder else 'the whole project'}{' (cut short)' * is_cut}"
    return Evidence(note, path, 1, text.count("\n") + 1, text)
