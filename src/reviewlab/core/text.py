"""Bytes to text, text to lines, and text made safe to show."""

import codecs
import re
from collections.abc import Sequence

from reviewlab.core.paths import is_source


def some(names: Sequence[str], most: int = 3) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


MAX_FILE_BYTES = 1_000_000
SNIFFED_BYTES = 8000

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ASCII = bytes(range(128)).replace(b"\\", b"\\u0041")
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
_STRAY_BYTES_AS_LATIN1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORD_BREAKS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def wide_encoding(data: bytes) -> str | None:
    """The UTF-16 or UTF-32 codec that `data` is in, going by its mark or by ASCII's alternating zeros."""
    for mark, encoding in _WIDE_MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:64]
    if len(head) >= 8:
        for zeros, letters, encoding in ((head[1::2], head[::2], "utf-16-le"), (head[::2], head[1::2], "utf-16-be")):
            accented = sum(byte >= 0xA0 for byte in letters)
            if not any(zeros) and all(9 <= x < 127 or x >= 0xA0 for x in letters) and 4 * accented <= len(letters):
                return encoding
    return None


def is_binary(data: bytes, path: str = "") -> bool:
    """Git's test is a NUL near the start. UTF-16 has those, and a stray one must not hide a script from review."""
    head = data[:SNIFFED_BYTES]
    if b"\0" not in head or wide_encoding(data):
        return False
    odd = len(head) - len(head.translate(None, _CONTROL_BYTES)) + head.decode(errors="replace").count("\ufffd")
    return odd > len(head) / (10 if is_source(path) or head.startswith(b"#!") else 40)


def decode(data: bytes) -> str:
    """A file's text, without its byte-order mark. Bytes in no declared encoding and not UTF-8 are read as Latin-1."""
    if encoding := wide_encoding(data) or find_declared_encoding(data):
        return data.decode(encoding, errors="replace")
    return decode_line(data.removeprefix(codecs.BOM_UTF8))


def find_declared_encoding(data: bytes) -> str | None:
    """The encoding that a `# coding:` line names, for data that is in it and is not UTF-8."""
    if b"coding" not in data[:SNIFFED_BYTES] or data.decode(errors="replace").encode() == data:
        return None
    import tokenize

    lines = (line.decode("ascii", errors="ignore").encode() for line in data.split(b"\n", 2))
    try:
        encoding, _ = tokenize.detect_encoding(lines.__next__)
        # One that changes ASCII could hide code from review, in a file whose reader ignores the line.
        return encoding if _ASCII.decode(encoding) == _ASCII.decode() and data.decode(encoding) else None
    except (SyntaxError, LookupError, ValueError):
        return None


def decode_line(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="surrogateescape").translate(_STRAY_BYTES_AS_LATIN1)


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
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """`printable`, for a path or title that must not begin a line of its own."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def split_words(identifier: str) -> list[str]:
    """`parseHTTPHeader_v2` gives parse, http, header, v, 2."""
    return [word.lower() for word in _WORD.findall(identifier)]


def find_words(text: str) -> set[str]:
    """The identifiers in a text, and its numbers. Any character outside ASCII counts as a letter."""
    return set(b" ".join(set(text.encode(errors="replace").translate(_WORD_BREAKS).split())).decode().split())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
