"""Hides from ty the functions and imports that a change cannot affect. It would infer them all, at most of its cost."""

import builtins
import keyword
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reviewlab.core.change import FileChange
from reviewlab.core.patterns import Pattern

_UNKNOWN = 'eval("")'
_BRACKETS = bytes.maketrans(b"[]{}", b"()()")
_TOKEN = Pattern(
    r"#.*"
    r'|"""(?:[^"\\]+|\\[\s\S]|"(?!""))*+"""|"(?:[^"\\\n]+|\\[\s\S])*+"'
    r"|'''(?:[^'\\]+|\\[\s\S]|'(?!''))*+'''|'(?:[^'\\\n]+|\\[\s\S])*+'"
)
_PYTHON_2 = Pattern(r"\n[ \t]*(?:print +[^ (=]|except [^(\n]*, *\w+:|exec )")
_HEADER = Pattern(r"\s*(?:async +)?(def|class) +(\w+)")
_DEFINES = Pattern(r"\s*(?:class +(\w+)|(\w+) *[:=]|@)")
_STORED = Pattern(r"\.(\w+)(?=[\w., )\]]{0,200}(?::[^=\n]{1,200})?[-+|]?=(?!=))|(?:as|for) +\w+\.(\w+)|global +(.*)")
_LEAVES = Pattern(r"\b(?:return +\S|yield|raise|assert|while|\w*exit)")
_COMMON = {*keyword.kwlist, *dir(builtins), "self", "cls"}


class Focus(NamedTuple):
    """A file's `text` for ty, in which every line keeps its place, and the indexes of the `affected` lines."""

    text: str
    affected: set[int]


class _Function(NamedTuple):
    """A function that is in no other. `header` and `body` are indexes of lines."""

    name: str
    owner: str
    header: range
    body: range


class _Outline:
    """A file's lines without comments and strings, and its statements. It is no parser, as ty should start at once."""

    def __init__(self, text: str) -> None:
        self.lines = re.sub(_TOKEN.pattern, _mask, text).split("\n")
        self.functions: list[_Function] = []
        self.imports: list[range] = []
        statements = [*self._list_statements(), (range(len(self.lines), len(self.lines)), 0)]
        at, owner = 0, ""
        while at < len(statements) - 1:
            (lines, indent), at = statements[at], at + 1
            header = _HEADER.match(self.lines[lines.start])
            if header and header[1] == "def":
                while statements[at][1] > indent:
                    at += 1
                body = range(lines.stop, statements[at][0].start)
                self.functions.append(_Function(header[2], owner if indent else "", lines, body))
            elif header:
                owner = header[2]
            elif self.lines[lines.start].startswith(("import ", "from ")):
                self.imports.append(lines)

    def _list_statements(self) -> Iterator[tuple[range, int]]:
        """The lines of each logical line, and its indentation."""
        start, depth = 0, 0
        for at, line in enumerate("\n".join(self.lines).encode(errors="replace").translate(_BRACKETS).split(b"\n")):
            depth += line.count(b"(") - line.count(b")")
            if depth <= 0 and b"\\" not in line:
                if code := (first := self.lines[start]).lstrip():
                    yield range(start, at + 1), len(first) - len(code)
                start, depth = at + 1, 0

    def read(self, lines: Iterable[int]) -> str:
        return "\n".join([self.lines[at] for at in lines])

    def find_affected(self, edited: set[int], changed: set[str]) -> set[int]:
        """The lines of each function or import that is edited or names what is. All other code counts as one piece."""
        pieces = [*self.imports, *(range(one.header.start, one.body.stop) for one in self.functions)]
        rest = sorted(set(range(len(self.lines))).difference(*pieces))
        return {
            at
            for piece in (*pieces, rest)
            if not edited.isdisjoint(piece) or (changed and changed & _find_words(self.read(piece)))
            for at in piece
        }

    def list_exported(self, edited: Collection[int]) -> tuple[set[str], set[str]]:
        """The names whose definitions these lines edit, and the other words that they hold outside any function."""
        names, outside = set(), set(edited)
        for name, owner, header, body in self.functions:
            if own := outside.intersection(range(header.start, body.stop)):
                outside -= own
                code = self.read(own)
                names |= _find_stored(code)
                if min(own) < body.start or re.search(r"\b(return|yield)\b", code):
                    names |= {name, owner} if name.startswith("__") else {name}
        headers = [(at, found) for at, found in enumerate(map(_HEADER.match, self.lines)) if found] if outside else []
        classes = [(at, found) for at, found in headers if found[1] == "class"]
        # A base or a field changes its class, and a decorator changes what stands below it.
        for at in outside:
            if not (found := _DEFINES.match(self.lines[at])):
                continue
            names |= {found[1] or found[2], "self" if found[1] else ""}
            if found[0].endswith("@"):
                names.update(one[2] for _, one in headers[bisect(headers, (at,)) :][:1])
            elif found[0][0].isspace():
                names.update(one[2] for _, one in classes[: bisect(classes, (at,))][-1:])
        return names - {"", None}, _find_words(self.read(outside))


