"""Applies and makes git diffs in memory, so that no patch can make the host write anywhere.

A hunk fits where its lines match, whatever their encoding, ends and trailing spaces, nearest to the line that it names.
"""

import base64
import difflib
import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence

from reviewlab.core.diff.parser import parse_sections
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import FileChange
from reviewlab.core.hunks import Hunk
from reviewlab.core.text import encode_path
from reviewlab.evals.tasks.snapshots import BOM, FILE, LINK, PROGRAM, File, Snapshot, list_changed, list_folders
from reviewlab.git.trees import is_plain

MAX_BYTES = 64 << 20
_NO_NEWLINE = "\n\\ No newline at end of file\n"
_SIZES = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"  # of the lines of a binary patch
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
_MAX_NAME_BYTES = 255


class BadPatch(ReviewlabError):
    """A patch that is malformed, or does not fit the tree."""


def apply_patch(files: Snapshot, patch: str) -> dict[str, File]:
    patched = dict(files)
    try:
        for section in re.split(r"(?<=\n)(?=diff --git )", patch):
            if re.search(r"^(diff --git|@@) ", section, re.M) or "diff --git " not in patch:
                _apply_section(patched, section)
        check_paths(patched, [path for path in patched if path not in files])
    except (ReviewlabError, ValueError, zlib.error) as error:
        cause = error.cause if isinstance(error, ReviewlabError) else "it has bytes that cannot be decoded"
        raise BadPatch(f"the patch does not apply: {cause}", "Make it again from the files as they are.") from error
    return patched


def check_paths(files: Snapshot, added: Sequence[str]) -> None:
    """Refuses new paths that a folder could not hold beside the others."""
    folders = {folder for path in files for folder in list_folders(path)} if added else set()
    for path in added:
        if not is_plain(path.lower()) or max(map(len, encode_path(path).split(b"/"))) > _MAX_NAME_BYTES:
            raise ReviewlabError(f"{path!r} is not a path inside the project", "Give a relative path without '..'.")
        if path in folders or any(folder in files for folder in list_folders(path)):
            raise ReviewlabError(f"{path!r} is a folder, or lies behind a file or a link", "Choose another path.")


def make_patch(old: Snapshot, new: Snapshot) -> str:
    return "".join(_make_section(path, old.get(path), new.get(path)) for path in list_changed(old, new))


def _apply_section(files: dict[str, File], section: str) -> None:
    # The parser gives names and positions, but not line ends, which are read from the text itself.
    changes = [change for patch in parse_sections(encode_path(section)).patches for change in patch]
    bodies = iter(re.split(r"(?m)^@@ -.*\n", section)[1:])
    if section.partition("\n")[0].endswith("\r"):  # The whole patch was saved with CRLF.
        bodies = (body.replace("\r\n", "\n") for body in bodies)
    mode = re.search(rf"(?m)^new (?:file )?mode ({FILE}|{PROGRAM}|{LINK})", section)
    for change in changes:
        if change.kind == "submodule":
            continue
        if change.old_path and change.old_path not in files:
            raise ReviewlabError(f"there is no {change.old_path}")
        if change.new_path != change.old_path and change.new_path in files:
            raise ReviewlabError(f"{change.new_path} exists already")
        file = files[change.old_path] if change.old_path else File(b"")
        if change.binary and change.new_path:
            file = file._replace(data=_read_literal(section, change.new_path))
        elif change.hunks:
            file = _apply_hunks(file, change, bodies)
        if change.old_path and change.status != "copied":
            del files[change.old_path]
        if change.new_path:
            files[change.new_path] = file._replace(mode=mode[1]) if mode else file


def _apply_hunks(file: File, change: FileChange, bodies: Iterator[str]) -> File:
    text = file.text
    lines = _LINE.findall(file.data.decode(file.encoding) if text is None else text)
    bare = [_strip(line).rstrip() for line in lines]
    result: list[str] = []
    done = shift = 0
    keeps_mark = False
    for hunk in change.hunks:
        marked = _read_marked_lines(hunk, next(bodies, ""), file.encoding)
        before = [line[1:] for line in marked if line[0] != "+"]
        at = _locate(bare, [_strip(line).rstrip() for line in before], hunk.old_start - 1 + shift, done)
        if at is None:
            raise ReviewlabError(f"{change.path} lacks the lines of the hunk at line {hunk.old_start}")
        is_exact = lines[at : at + len(before)] == before
        keeps_mark |= at == 0 and not is_exact and lines[0].startswith(BOM)
        result += lines[done:at]
        done, shift = at, at - (hunk.old_start - 1)
        for line in marked:
            if line[0] != "-":
                result.append(lines[done] if line[0] == " " else line[1:] if is_exact else _conform(line[1:], lines))
            done += line[0] != "+"
    result += lines[done:]
    ending = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    joined = "".join([*(line if line.endswith("\n") else line + ending for line in result[:-1]), *result[-1:]])
    return file.with_text(BOM + joined.replace(BOM, "", 1) if keeps_mark else joined)


