"""Adds an entry to a YAML file as text, and takes it out, so that every other byte stays as it was.

Each edit is proposed and then checked: the result must parse as the old data with just that difference.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from textwrap import indent
from typing import Any

import yaml

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.install.json_edits import detect_newline
from reviewlab.integrations.install.pending import PendingFile, edit_error


def load(text: str | None, path: str) -> dict[str, Any]:
    """The last document, which in GitLab's files may follow a header. Scalars stay strings, and tags are ignored."""
    try:
        data = [None, *yaml.load_all(text or "", yaml.BaseLoader)][-1] or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise edit_error(path, "it is not valid YAML" + (f", at line {mark.line + 1}" if mark else "")) from error
    if not isinstance(data, dict):
        raise edit_error(path, "it does not hold a mapping")
    return data


def format_scalar(text: str) -> str:
    """A string on one line, quoted only if it must be."""
    with suppress(yaml.YAMLError, ValueError):
        if text.isprintable() and yaml.safe_load(f"- {text}") == [text]:
            return text
    return json.dumps(text, ensure_ascii=False)


def add_key(file: PendingFile, entry: str) -> None:
    """Adds a top-level key, given as YAML, at the end."""
    draft = _Draft(file)
    if file.text == "":
        file.was_empty[""] = ""
    text, root = draft.text, draft.root
    block = draft.format(("\n" if text else "") + entry, root.start_mark.column if root and root.value else 0)
    places = len(text), text.rfind("\n...") + 1  # which may close the document
    draft.accept((text[:at] + block + text[at:] for at in places), draft.data | load(entry, file.path))


def remove_key(file: PendingFile, name: str) -> None:
    draft = _Draft(file)
    key, value = draft.find(name)
    before, after = draft.cut_around(key, value)
    before = re.sub(r"(?m)^\r?\n\Z", "", before)  # the blank line that came with it
    draft.accept([before + after], {other: data for other, data in draft.data.items() if other != name})
    if not file.text and file.was_empty.pop("", None) is None:
        file.text = None


def add_item(file: PendingFile, name: str, item: str) -> None:
    """Adds an item, given as YAML with its dash, at the end of the list under a top-level key."""
    draft = _Draft(file)
    if name not in draft.data:
        return add_key(file, f"{name}:\n{indent(item, '  ')}")
    text, (key, items), [data] = draft.text, draft.find(name), yaml.load(item, yaml.BaseLoader)
    if not items.value and not draft.root.flow_style:
        file.was_empty[name] = text[(colon := text.index(":", key.end_mark.index) + 1) : items.end_mark.index]
        end = text.index("\n", items.end_mark.index) + 1
        block = draft.format(item, key.start_mark.column + 2)
        edits = [text[:colon] + text[items.end_mark.index : end] + block + text[end:]]
    elif items.flow_style:
        at = items.value[-1].end_mark.index if items.value else items.start_mark.index + 1
        edits = [text[:at] + ", " * bool(items.value) + json.dumps(data) + text[at:]]
    else:
        block = draft.format(item, _find_dash(text, items.value[0]))
        places = _find_end(text, items), text.rfind("\n", 0, items.end_mark.index) + 1
        edits = [text[:at] + block + text[at:] for at in places]
    return draft.accept(edits, draft.data | {name: [*(draft.data[name] or []), data]})


def remove_item(file: PendingFile, name: str, number: int) -> None:
    draft = _Draft(file)
    text, (key, items) = draft.text, draft.find(name)
    item, rest = items.value[number], [data for at, data in enumerate(draft.data[name]) if at != number]
    if items.flow_style:
        start = items.value[number - 1].end_mark.index if number else item.start_mark.index
        end = items.value[1].start_mark.index if rest and not number else item.end_mark.index
        return draft.accept([text[:start] + text[end:]], draft.data | {name: rest})
    if not rest and name not in file.was_empty:
        return remove_key(file, name)
    before, after = draft.cut_around(item, item)
    empty, colon = "" if rest else file.was_empty.pop(name), text.index(":", key.end_mark.index) + 1
    wanted = draft.data | {name: rest or ([] if "[" in empty else "")}
    return draft.accept([before[:colon] + empty + before[colon:] + after], wanted)


class _Draft:
    """A file's text, with the final line break that it may lack."""

    def __init__(self, file: PendingFile) -> None:
        self._file, text = file, file.text or ""
        if "\r" in text.replace("\r\n", ""):
            raise edit_error(file.path, "a line ends in a lone carriage return; save it with LF or CRLF")
        self.newline = detect_newline(text[: text.rfind("\n") + 1][-2:])
        self._padding = self.newline if text and not text.endswith("\n") else ""
        self.text = text + self._padding
        self.data = load(self.text, file.path)
        self.root: Any = [None, *yaml.compose_all(self.text, yaml.BaseLoader)][-1]

    def find(self, name: str) -> Any:
        """The nodes of a top-level key and of its value."""
        return [pair for pair in self.root.value if pair[0].value == name][-1]

    def format(self, block: str, column: int) -> str:
        return indent(block, " " * column).replace("\n", self.newline)

    def cut_around(self, first: yaml.Node, last: yaml.Node) -> tuple[str, str]:
        """The text before and after the lines of an entry."""
        start, end = self.text.rfind("\n", 0, first.start_mark.index) + 1, _find_end(self.text, last)
        if _has_comment(self.text[start:end]):
            raise edit_error(self._file.path, "reviewlab's entry has a comment of yours in it; remove it by hand")
        return self.text[:start], self.text[end:]

    def accept(self, edits: Iterable[str], wanted: dict[str, Any]) -> None:
        for edited in edits:
            with suppress(ReviewlabError):
                if load(edited, self._file.path) == wanted:
                    self._file.text = edited.removesuffix(self._padding)
                    return
        raise edit_error(self._file.path, "its layout is unusual; write it in YAML's block style")


def _find_end(text: str, node: yaml.Node) -> int:
    """Where the line after a block begins. Its node runs on over any comments, which belong to what follows."""
    end = text.rfind("\n", 0, node.end_mark.index) + 1
    while end and text[(start := text.rfind("\n", 0, end - 1) + 1) : end].strip()[:1] in ("", "#"):
        end = start
    return end


def _find_dash(text: str, item: yaml.Node) -> int:
    """The column of an item's dash."""
    line = text[text.rfind("\n", 0, text.rfind("-", 0, item.start_mark.index)) + 1 : item.start_mark.index]
    return len(line) - len(line.lstrip(" "))


def _has_comment(block: str) -> bool:
    return any("#" in block[one.end_mark.index : other.start_mark.index] for one, other in pairwise(yaml.scan(block)))