def _mask(token: re.Match[str]) -> str:
    """Keeps the lines of a string, and what ty may read in it: a mode or a quoted type, and an f-string's names."""
    text = token[0]
    if text[0] == "#":
        return ""
    is_read = "{" in text or text[1:-1].isidentifier()
    words = re.sub(r"\W+", " ", text) if is_read else ""
    return f"'{words}" + "\\\n" * text.count("\n") + "'"


def _find_words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))


def _find_stored(code: str) -> set[str]:
    return _find_words(" ".join(map(" ".join, re.findall(_STORED.pattern, code))))


def focus(files: Sequence[FileChange], checked: Mapping[str, FileChange]) -> dict[str, Focus]:
    """What to check of each of the `checked` files, or nothing if no code changed.

    A function stays if it is edited, if it names what is edited, or if one that stays needs its result or attributes.
    """
    moved = (file.old_path or "" for file in files if file.old_path != file.new_path)
    changed = {path.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2] for path in moved} - {""}
    outlines = {path: _Outline(file.after or "") for path, file in checked.items()}
    edits = {}
    for path, file in checked.items():
        new = outlines[path]
        # Comments, blank lines and the wording of strings change no type.
        added = [number - 1 for number in file.added if new.lines[number - 1].strip(" \t\r\\'")]
        edits[path] = {*added, *(file.new_line_at(number) - 2 for number in file.removed)}
        names, words = new.list_exported(added)
        if file.removed:
            old = _Outline(file.before or "")
            lost, old_words = old.list_exported([number - 1 for number in file.removed])
            names, words = names | lost, words ^ old_words
            if [*filter(None, map(str.rstrip, old.lines))] == [*filter(None, map(str.rstrip, new.lines))]:
                names, edits[path] = set(), set()
        changed |= names | (words - _COMMON)
        if file.old_path != path:
            edits[path] = set(range(len(new.lines)))
    if not changed and not any(edits.values()):
        return {}
    affected = {path: outline.find_affected(edits[path], changed) for path, outline in outlines.items()}
    kept, needed = _select(outlines, affected)
    texts = {}
    for path, outline in outlines.items():
        # Python 2 is known by ty's failing to parse it.
        is_old = _PYTHON_2.search(text := checked[path].after or "")
        texts[path] = Focus(
            text if is_old else _hide(text, outline, affected[path], kept[path], needed), affected[path]
        )
    return texts


def _select(outlines: dict[str, _Outline], affected: dict[str, set[int]]) -> tuple[dict[str, set[_Function]], set[str]]:
    """The functions whose bodies stay in each file, and the words of all the code that stays, less imports."""
    suppliers: dict[str, list[tuple[str, _Function, set[str]]]] = defaultdict(list)
    pending, words = [], set()
    for path, outline in outlines.items():
        hidden = {at for lines in (*outline.imports, *(one.body for one in outline.functions)) for at in lines}
        rest = "\n".join(line for at, line in enumerate(outline.lines) if at not in hidden)
        words |= _find_words(re.sub(r"\bdef +\w+", "", rest))
        for function in outline.functions:
            entry = path, function, _find_words(body := outline.read(function.body))
            if function.header.start in affected[path]:
                pending.append(entry)
            is_inferred = "->" not in outline.read(function.header) and _LEAVES.search(body)
            for name in _find_stored(body) | ({function.name} if is_inferred else set()):
                suppliers[name].append(entry)
    kept: dict[str, set[_Function]] = {path: set() for path in outlines}
    pending += (entry for word in words for entry in suppliers.pop(word, ()))
    while pending:
        path, function, used = pending.pop()
        if function not in kept[path]:
            kept[path].add(function)
            words |= used
            pending += (entry for word in used for entry in suppliers.pop(word, ()))
    return kept, words


def _hide(text: str, outline: _Outline, edited: set[int], kept: set[_Function], needed: set[str]) -> str:
    lines = text.split("\n")

    def replace(span: range, code: str) -> None:
        lines[span.start : span.stop] = [code] + [""] * (len(span) - 1)

    for function in outline.functions:
        if function not in kept and (body := outline.read(function.body).strip("\r\n")).strip():
            first = next(line for line in body.split("\n") if line.strip())
            indent = first[: len(first) - len(first.lstrip())]
            replace(function.body, f"{indent}return {_UNKNOWN if _LEAVES.search(body) else ''}")
    for span in outline.imports:
        bound = re.findall(r"(\w+)[\w.]*\s*(?:,|\)|$)", code := outline.read(span))
        is_plain = bound and edited.isdisjoint(span) and not re.search(r"[*;]|__future__", code)
        if is_plain and needed.isdisjoint(bound):
            replace(span, " = ".join([*bound, _UNKNOWN]))
    return "\n".join(lines)
