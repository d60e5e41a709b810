"""`view` and `search`: a workspace's files as bounded text that says how to see more. Secrets are masked."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_source, is_test
from reviewlab.core.project import select_under
from reviewlab.core.secrets.files import mask_file
from reviewlab.core.text import abridge, count, one_line, printable, split_lines
from reviewlab.envs.environment import BadActionError
from reviewlab.evals.tasks.patches import check_paths
from reviewlab.evals.tasks.workspace import Workspace

ROOT = "."
MAX_OUTPUT = 16_000

_WINDOW = 200
_MAX_LINE, _MAX_HIT_LINE = 1000, 200
_MAX_ENTRIES = 150
_MAX_HITS, _MAX_COUNTED_HITS, _MAX_COUNTED_FILES = 50, 10_000, 20
_MAX_DEFINITIONS = 100


def normalize_path(path: str | None) -> str:
    """Returns the path as the workspace lists it, and refuses one that leads outside."""
    normal = posixpath.normpath(path or ROOT)
    try:
        check_paths({}, [] if normal == ROOT else [normal if normal.isprintable() else ""])
    except ReviewlabError:
        raise BadActionError(f"{path!r:.200} is not a path inside the repository", "Give one from its root.") from None
    return normal


def read_file(workspace: Workspace, path: str) -> str:
    """Returns a file's exact text, or raises with the reason that there is none."""
    if path != ROOT and (text := workspace.read(path)) is not None:
        return text
    files = workspace.files()
    if path in files:
        raise BadActionError(f"{path} is binary, a link or too large", "Use run.")
    if _select(files, path):
        raise BadActionError(f"{path} is a folder", "Give a file.")
    raise _explain_missing(path, files)


class Page(NamedTuple):
    """A line that says what is shown and how to see more, and the text itself."""

    title: str
    text: str = ""


def view(workspace: Workspace, path: str | None, line: int | None = None, end_line: int | None = None) -> Page:
    """Lists a folder, or numbers some lines of a file."""
    path = normalize_path(path)
    if (inside := _select(workspace.files(), path)) != [path] and (inside or path == ROOT):
        return _list_folder(path, inside)
    text = mask_file(path, read_file(workspace, path))
    if not (lines := split_lines(text)):
        return Page(f"{path} is empty.")
    first = line or 1
    if first > len(lines):
        raise BadActionError(f"{path} has only {count(len(lines), 'line')}")
    if end_line and end_line < first:
        raise BadActionError("end_line is before line")
    shown = number_lines(lines, first, end_line or first + _WINDOW - 1)
    last = first + len(shown) - 1
    title = f"{path}, lines {first} to {last} of {len(lines)}."
    if last < min(end_line or len(lines), len(lines)):
        title += f" To see more, view it with line={last + 1}."
        shown += [] if line else _list_definitions(path, text, after=last)
    return Page(title, "\n".join(shown))


def number_lines(lines: Sequence[str], first: int, last: int, room: int = MAX_OUTPUT) -> list[str]:
    """Returns the lines from `first` to `last` as `12|text`, or as many of them as fit."""
    shown: list[str] = []
    for number in range(max(first, 1), min(last, len(lines)) + 1):
        text = lines[number - 1]
        more = f" [and {len(text) - _MAX_LINE:,} more characters]" if len(text) > _MAX_LINE else ""
        row = f"{number}|{printable(text[:_MAX_LINE])}{more}"
        if (room := room - len(row) - 1) < 0 and shown:
            break
        shown.append(row)
    return shown


class Hit(NamedTuple):
    """A line that a search found."""

    path: str
    line: int
    text: str


def find_lines(workspace: Workspace, text: str, path: str | None = None) -> Iterator[Hit]:
    """Yields the lines that hold `text` in any case: those of the code, then of its tests, then of other files."""
    files, under, wanted = workspace.files(), normalize_path(path), text.casefold()
    if not (inside := _select(files, under)) and under != ROOT:
        raise _explain_missing(under, files)
    for name in sorted(inside, key=lambda name: (not is_source(name), is_test(name), name)):
        if wanted in (content := workspace.read(name) or "").casefold():
            lines = enumerate(split_lines(mask_file(name, content)), 1)
            yield from (Hit(name, number, line) for number, line in lines if wanted in line.casefold())


