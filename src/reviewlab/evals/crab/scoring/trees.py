"""The project as it was reviewed and as it was revised. The archives hold neither: only the base and the merge."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from reviewlab.core.diff.parser import parse_patch
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import apply_hunks
from reviewlab.core.paths import is_source
from reviewlab.core.text import decode_line, split_lines
from reviewlab.evals.crab.archives import State, archive_path, is_plain_path, read_members, unpack
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.patches import apply_patch, reviewed_paths
from reviewlab.sandbox.scratch import scratch_folder
from reviewlab.sandbox.untrusted import UntrustedFolder

Edits = Mapping[str, bytes | None]  # None removes a file

_Rebuilder = Callable[[DatasetEntry, UntrustedFolder, Path], Edits]
_MAX_FILE_BYTES = 64 << 20
_NO_TOP_FOLDER = "Check that the archive is this dataset's, with no folder above the project's files."


@contextmanager
def open_reviewed_tree(entry: DatasetEntry, archives: Path) -> Iterator[UntrustedFolder]:
    """Rebuilds the reviewed code: from its own archive, else by patching the base, else by unpatching the merge."""
    rebuilders: dict[State, _Rebuilder | None] = {"reviewed": None, "base": _patch_base, "merged": _unpatch_merge}
    problems = []
    for state, edits_for in rebuilders.items():
        archive = archive_path(archives, entry.metadata, state)
        if state != "base" and not archive.is_file():
            continue
        with scratch_folder() as scratch:
            try:
                unpack(archive, scratch.project.path)
                apply_edits(edits_for(entry, scratch.project, archives) if edits_for else {}, scratch.project)
            except ReviewlabError as error:
                problems.append(error)
                continue
            yield scratch.project
            return
    raise ReviewlabError(f"the reviewed code cannot be rebuilt: {problems[0].cause}", problems[0].remedy)


def read_revision(entry: DatasetEntry, reviewed: UntrustedFolder, archives: Path) -> Edits:
    """What the author did after the comment. Patches come first, since the merge holds other people's work too."""
    patches = {path: patch for path, patch in entry.whole_diffs_after.items() if is_plain_path(path)}
    edits: dict[str, bytes | None] = {path: _apply(read_file(reviewed, path), patch) for path, patch in patches.items()}
    if unsure := [path for path, data in edits.items() if not data]:
        # CRAB's patches do not say that a file was renamed, but its old name is then missing from the merge.
        seen = [] if entry.facts.reviewed_commit else list(filter(is_plain_path, reviewed_paths(entry)))
        merged = read_members(archive_path(archives, entry.metadata, "merged"), {*unsure, *seen})
        edits |= {path: merged.get(path) for path in [*unsure, *(path for path in seen if path not in merged)]}
    return {path: data for path, data in edits.items() if data != read_file(reviewed, path)}


def read_file(tree: UntrustedFolder, path: str) -> bytes | None:
    return tree.read(path, _MAX_FILE_BYTES)


def apply_edits(edits: Edits, tree: UntrustedFolder) -> None:
    for path, data in edits.items():
        if data is None:
            tree.remove(path)
        else:
            tree.write(path, data, executable=os.access(tree.path / path, os.X_OK))


def _patch_base(entry: DatasetEntry, base: UntrustedFolder, archives: Path) -> Edits:
    facts, renamed = entry.facts, entry.facts.renamed or {}
    edits: dict[str, bytes | None] = dict.fromkeys(_check_paths(renamed.values()))
    unpatched = []
    for path in _check_paths(reviewed_paths(entry)):
        before, patch = read_file(base, renamed.get(path, path)), entry.diffs_before.get(path)
        if path in (facts.deleted or ()):
            edits[path] = None
        elif patch is None:
            unpatched.append(path)
            edits[path] = before
        elif (after := _apply(before, patch)) is None:
            raise ReviewlabError(f"the patch of {path} does not fit the base", _NO_TOP_FOLDER)
        else:
            edits[path] = None if facts.deleted is None and before and not after else after
    revised = entry.whole_diffs_after
    if lost := [path for path in unpatched if path in revised and is_source(path) and path not in renamed]:
        raise ReviewlabError(f"the dataset has no patch of {lost[0]}")
    # The merge has the unrevised files that have no patch: binary, empty, moved or very large ones.
    if kept := [path for path in unpatched if path not in revised]:
        merged = read_members(archive_path(archives, entry.metadata, "merged"), kept)
        edits |= {path: merged.get(path) for path in kept}
    return edits


def _unpatch_merge(entry: DatasetEntry, merged: UntrustedFolder, _: Path) -> Edits:
    edits: dict[str, bytes | None] = {}
    for path in _check_paths(entry.whole_diffs_after):
        if (patch := entry.whole_diffs_after[path]) is not None or is_source(path):
            edits[path] = _unapply(read_file(merged, path), patch, path) or None
    # After a squash, the second diff may begin at the base. Undoing it would then go too far.
    for path in _check_paths(entry.diffs_before):
        if patch := entry.diffs_before[path]:
            _unapply(edits[path] if path in edits else read_file(merged, path), patch, path)
    return edits


def _apply(data: bytes | None, patch: str | None) -> bytes | None:
    if patch is None or (data and patch.startswith("@@ -0,0 ")):  # a new file's patch would fit on top of any
        return None
    text = apply_patch(decode_line(data or b""), patch)
    return None if text is None else text.encode(errors="replace")


def _unapply(data: bytes | None, patch: str | None, path: str) -> bytes:
    hunks = [hunk.reversed() for hunk in parse_patch(patch or "")]
    if patch is None or (lines := apply_hunks(split_lines(decode_line(data or b"")), hunks)) is None:
        raise ReviewlabError(f"the patch of {path} cannot be undone")
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")


def _check_paths(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        if not is_plain_path(path):
            raise ReviewlabError(f"{path!r:.200} is not a path inside the project")
        yield path
