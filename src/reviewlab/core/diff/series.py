"""Folds several patches to one file into their net change, knowing only the lines that the hunks show."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from reviewlab.core.diff.parser import Sections
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import FileChange, Status
from reviewlab.core.hunks import Hunk, hunk_of, make_hunks

_UNKNOWN = "\n"  # begins the stand-in for a line that no hunk shows; no real line holds one


def combine(sections: Sections) -> tuple[FileChange, ...]:
    patches = sections.patches[::-1] if sections.newest_first else sections.patches
    try:
        return _fold_patches(patches)
    except ReviewlabError:
        if not sections.newest_first:
            raise
        return _fold_patches(sections.patches)  # `git log --reverse`


def _fold_patches(patches: Iterable[list[FileChange]]) -> tuple[FileChange, ...]:
    chains: list[list[FileChange]] = []
    latest: dict[str, list[FileChange]] = {}
    for patch in patches:
        earlier = dict(latest)
        for file in patch:
            # Within one patch all renames happen at once, so two files can swap names.
            known = earlier if file.status == "renamed" else {} if file.status == "copied" else latest
            source = file.old_path or file.path
            chain = known.get(source)
            if chain is None:
                chains.append(chain := [])
            elif latest.get(source) is chain:
                del latest[source]
            chain.append(file)
            latest[file.path] = chain
    return tuple(net for chain in chains if (net := chain[0] if len(chain) == 1 else _fold(chain)))


def _fold(chain: list[FileChange]) -> FileChange | None:
    first, last = chain[0], chain[-1]
    if first.old_path is None and last.new_path is None:
        return None
    if first.old_path is None or last.new_path is None:
        status: Status = "added" if first.old_path is None else "deleted"
    elif first.kind != last.kind and first.status == "deleted":
        status = "type_changed"
    else:
        status = "copied" if first.status == "copied" else "modified" if first.old_path == last.new_path else "renamed"
    net = FileChange(first.old_path, last.new_path, status, kind=last.kind, old_blob=first.old_blob)
    failure = next((file.failure for file in chain if file.failure), "")
    if failure or any(file.binary for file in chain):
        return replace(net, binary=not failure, failure=failure)
    old, new = _replay(chain)
    if net.status == "type_changed":
        hunks: tuple[Hunk, ...] = (Hunk(1, 1, (*("-" + line for line in old), *("+" + line for line in new))),)
    else:
        hunks = tuple(part for hunk in make_hunks(old, new) for part in _split_at_unknown(hunk))
    if not hunks and net.status == "modified" and any(file.hunks for file in chain):
        return None
    if any(file.status in ("added", "deleted") for file in chain) and not any(_UNKNOWN in line for line in old + new):
        before, after = ("".join(f"{line}\n" for line in lines) for lines in (old, new))
        net = replace(net, before=before if net.old_path else None, after=after if net.new_path else None)
    return replace(net, hunks=hunks)


def _replay(chain: list[FileChange]) -> tuple[list[str], list[str]]:
    """The start of the file before and after all the patches. An int is a line of the old file, by index."""
    old: list[str] = []
    current: list[int | str] = []
    for step, file in enumerate(chain):
        mismatch = ReviewlabError(
            f"the diff changes {file.path} more than once, and the patches do not follow from one another",
            "Give the series in order, or one diff of the whole range.",
        )
        if step and (file.old_path is None) != (chain[step - 1].new_path is None):
            raise mismatch
        for hunk in reversed(file.hunks):
            start, expected = hunk.old_start - 1, hunk.old_lines()
            while len(current) < start + len(expected):
                current.append(len(old))
                old.append(f"{_UNKNOWN}{len(old)}")
            for line, text in zip(current[start : start + len(expected)], expected, strict=True):
                if isinstance(line, int) and old[line].startswith(_UNKNOWN):
                    old[line] = text
                elif (old[line] if isinstance(line, int) else line) != text:
                    raise mismatch
            current[start : start + len(expected)] = hunk.new_lines()
    return old, [old[line] if isinstance(line, int) else line for line in current]


def _split_at_unknown(hunk: Hunk) -> Iterable[Hunk]:
    for unknown, group in groupby(hunk.rows(), key=lambda row: row.text.startswith(_UNKNOWN)):
        rows = list(group)
        if not unknown and any(row.mark != " " for row in rows):
            yield hunk_of(rows)