def search(workspace: Workspace, text: str, path: str | None) -> Page:
    if "\n" in text:
        raise BadActionError("search looks within one line", "Search for a part of the text.")
    hits = list(islice(find_lines(workspace, text, path), _MAX_COUNTED_HITS))
    if not hits:
        return Page(f"No line holds {text!r:.80}. It is plain text: for a pattern, run grep.")
    amount = "At least " * (len(hits) == _MAX_COUNTED_HITS) + count(len(hits), "line")
    parts = [one_line(f"{hit.path}:{hit.line}: {_excerpt(hit.text, text)}") for hit in hits[:_MAX_HITS]]
    if rest := Counter(hit.path for hit in hits[_MAX_HITS:]):
        files = abridge([f"{one_line(name)} ({number})" for name, number in rest.items()], _MAX_COUNTED_FILES)
        parts.append(f"The rest are in {files}. To see them, give a path or a longer text.")
    return Page(f"{amount} with {text!r:.80}.", "\n".join(parts))


def _excerpt(line: str, text: str) -> str:
    line = line.strip()
    start = max(line.lower().find(text.lower()) - _MAX_HIT_LINE // 2, 0) if len(line) > _MAX_HIT_LINE else 0
    return line[start : start + _MAX_HIT_LINE]


def _select(files: Sequence[str], path: str) -> list[str]:
    return sorted(files) if path == ROOT else select_under(path, files)


def _explain_missing(path: str, files: Sequence[str]) -> BadActionError:
    name = posixpath.basename(path)
    near = [file for file in files if posixpath.basename(file) == name] or get_close_matches(path[:200], files, 1, 0.8)
    remedy = f"Did you mean {one_line(abridge(near))}?" if near else "View a folder to list it."
    return BadActionError(f"there is no file or folder {path!r:.200}", remedy)


def _list_folder(folder: str, files: Sequence[str]) -> Page:
    """Lists as many levels as fit. A folder that is not opened has its number of files."""
    prefix = "" if folder == ROOT else f"{folder}/"
    names = [file.removeprefix(prefix).split("/") for file in files]

    def group(depth: int) -> Counter[str]:
        # Folders such as .github would crowd out the code.
        depths = ((parts, 1 if parts[0].startswith(".") else depth) for parts in names)
        return Counter("/".join(parts[:levels]) + "/" * (len(parts) > levels) for parts, levels in depths)

    entries = group(1)
    for depth in range(2, max(map(len, names), default=0) + 1):
        if len(deeper := group(depth)) > _MAX_ENTRIES:
            break
        entries = deeper
    rows = [
        one_line(prefix + name) + (f" ({count(number, 'file')})" if name.endswith("/") else "")
        for name, number in islice(entries.items(), _MAX_ENTRIES)
    ]
    more = [f"To see the other {len(entries) - len(rows):,}, run ls."] * (len(entries) > len(rows))
    return Page(f"{prefix or 'The repository'} has {count(len(files), 'file')}.", "\n".join([*rows, *more]))


def _list_definitions(path: str, text: str, after: int) -> list[str]:
    """Says where the classes and functions further down begin, which saves paging through a long file."""
    if language := language_of(path):
        with suppress(Unparsable, RecursionError):
            outline = Document(language, text).outline
            later = (found for found in outline if found.line > after and found.kind in ("class", "function"))
            first: dict[str, int] = {}  # of overloads
            for found in later:
                first.setdefault(found.qualified_name, found.line)
            if places := [one_line(f"{name:.100} ({line})") for name, line in first.items()]:
                return [f"Further down, with their lines: {abridge(places, _MAX_DEFINITIONS)}."]
    return []
