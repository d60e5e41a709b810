"""Jupyter notebooks: the code in their cells, with the line of the file on which each line of it stands."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reviewlab.core.paths import suffix
from reviewlab.core.text import MAX_FILE_BYTES

MAX_NOTEBOOK_BYTES = 100_000_000

_RICH_OUTPUT = r'"(?!text/plain)(?:image|video|audio|text|application)/[\w.+-]+"\s*:\s*'
_PLAIN_OUTPUT = r'"outputs"\s*:\s*'
_decode = json.JSONDecoder(strict=False).raw_decode


class Notebook(NamedTuple):
    """A notebook's kernel language, in lower case, and its code cells as (line of the file, line of code)."""

    language: str
    cells: list[list[tuple[int, str]]]


def size_limit(path: str) -> int:
    """How large a file may be before `drop_outputs`."""
    return MAX_NOTEBOOK_BYTES if suffix(path) == "ipynb" else MAX_FILE_BYTES


def drop_outputs(path: str, before: str | None, after: str | None) -> tuple[str | None, str | None]:
    """Both sides of a notebook that is past the limit for a file, without plots and, if need be, any outputs.

    Lines keep their numbers. Any other file comes back as it is.
    """
    for keys in (_RICH_OUTPUT, _PLAIN_OUTPUT) if suffix(path) == "ipynb" else ():
        if max(len(before or ""), len(after or "")) > MAX_FILE_BYTES:
            before, after = (text and _empty_values(text, re.compile(keys)) for text in (before, after))
    return before, after


def _empty_values(text: str, keys: re.Pattern[str]) -> str:
    parts, at = [], 0
    while key := keys.search(text, at):
        try:
            end = _decode(text, key.end())[1]
        except (ValueError, RecursionError):
            break
        parts += [text[at : key.end()], "[", "\n" * text.count("\n", key.end(), end), "]"]
        at = end
    return "".join(parts) + text[at:]


def read_notebook(text: str) -> Notebook | None:
    """Parses a notebook; None for text that is not one of format 4."""
    try:
        top = _read_members(text, text.index("{"))
        metadata = top["metadata"][0] if "metadata" in top else {}
        language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        cells, line, counted = [], 1, 0
        for _, start in _read_values(text, top["cells"][1]):
            if (cell := _read_members(text, start))["cell_type"][0] != "code":
                continue
            source = cell["source"]
            lines, is_open = list[tuple[int, str]](), False
            for piece, at in _read_values(text, source[1]) if isinstance(source[0], list) else [source]:
                line, counted = line + text.count("\n", counted, at), at
                # A piece is usually one line, but the format lets it be several, or a part of one.
                first, head = lines.pop() if is_open else (line, "")
                *whole, rest = re.split(r"\r\n?|\n", head + piece)
                lines += [(first, code) for code in whole] + [(first, rest)] * (is_open := bool(rest))
            cells.append(lines)
        return Notebook((language or "python").lower(), cells)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _read_values(text: str, start: int) -> Iterator[tuple[Any, int]]:
    """What the array or object at `start` holds, each with its offset. An object's keys and values alternate."""
    gap, at = re.compile(r"[\s,:]*"), start + 1
    while (found := gap.match(text, at)) and text[found.end()] not in "]}":
        value, at = _decode(text, found.end())
        yield value, found.end()


def _read_members(text: str, start: int) -> dict[str, tuple[Any, int]]:
    values = _read_values(text, start)
    return {key: value for (key, _), value in zip(values, values, strict=True)}
