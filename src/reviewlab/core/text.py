"""Bytes to text, text to lines, and text made safe to show."""

import codecs
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO

from reviewlab.core.paths import is_source
from reviewlab.core.patterns import Pattern

MAX_FILE_BYTES = 1_000_000
SNIFFED_BYTES = 8000

_ASCII = bytes(range(128)).replace(b"\\", b"\\u0041")
_HIGH_BYTES = bytes(range(128, 256))
_STRAY_AS_LATIN1 = "reviewlab.latin-1"
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
_UNPRINTABLE = Pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORD_BREAKS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def decode(data: bytes, legacy: str = "utf-8") -> str:
    """A file's text, without its byte-order mark. A byte that its encoding does not allow is read as Latin-1."""
    return data.decode(find_encoding(data, legacy), _STRAY_AS_LATIN1).removeprefix("\ufeff")


def decode_line(data: bytes) -> str:
    """Part of a file or of a program's output: `decode`, for bytes that can have no mark and no `coding:` line."""
    return data.decode("utf-8", _STRAY_AS_LATIN1)


def find_encoding(data: bytes, legacy: str = "utf-8") -> str:
    """The codec that reads `data` and writes it back unchanged, byte-order mark included.

    That is UTF-32, UTF-16 or UTF-8 if the data is in one; else what its `# coding:` line declares; else `legacy`.
    Statistical detectors are no use here: they misread short files, and fingerprints need the same text for ever.
    """
    unicode = json.detect_encoding(data)
    if unicode in ("utf-16", "utf-32"):
        return unicode + ("-le" if data[0] == 0xFF else "-be")
    if unicode.endswith(("-le", "-be")):
        # That went by a NUL in the first two bytes, which a binary file or a script may have too.
        head = data[:64].decode(unicode, "replace").removesuffix("\ufffd")
        if re.fullmatch("[\t-~\xa0-\xff]{4,}", head) and 4 * sum(letter > "~" for letter in head) <= len(head):
            return unicode
    if unicode == "utf-8-sig" or data.isascii() or data.decode(errors="replace").encode() == data:
        return "utf-8"
    import tokenize

    with suppress(SyntaxError, LookupError, ValueError):
        declared, _ = tokenize.detect_encoding(BytesIO(data[:SNIFFED_BYTES].translate(None, _HIGH_BYTES)).readline)
        # One that changes ASCII could hide code from review, in a file whose reader ignores the line.
        if declared != "utf-8" and _ASCII.decode(declared) == _ASCII.decode() and data.decode(declared):
            return declared
    return legacy


def _read_stray_bytes(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    is_wide = error.encoding.startswith(("utf-16", "utf-32"))
    return "\ufffd" if is_wide else error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error(_STRAY_AS_LATIN1, _read_stray_bytes)


def is_binary(data: bytes, path: str = "") -> bool:
    """Whether data is binary. Git's test, a NUL near the start, would hide UTF-16 and a script with one stray NUL."""
    head = data[:SNIFFED_BYTES]
    if b"\0" not in head or find_encoding(head).endswith(("-le", "-be")):
        return False
    odd = len(head) - len(head.translate(None, _CONTROL_BYTES)) + head.decode(errors="replace").count("\ufffd")
    return odd > len(head) / (10 if is_source(path) or head.startswith(b"#!") else 40)


def decode_path(data: bytes) -> str:
    """A path that encodes back to the same bytes, whatever they are."""
    return data.decode(errors="surrogateescape")


def encode_path(path: str) -> bytes:
    return path.encode(errors="surrogateescape")


def split_lines(text: str) -> list[str]:
    """Lines as git counts them, without their ends. `str.splitlines` would also break at form feeds and U+2028."""
    lines = text.replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def printable(text: str) -> str:
    """`text` with control, direction-changing and undecodable characters spelled out. Tabs and newlines stay."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """`printable`, for a path or title that must not begin a line of its own."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def split_words(identifier: str) -> list[str]:
    """`parseHTTPHeader_v2` gives parse, http, header, v, 2."""
    return [word.lower() for word in _WORD.findall(identifier)]


def find_words(text: str) -> set[str]:
    """The identifiers in a text, and its numbers. Any character outside ASCII counts as a letter."""
    return set(b" ".join(set(list_encoded_words(text))).decode().split())


def list_encoded_words(text: str) -> list[bytes]:
    """`find_words` in UTF-8 and with repeats, which takes half the time."""
    return text.encode(errors="replace").translate(_WORD_BREAKS).split()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def abridge(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def is_one_slip_from(typed: str, name: str) -> bool:
    """Whether one letter is wrong, missing or extra, or two are swapped."""
    start = next((at for at, (a, b) in enumerate(zip(typed, name, strict=False)) if a != b), min(len(typed), len(name)))
    wrong, right = typed[start:], name[start:]
    while wrong and wrong[-1] == right[-1:]:
        wrong, right = wrong[:-1], right[:-1]
    is_swap = len(wrong) == 2 and wrong == right[::-1]
    return is_swap or max(len(wrong), len(right)) == 1
