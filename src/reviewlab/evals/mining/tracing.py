"""Traces a small fix to the commit that first wrote its bug. SZZ names a commit, and each check here may clear it."""

import re
from collections.abc import Collection
from typing import NamedTuple

from reviewlab.core.case import Label
from reviewlab.core.text import decode_line
from reviewlab.evals.mining.authorship import Authorship, only_adds
from reviewlab.evals.mining.behaviour import Behaviour, FixedFile
from reviewlab.evals.mining.blame import Blamer
from reviewlab.evals.mining.edits import CodeChange, FileEdit, count_lines, is_traceable
from reviewlab.evals.mining.labels import Overlay, label_culprit, overlay_files
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.messages import is_fix, names_a_failure
from reviewlab.evals.mining.szz import find_former_names
from reviewlab.evals.mining.tokens import CodeLines
from reviewlab.git.trees import CommitTree
from reviewlab.grading.places import DiffBlock

_MAX_LINES = 16
_MAX_BLOCKS = 3
_LATER_CHANGE = "it follows a later change to other code"
_MAX_DAYS = 180  # after this, it is as likely that the needs or the code around have changed
_NEARBY = 8  # lines around a fix, within its definition, that must still be as they were written

TOO_LARGE = "it is too large to trace"
TOO_LATE = f"its lines were written over {_MAX_DAYS} days earlier"


class Culprit(NamedTuple):
    """A bug-introducing commit, its change, and where in that the bug is."""

    commit: LogEntry
    edit: CodeChange
    labels: list[Label]


def is_small_enough(fix: CodeChange) -> bool:
    return sum(count_lines(fix)) <= _MAX_LINES


class AuthorFinder:
    """Finds the commit that SZZ names for one fix."""

    def __init__(self, blamer: Blamer, fix: LogEntry, edit: CodeChange) -> None:
        self._blamer, self._fix, self._edit = blamer, fix, edit
        self._since = fix.time - _MAX_DAYS * 24 * 3600
        self._blamed: dict[tuple[str, tuple[DiffBlock, ...]], LogEntry | None] = {}

    def is_too_late(self) -> bool:
        """Whether all that it changes is too old, whichever part mends behaviour. This needs no parsing."""
        horizon = self._blamer.find_horizon(self._since)
        found = (self._blame(file, file.blocks) for file in self._edit if not all(map(file.is_imports, file.blocks)))
        ages = [commit.age for commit in found if commit]
        return bool(ages) and min(ages) >= horizon

    def find(self, behaviour: Behaviour) -> LogEntry | str:
        """The commit, or why there is none to check."""
        blocks = [block for held in behaviour.files for block in held.blocks]
        if len(blocks) > _MAX_BLOCKS or not is_small_enough(self._edit):
            return TOO_LARGE
        if all(block.new_start == block.new_end for block in blocks) and not names_a_failure(self._fix.message):
            return "it only removes code, and names no failure"
        found = filter(None, (self._blame(held.file, held.blocks) for held in behaviour.files))
        if not (commit := min(found, key=lambda entry: entry.age, default=None)):
            return "its lines are older than the commits that were read"
        return commit if commit.time >= self._since else TOO_LATE

    def _blame(self, file: FileEdit, blocks: list[DiffBlock]) -> LogEntry | None:
        if (key := (file.path, tuple(blocks))) not in self._blamed:
            blamer, parent = self._blamer, self._fix.parents[0]
            numbers = _find_stored_lines(file, blocks, CommitTree(blamer.log.repository, parent).read(file.old_path))
            self._blamed[key] = blamer.find_newest(parent, file.old_path, numbers, self._since) if numbers else None
        return self._blamed[key]


