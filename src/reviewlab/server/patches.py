"""Uploaded files that are diffs: which ones are, and the change that they make together."""

import re
from collections.abc import Mapping, Sequence
from math import inf

from reviewlab.core.change import FileChange, Side
from reviewlab.core.diff import parse_diff
from reviewlab.core.diff.parser import Sections
from reviewlab.core.diff.series import combine
from reviewlab.core.diff.transport import unwrap
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import limit_size
from reviewlab.core.text import SNIFFED_BYTES, count, decode, split_lines
from reviewlab.git.changes import recover_texts
from reviewlab.server.errors import ApiError
from reviewlab.server.limits import MAX_DIFF_BYTES, MAX_DIFF_FILES, MEGABYTE

_NAME = re.compile(r"(?i)\.(?:diff|patch)(?:\.gz)?$")
_START = re.compile(r"diff --git |(?:From|commit) [0-9a-f]{40}|(?:diff -.*\n)?--- .*\n\+\+\+ .*\n@@ -\d")
_IN_PARTS = "Review it in parts, or with the command line."


def has_patch_name(name: str) -> bool:
    return bool(_NAME.search(name))


def is_patch(name: str, data: bytes) -> bool:
    return has_patch_name(name) or bool(_START.match(decode(data[:SNIFFED_BYTES])))


def check_diff_size(size: int) -> None:
    if size > MAX_DIFF_BYTES:
        raise ApiError(413, f"the diff is larger than the limit of {MAX_DIFF_BYTES // MEGABYTE} MB", _IN_PARTS)


def check_file_count(files: Sequence[FileChange]) -> None:
    if len(files) > MAX_DIFF_FILES:
        raise ApiError(413, f"the diff has more than {count(MAX_DIFF_FILES, 'file')}", _IN_PARTS)


def read_patches(patches: Mapping[str, bytes]) -> tuple[FileChange, ...]:
    """The net change of a series: by number where the names begin with one, and else in the order given."""
    series, size = [], 0
    for name in sorted(patches, key=lambda name: int(found[1]) if (found := _find_number(name)) else inf):
        try:
            size += len(unwrap(patches[name]))
            files = parse_diff(patches[name]) if size <= MAX_DIFF_BYTES else ()
        except ReviewlabError as error:
            raise ReviewlabError(f"{name} cannot be read as a diff: {error.cause}", error.remedy) from error
        check_diff_size(size)
        if not files:
            raise ReviewlabError(f"{name} changes nothing", "Leave it out, or make the diff again.")
        series.append(list(files))
    files = tuple(map(limit_size, combine(Sections(series))))
    check_file_count(files)
    return files


def _find_number(name: str) -> re.Match[str] | None:
    return re.match(r"(?:.*/)?(?:v\d+-)?(\d+)", name)


def add_whole_texts(files: list[FileChange], texts: Mapping[str, str], side: Side) -> dict[str, str]:
    """Completes, in place, each file of a diff whose text on one side is given. Returns the other texts."""
    others = {}
    for name, text in texts.items():
        if (index := _find_patched(files, name, side)) is None:
            others[name] = text
            continue
        if not files[index].whole:
            files[index] = recover_texts(files[index], iter([(text, side == "new")]))
        if not files[index].whole or files[index].lines(side) != split_lines(text):
            remedy = f"Send it as it is {'after' if side == 'new' else 'before'} the diff, or leave it out."
            raise ReviewlabError(f"{name} does not match the diff", remedy)
    return others


def _find_patched(files: Sequence[FileChange], name: str, side: Side) -> int | None:
    """A browser sends no folders, so the end of a path will do."""
    paths = [(file.new_path if side == "new" else file.old_path) or file.path for file in files]
    if name in paths:
        return paths.index(name)
    found = [index for index, path in enumerate(paths) if path.endswith(f"/{name}")]
    if len(found) > 1:
        cause = f"{name} could be {paths[found[0]]} or {paths[found[1]]}, and the diff changes both"
        raise ReviewlabError(cause, "Leave it out.")
    return found[0] if found else None
