"""The SZZ algorithm: from a fix back to the bug-introducing commit, the culprit, and to the faulty lines in it."""

from collections.abc import Iterator, Mapping, Sequence

from reviewlab.core.text import decode_path
from reviewlab.evals.mining.edits import CodeChange, FileEdit, diff_lines, is_traceable
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.messages import find_blamed_ids, find_reverted_subject
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import quote_pathspec
from reviewlab.git.trees import CommitTree
from reviewlab.grading.places import DiffBlock

Places = list[tuple[str, DiffBlock]]


def find_named_culprits(log: GitLog, entries: Sequence[LogEntry]) -> dict[str, list[LogEntry]]:
    """The commits that each of `entries` reverts or blames, by its id. A commit that was put back is cleared."""
    by_subject: dict[str, list[LogEntry]] = {}
    for entry in log.entries:
        by_subject.setdefault(entry.subject, []).append(entry)
    stated = {}
    for entry in entries:
        named = [found for start in find_blamed_ids(entry.message) if (found := log.find(start))]
        if not named and (subject := find_reverted_subject(entry.subject)):
            named = [older for older in by_subject.get(subject, ()) if older.age > entry.age][:1]
        if named:
            stated[entry.id] = named
    undone = {culprit.id for named in stated.values() for culprit in named if find_reverted_subject(culprit.subject)}
    return {
        commit: [] if commit in undone else [culprit for culprit in named if culprit.id not in undone]
        for commit, named in stated.items()
    }


def blame_fix(log: GitLog, fix: LogEntry, edit: CodeChange) -> list[LogEntry]:
    """SZZ's candidates, newest first: commits that last wrote a line the fix changes, or removed one it restores."""
    repository, parent = log.repository, fix.parents[0]
    history, old, new = GitHistory(repository, parent), CommitTree(repository, parent), CommitTree(repository, fix.id)
    ids = set()
    for file in edit:
        # Blame counts the lines as they are stored, with all their comments.
        stored = FileEdit.between(file.path, file.old_path, old.read(file.old_path), new.read(file.path))
        if lines := list(stored.find_faulty_lines()):
            ids |= {commit.id for commit in history.blame(file.old_path, lines).values()}
        fresh = [line.strip() for block in file.blocks for line in file.added(block) if is_traceable(line)]
        if restored := max((line for line in fresh if line not in (file.before or "")), key=len, default=""):
            search = ("log", "-1", "--format=%H", "--no-textconv", f"-S{restored}", parent)
            ids.add(repository.line(*search, "--", quote_pathspec(file.old_path)) or "")
    return sorted(filter(None, map(log.find, filter(None, ids))), key=lambda entry: entry.age)


def list_places(edit: CodeChange) -> Places:
    """Every changed block, leaving out imports unless there is nothing else."""
    places = [(file.path, block) for file in edit for block in file.blocks if not file.is_imports(block)]
    return places or [(file.path, block) for file in edit for block in file.blocks]


def find_former_names(log: GitLog, culprit: LogEntry, fix: LogEntry) -> dict[str, str]:
    """What the files that were moved between the two commits were called at the first."""
    moves = ("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", culprit.id, fix.parents[0])
    fields = decode_path(log.repository.run(*moves)).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def find_fixed_places(culprit: CodeChange, fix: CodeChange, former: Mapping[str, str]) -> Places:
    """The parts of the culprit's own change that the fix went on to change."""
    fixed = {former.get(file.old_path, file.old_path): file for file in fix}
    shared = (file for file in culprit if file.path in fixed)
    return [(file.path, block) for file in shared for block in _find_fixed_blocks(file, fixed[file.path])]


def _find_fixed_blocks(culprit: FileEdit, fix: FileEdit) -> Iterator[DiffBlock]:
    since = diff_lines(culprit.new, fix.old)
    for fixed_block in (block for block in fix.blocks if not fix.is_imports(block)):
        lines = range(fixed_block.old_start, fixed_block.old_end) or (fixed_block.old_start - 1, fixed_block.old_start)
        if not (then := [number for line in lines if (number := _map_line_back(line, since)) is not None]):
            continue
        for block in culprit.blocks:
            if own := [number for number in then if block.new_start <= number < block.new_end]:
                yield block._replace(new_start=own[0], new_end=own[-1] + 1)
            elif block.new_start == block.new_end and then[0] <= block.new_start <= then[-1] + 1:
                yield block


def _map_line_back(line: int, since: Sequence[DiffBlock]) -> int | None:
    """Where a line stood before these changes, if it was there."""
    shift = 0
    for block in since:
        if line < block.new_start:
            break
        if line < block.new_end:
            return None
        shift = block.old_end - block.new_end
    return line + shift
