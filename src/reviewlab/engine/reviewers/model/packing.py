"""Divides a change into groups of related files, each small enough for one prompt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

from reviewlab.core.hunks import Row
from reviewlab.core.paths import is_prose, is_source, is_test
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.prompts import quote_name
from reviewlab.llm.tokens import estimate_tokens

_HEADER_TOKENS = 30
_GUTTER_TOKENS = 20
_MOST_TOKENS_PER_CHARACTER = 3
_FEWEST_ROWS_TO_HALVE = 20
_TEST_AFFIX = re.compile(r"^test_|(_tests?|Tests?)$")


@dataclass(frozen=True)
class FilePart:
    """A file's diff, or a stretch of one that is too long for a prompt."""

    listing: Listing
    rows: Sequence[Row]

    @property
    def path(self) -> str:
        return self.listing.path

    @property
    def text(self) -> str:
        return "".join(self.listing.number_rows(self.rows))

    @cached_property
    def tokens(self) -> int:
        return _HEADER_TOKENS + estimate_tokens(quote_name(f"{self.path} {self.listing.file.old_path}") + self.text)


def pack(listings: Iterable[Listing], capacity: int) -> list[list[FilePart]]:
    """Groups the rows into prompts: source first, each test beside the code that it tests, and prose last."""
    by_path = {listing.path: listing for listing in listings}
    product_files = {_strip_test_affix(path): path for path in sorted(by_path) if _is_product_code(path)}
    anchors = {path: product_files.get(_strip_test_affix(path), path) if is_test(path) else path for path in by_path}
    paths = sorted(by_path, key=lambda path: (_rank(anchors[path]), anchors[path].rpartition("/"), is_test(path), path))
    parts = [part for path in paths for part in _split(FilePart(by_path[path], by_path[path].rows), capacity)]
    return _group_parts(parts, [anchors[part.path] for part in parts], capacity)


def repack(parts: Sequence[FilePart], capacity: int) -> list[list[FilePart]]:
    """Divides one group for a smaller context."""
    pieces = [piece for part in parts for piece in _split(part, capacity)]
    return _group_parts(pieces, [piece.path for piece in pieces], capacity)


def halve(parts: Sequence[FilePart]) -> list[list[FilePart]]:
    """Splits a group in two, or returns nothing if it is already small."""
    if len(parts) > 1:
        return [list(parts[: len(parts) // 2]), list(parts[len(parts) // 2 :])]
    listing, rows = parts[0].listing, parts[0].rows
    if len(rows) < _FEWEST_ROWS_TO_HALVE:
        return []
    return [[FilePart(listing, rows[: len(rows) // 2])], [FilePart(listing, rows[len(rows) // 2 :])]]


def _group_parts(parts: list[FilePart], anchors: Sequence[str], capacity: int) -> list[list[FilePart]]:
    """Cuts at the weakest boundary until each group fits.

    Boundaries depend on names alone. Filling each group in turn would let one file's growth shift all later groups, and
    so miss the cache.
    """
    boundaries = {at: _rank_boundary(anchors[at - 1], anchors[at], at) for at in range(1, len(parts))}
    groups, pending = [], [(0, len(parts))] if parts else []
    while pending:
        start, end = pending.pop()
        if end - start == 1 or sum(part.tokens for part in parts[start:end]) <= capacity:
            groups.append(parts[start:end])
        else:
            cut = max(range(start + 1, end), key=boundaries.__getitem__)
            pending += [(cut, end), (start, cut)]
    return groups


def _rank_boundary(before: str, after: str, position: int) -> tuple[bool, bool, bool, int]:
    if before == after:
        return False, False, False, position
    other_folder = before.rpartition("/")[0] != after.rpartition("/")[0]
    return is_prose(before) != is_prose(after), other_folder, True, crc32(after.encode(errors="replace"))


def _split(whole: FilePart, capacity: int) -> Iterator[FilePart]:
    if whole.tokens <= capacity:
        yield whole
        return
    listing = whole.listing
    room = max(capacity - FilePart(listing, []).tokens - _GUTTER_TOKENS, 2 * _GUTTER_TOKENS)
    rows = [piece for row in whole.rows for piece in _split_row(row, room // 2)]
    start = used = 0
    for at, text in enumerate(listing.number_rows(rows)):
        if used + (tokens := estimate_tokens(text)) > room and at > start:
            yield FilePart(listing, rows[start:at])
            start, used = at, 0
        used += tokens
    yield FilePart(listing, rows[start:])


def _split_row(row: Row, tokens: int) -> list[Row]:
    """Splits a line that is too long into several rows with the same number."""
    length = tokens // _MOST_TOKENS_PER_CHARACTER
    if len(row.text) <= length or estimate_tokens(row.text) <= tokens:
        return [row]
    return [row._replace(text=row.text[at : at + length]) for at in range(0, len(row.text), length)]


def _rank(path: str) -> int:
    return 0 if _is_product_code(path) else 1 if is_source(path) else 3 if is_prose(path) else 2


def _is_product_code(path: str) -> bool:
    return is_source(path) and not is_test(path)


def _strip_test_affix(path: str) -> str:
    return _TEST_AFFIX.sub("", path.rpartition("/")[2].partition(".")[0])
