"""Formats fixes as a patch: byte for byte for `git apply`, or masked for display."""

import re
import zlib
from base64 import b85encode
from collections.abc import Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase

from reviewlab.core.hunks import make_hunks
from reviewlab.core.secrets.files import mask_file
from reviewlab.core.text import decode, encode_path, printable
from reviewlab.engine.fix.edits import FixedFile
from reviewlab.engine.fix.file_bytes import LINE
from reviewlab.git.repository import Repository

_NEEDS_QUOTES = re.compile(r'[^!-~]|["\\]|#(?=#)')
_LENGTHS = ascii_uppercase + ascii_lowercase


def format_exact_patch(files: Sequence[FixedFile]) -> bytes:
    # Latin-1 carries any bytes through the diff unchanged.
    sides = ((file.path, file.source.data.decode("latin-1"), file.data.decode("latin-1")) for file in files)
    return "".join(line for sides_of_file in sides for line in _format_file(*sides_of_file)).encode("latin-1")


def format_binary_patch(files: Sequence[FixedFile], repository: Repository) -> str:
    """Formats an exact patch in git's binary form, which shows none of the files' text."""
    lines = []
    for file in files:
        ids = (repository.run("hash-object", "--stdin", stdin=data) for data in (file.source.data, file.data))
        lines.append(f"diff --git {_quote_path(f'a/{file.path}')} {_quote_path(f'b/{file.path}')}")
        lines += [
            f"index {b'..'.join(map(bytes.strip, ids)).decode()}",
            "GIT binary patch",
            f"literal {len(file.data)}",
        ]
        packed = zlib.compress(file.data)
        for start in range(0, len(packed), len(_LENGTHS)):
            piece = packed[start : start + len(_LENGTHS)]
            lines.append(_LENGTHS[len(piece) - 1] + b85encode(piece, pad=True).decode())
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def format_masked_patch(files: Sequence[FixedFile]) -> str:
    return "".join(format_masked_file(file.path, decode(file.source.data), decode(file.data)) for file in files)


def format_masked_file(path: str, before: str | None, after: str | None) -> str:
    """Formats one file's masked diff. None stands for a side with no file."""
    sides = (text and printable(mask_file(path, text).replace("\r\n", "\n")) for text in (before, after))
    return "".join(_format_file(path, *sides))


def _format_file(path: str, before: str | None, after: str | None) -> Iterator[str]:
    old, new = _quote_path(f"a/{path}"), _quote_path(f"b/{path}")
    yield f"diff --git {old} {new}\n"
    if before is None or after is None:
        yield f"{'new' if before is None else 'deleted'} file mode 100644\n"
    yield f"--- {'/dev/null' if before is None else old}\n+++ {'/dev/null' if after is None else new}\n"
    for hunk in make_hunks(LINE.findall(before or ""), LINE.findall(after or "")):
        removed, added = len(hunk.old_lines()), len(hunk.new_lines())
        # An empty range names the line before it.
        yield f"@@ -{hunk.old_start - (not removed)},{removed} +{hunk.new_start - (not added)},{added} @@\n"
        yield from (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in hunk.lines)


def _quote_path(name: str) -> str:
    escaped = _NEEDS_QUOTES.sub(lambda found: "".join(f"\\{byte:03o}" for byte in encode_path(found[0])), name)
    return name if escaped == name else '"' + escaped.replace("\\040", " ") + '"'