def _read_marked_lines(hunk: Hunk, body: str, encoding: str) -> list[str]:
    """The hunk's lines with their ends."""
    marked: list[str] = []
    for line in body.split("\n"):
        if line.startswith("\\") and marked:
            marked[-1] = marked[-1].removesuffix("\n")
        elif len(marked) == len(hunk.lines):
            break
        else:
            text = encode_path(line[1:]).decode(encoding, "surrogateescape") if _RAW_BYTE.search(line) else line[1:]
            marked.append(f"{hunk.lines[len(marked)][0]}{text}\n")
    return marked


def _locate(lines: Sequence[str], wanted: list[str], near: int, first: int) -> int | None:
    if first <= near <= len(lines) and lines[near : near + len(wanted)] == wanted:
        return near
    places = sorted(range(first, len(lines) - len(wanted) + 1), key=lambda at: abs(at - near))
    return next((at for at in places if all(lines[at + i] == line for i, line in enumerate(wanted))), None)


def _strip(line: str) -> str:
    return line.removeprefix(BOM).removesuffix("\n").removesuffix("\r")


def _conform(line: str, lines: Sequence[str]) -> str:
    """An added line, with the line end of the file that it goes into."""
    return _strip(line) + ("\r\n" if lines[0].endswith("\r\n") else "\n") if line.endswith("\n") else line


def _read_literal(section: str, path: str) -> bytes:
    if not (found := re.search(r"^GIT binary patch\nliteral \d+\n((?:.+\n)+)", section, re.M)):
        raise ReviewlabError(f"it does not hold the whole of the binary file {path}")
    packed = b"".join(base64.b85decode(line[1:])[: _SIZES.index(line[0]) + 1] for line in found[1].split())
    return zlib.decompressobj().decompress(packed, MAX_BYTES)


def _make_section(path: str, old: File | None, new: File | None) -> str:
    a, b = _quote(f"a/{path}"), _quote(f"b/{path}")
    if old and new and LINK in (old.mode, new.mode) and old.mode != new.mode:
        return _make_section(path, old, None) + _make_section(path, None, new)
    header = f"diff --git {a} {b}\n"
    if old and new:
        header += f"old mode {old.mode}\nnew mode {new.mode}\n" * (old.mode != new.mode)
    elif only := old or new:
        header += f"{'deleted' if old else 'new'} file mode {only.mode}\n"
    before, after = old or File(b""), new or File(b"")
    if before.data == after.data:
        return header
    old_text, new_text = before.text, after.text
    if old_text is None or new_text is None or new_text.encode(before.encoding, "replace") != after.data:
        return f"{header}index {_hash(old)}..{_hash(new)}\nGIT binary patch\n{_make_literal(after.data)}\n"
    tab = "\t" * (" " in path)
    labels = a + tab if old else "/dev/null", b + tab if new else "/dev/null"
    lines = difflib.unified_diff(_LINE.findall(old_text), _LINE.findall(new_text), *labels)
    return header + "".join(line if line.endswith("\n") else line + _NO_NEWLINE for line in lines)


def _make_literal(data: bytes) -> str:
    packed, width = zlib.compress(data), len(_SIZES)
    pieces = (packed[start : start + width] for start in range(0, len(packed), width))
    lines = (f"{_SIZES[len(piece) - 1]}{base64.b85encode(piece, pad=True).decode()}\n" for piece in pieces)
    return f"literal {len(data)}\n{''.join(lines)}"


def _hash(file: File | None) -> str:
    return (
        hashlib.sha1(b"blob %d\0" % len(file.data) + file.data, usedforsecurity=False).hexdigest() if file else "0" * 40
    )


def _quote(name: str) -> str:
    escaped = "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in encode_path(name))
    return name if escaped == name else f'"{escaped}"'