def check_author(
    log: GitLog, commit: LogEntry, written: CodeChange, fix: LogEntry, edit: CodeChange, behaviour: Behaviour
) -> Culprit | str:
    """The commit as the culprit, if it wrote all that the fix mends; or else why it is not."""
    blocks = [(held, block) for held in behaviour.files for block in held.blocks]
    if not written or len(commit.parents) > 1:
        return "the commit that wrote its lines is too large, a merge, or the edge of a shallow clone"
    overlays = overlay_commits(log, commit, written, fix, edit)
    authorship = Authorship(written)
    if not all(
        held.file.path in overlays and authorship.has_written(overlays[held.file.path], b) for held, b in blocks
    ):
        return "no one commit wrote the code that it changes"
    is_second_try = is_fix(commit.subject, commit.message) and all(only_adds(held.file, b) for held, b in blocks)
    if is_second_try or authorship.has_inherited(behaviour.dropped_names):
        return "its bug is older than the commit that wrote its lines"
    if any(_has_changed_nearby(overlays[held.file.path], held) for held in behaviour.files):
        return _LATER_CHANGE
    for parent in commit.parents:
        if any(authorship.is_copy(log.repository, parent, overlays[held.file.path], block) for held, block in blocks):
            return "the code that it changes was copied from elsewhere"
    if _follows_a_later_change(log, commit, fix, behaviour, overlays.values()):
        return _LATER_CHANGE
    return Culprit(commit, written, label_culprit(overlays, behaviour.files))


def overlay_commits(
    log: GitLog, culprit: LogEntry, written: CodeChange, fix: LogEntry, edit: CodeChange
) -> dict[str, Overlay]:
    may_have_moved = written and {file.old_path for file in edit} - {file.path for file in written}
    return overlay_files(written, edit, find_former_names(log, culprit, fix) if may_have_moved else {})


def _find_stored_lines(file: FileEdit, blocks: list[DiffBlock], text: str | None) -> list[int]:
    """The lines that the blocks replace, or those around where they insert, in the text with all its comments."""
    found = CodeLines(file.path, file.before)
    stored = found.map_to(CodeLines(file.path, text))
    lines = []
    for block in blocks:
        near = found.list_numbers(block.old_start, block.old_end) or found.find_neighbours(block.old_start)
        lines += [line for line in near if is_traceable(found.lines[line - 1])] or near
    return [stored[line] for line in lines if line in stored]


def _has_changed_nearby(overlay: Overlay, fixed: FixedFile) -> bool:
    """Whether code close to the fix changed in between. That change may be what made the bug."""
    for block in fixed.blocks:
        start, end = block.old_start - _NEARBY, block.old_end + _NEARBY
        for lines in fixed.definitions:
            if lines.start <= block.old_end and block.old_start <= lines.stop:
                near = overlay.found.list_numbers(max(start, lines.start), min(end, lines.stop))
                if any(line not in overlay.lines for line in near):
                    return True
    return False


def _follows_a_later_change(
    log: GitLog, culprit: LogEntry, fix: LogEntry, behaviour: Behaviour, overlays: Collection[Overlay]
) -> bool:
    """Whether the fix uses a name that the project only gained later, or drops one that the rest of it has lost."""
    if culprit.id == fix.parents[0]:
        return False
    known = set[str]().union(*(overlay.written.words for overlay in overlays))
    brought, dropped = behaviour.new_names - known, behaviour.dropped_names
    if not (names := sorted(name for name in brought | dropped if re.fullmatch(r"\w+", name))):
        return False
    kinds = sorted({f"*.{overlay.fix.path.rpartition('.')[2]}" for overlay in overlays})
    then, now = (_count_names(log, commit, names, kinds) for commit in (culprit.id, fix.parents[0]))
    if any(name in now and name not in then for name in brought):
        return True
    return any(now.count(name) == 1 < then.count(name) for name in dropped)


def _count_names(log: GitLog, commit: str, names: list[str], kinds: list[str]) -> list[str]:
    """Each use of one of the names in a commit's files."""
    patterns = (part for name in names for part in ("-e", name))
    search = ("grep", "-I", "-F", "-w", "-o", "-h", "--no-textconv", "--no-line-number", "--no-column", "--no-color")
    return decode_line(log.repository.attempt(*search, *patterns, commit, "--", *kinds).stdout).split()
