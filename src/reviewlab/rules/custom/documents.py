"""Reads a rule file's YAML as ast-grep does, and keeps each value's line for messages."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.records import record

KeyPath = tuple[str | int, ...]

_MAX_VALUES, _MAX_DEPTH = 100_000, 100  # aliases can make a small file stand for a huge one
# Everything else is text, where YAML 1.1 would make false of `severity: off` and a number of `regex: 404`.
_NUMBERS = ("startChar", "endChar", "line", "column")
_SWITCHES = ("reverse", "caseInsensitive")


class BrokenRule(ReviewlabError):
    """A fault in a rule file. Its cause starts with the file and line."""

    @property
    def path(self) -> str:
        return re.split(r":\d+: ", self.cause, maxsplit=1)[0]


@record
class Document:
    """One YAML document of the file `path`. `lines` has the line of each value, by the keys that lead to it."""

    path: str
    values: dict[str, Any]
    lines: dict[KeyPath, int]

    def locate(self, keys: KeyPath = ()) -> str:
        while keys not in self.lines:
            keys = keys[:-1]
        return f"{self.path}:{self.lines[keys]}"

    def error(self, keys: KeyPath, cause: str, remedy: str = "") -> BrokenRule:
        return BrokenRule(f"{self.locate(keys)}: {cause}", remedy)


def read_documents(path: str, text: str | None) -> Iterator[Document]:
    if text is None:
        raise BrokenRule(f"{path}:1: this cannot be read", "Rules must be text files of up to 1 MB, and not links.")
    try:
        roots = list(yaml.compose_all(text, yaml.CBaseLoader))
    except yaml.YAMLError as error:
        marks = [getattr(error, name, None) for name in ("context_mark", "problem_mark")]
        # Of a quote or bracket that is never closed, the place where it opens is the one to look at.
        is_open = any(word in str(getattr(error, "context", "")) for word in ("quoted", "flow", "simple key"))
        mark = marks[0] if is_open else marks[1]
        line = mark.line + 1 if mark else text.count("\n", 0, getattr(error, "position", 0)) + 1
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        remedy = "Indent with spaces, and put a value that holds `: ` or starts with a symbol in quotes."
        raise BrokenRule(f"{path}:{line}: this is not valid YAML ({cause})", remedy) from error
    for root in roots:
        document = Document(path, {}, {(): root.start_mark.line + 1})
        if isinstance(root, yaml.MappingNode):
            document.values = _convert(root, (), document)
            yield document
        elif root.value:
            raise document.error((), "this is not a rule", "Write a mapping with `id`, `language` and `rule`.")


def _convert(node: yaml.Node, keys: KeyPath, document: Document) -> Any:
    if len(document.lines) > _MAX_VALUES or len(keys) > _MAX_DEPTH:
        raise document.error(keys[:1], "this is too large or too deeply nested", "Check its aliases.")
    if isinstance(node, yaml.ScalarNode):
        if keys[-1] in _NUMBERS and node.value.removeprefix("-").isdecimal():
            return int(node.value)
        return node.value.lower() == "true" if keys[-1] in _SWITCHES else node.value
    if isinstance(node, yaml.SequenceNode):
        document.lines |= {(*keys, at): item.start_mark.line + 1 for at, item in enumerate(node.value)}
        return [_convert(item, (*keys, at), document) for at, item in enumerate(node.value)]
    values = {}
    for key, value in node.value:
        here = (*keys, name := str(key.value))
        is_repeated, document.lines[here] = here in document.lines, key.start_mark.line + 1
        if is_repeated:
            raise document.error(here, f"`{name}` is given twice", "To require both, list them under `all`.")
        if not (isinstance(value, yaml.ScalarNode) and not value.style and value.value in ("", "~", "null")):
            values[name] = _convert(value, here, document)
    return values
