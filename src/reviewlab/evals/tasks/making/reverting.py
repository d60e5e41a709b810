"""Real bugs: fixes from the history, undone in the commit's files however far those have moved on."""

import re
from collections.abc import Collection, Iterator, Sequence
from posixpath import basename

from reviewlab.analysis.mutation.mutations import parse_mutable
from reviewlab.core.case import Edit
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import match_lines
from reviewlab.core.text import decode, split_lines
from reviewlab.evals.mining.edits import diff_lines
from reviewlab.evals.mining.fixes import read_fixes
from reviewlab.evals.mining.log import GitLog
from reviewlab.evals.mining.messages import is_ordinary
from reviewlab.evals.mining.suspects import SuspectIndex
from reviewlab.evals.tasks.making.bugs import Bug
from reviewlab.evals.tasks.snapshots import Snapshot, read_text
from reviewlab.git.trees import CommitTree

_MAX_COMMITS = 3000  # older fixes seldom still apply
_MAX_FILES, _MAX_LINES = 3, 100
_LAYOUT = re.compile(r"\s+|[,;]\s*$")


def list_reverted(tree: CommitTree, current: Snapshot, paths: Collection[str]) -> Iterator[Bug | str]:
    """The bug of each fix to these files, newest first, or why it has none."""
    log = GitLog(tree.repository, tree.revision, _MAX_COMMITS)
    for fix in read_fixes(log, [entry for entry in log.entries if not is_ordinary(entry.message)], SuspectIndex()):
        sources = fix.stat.sources
        places = [_find_file(source.path, paths) for source in sources]
        is_small = len(sources) <= _MAX_FILES and sum(one.added + one.removed for one in sources) <= _MAX_LINES
        if is_small and all(places) and any(file.blocks for file in fix.edit):
            # With its comments, which `fix.edit` leaves out: they would explain the code that is gone.
            texts = [[_read_blob(tree, blob) for blob in source.blobs] for source in sources]
            bug = _revert(current, dict(zip(places, texts, strict=True)), fix.stat.tests)
            yield bug or "the fix can no longer be undone"


def _read_blob(tree: CommitTree, blob: str | None) -> str:
    data, size = (blob and tree.repository.read_object(blob)) or (b"", 0)
    return decode(data) if len(data) == size else ""


def _find_file(path: str, paths: Collection[str]) -> str:
    """Where the file is now. It may have moved, as into `src/`."""
    alike = [path] if path in paths else [other for other in paths if basename(other) == basename(path)]
    return alike[0] if len(alike) == 1 else ""


def _revert(current: Snapshot, files: dict[str, list[str]], tests: list[str]) -> Bug | None:
    edits: list[Edit] = []
    functions: list[str] = []
    for path, (before, after) in files.items():
        text = read_text(current, path)
        if not (text and before and after and (undone := undo(path, before, after, text))):
            return None
        try:
            broken = read_text(Bug(tuple(undone)).apply(current), path) or ""
        except ReviewlabError:  # the file's encoding cannot hold the old lines
            return None
        edits += undone
        if document := parse_mutable(path, text):
            if not parse_mutable(path, broken):
                return None
            functions += (found.name for edit in undone if (found := document.definition_at(edit.start_line)))
    return Bug(tuple(edits), tuple(dict.fromkeys(functions)), tuple(tests))


def undo(path: str, before: str, after: str, current: str) -> list[Edit] | None:
    """The edits that take the change from `before` to `after` out of `current`. None if its own lines have changed.

    Unlike `git apply`, it needs no context but for putting back removed lines, and sees past a formatter's work on
    spaces, quotes, indentation and trailing commas.
    """
    old, new, now = split_lines(before), split_lines(after), split_lines(current)
    places = dict(match_lines(_normalize(new), _normalize(now))) | {-1: -1, len(new): len(now)}
    edits = []
    for block in diff_lines(old, new):
        start, end = block.new_start - 1, block.new_end - 1
        restored = old[block.old_start - 1 : block.old_end - 1]
        code = [index for index in range(start, end) if new[index].strip()]
        if code:
            first, last = places.get(code[0]), places.get(code[-1])
            if first is None or last is None or _list_code(now[first : last + 1]) != _list_code(new[start:end]):
                return None
            anchor = code[0]
            while code[0] > start and first and not now[first - 1].strip():
                first, start = first - 1, start + 1
            while code[-1] < end - 1 and last + 1 < len(now) and not now[last + 1].strip():
                last, end = last + 1, end - 1
        elif not _list_code(restored):
            continue
        elif start - 1 in places and places.get(end) == places[start - 1] + 1 + end - start:
            first, last = places[start - 1] + 1, places[end] - 1
            anchor = next((index for index in range(start - 1, -1, -1) if index in places and new[index].strip()), -1)
        else:
            return None
        if anchor >= 0:
            restored = _shift(restored, new[anchor], now[places[anchor]])
        edits.append(Edit(path, first + 1, last + 1, "\n".join(restored) if restored else None))
    return edits


def _normalize(lines: Sequence[str]) -> list[str]:
    return [_LAYOUT.sub("", line).replace("'", '"') for line in lines]


def _list_code(lines: Sequence[str]) -> list[str]:
    return list(filter(None, _normalize(lines)))


def _shift(lines: list[str], then: str, now: str) -> list[str]:
    """Indents old lines as their neighbour has been since, and gives them its quotes if those were changed."""
    was, has = (line[: len(line) - len(line.lstrip())] for line in (then, now))
    if has.startswith(was):
        lines = [has[len(was) :] + line if line.strip() else line for line in lines]
    else:
        lines = [has + line.removeprefix(was) if line.startswith(was) else line for line in lines]
    if "'" in then and "'" not in now:
        lines = [line if '"' in line else re.sub(r"(?<!\w)'([^']*)'", r'"\1"', line) for line in lines]
    return lines
