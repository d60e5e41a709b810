"""The SZZ algorithm: from a fix back to the bug-introducing commit, the culprit."""

from collections.abc import Sequence

from reviewlab.core.text import decode_path
from reviewlab.evals.mining.edits import CodeChange, FileEdit, is_traceable
from reviewlab.evals.mining.log import GitLog, LogEntry
from reviewlab.evals.mining.messages import find_blamed_ids, find_reverted_subject
from reviewlab.evals.mining.paths import CODE_PATHSPECS
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import quote_pathspec
from reviewlab.git.trees import CommitTree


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


def find_former_names(log: GitLog, culprit: LogEntry, fix: LogEntry) -> dict[str, str]:
    """What the files that were moved between the two commits were called at the first."""
    moves = ("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", culprit.id, fix.parents[0])
    fields = decode_path(log.repository.attempt(*moves, "--", *CODE_PATHSPECS).stdout).split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=True))
