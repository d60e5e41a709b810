"""Adds to a change the files that git does not track yet, and those that the change itself tells git to ignore."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from reviewlab.core.change import FileChange
from reviewlab.core.hunks import make_hunks
from reviewlab.core.paths import is_source
from reviewlab.core.text import decode_path, encode_path
from reviewlab.git.files import changed_files, entry_on_disk, read_file
from reviewlab.git.repository import Repository, literally
from reviewlab.git.trees import WorkingTree

MAX_IGNORED_FOLDER_FILES = 100  # more than this is an environment or a build's output
_MIN_LIKENESS = 0.5  # git's own bar for a rename
_MAX_COMPARISONS = 250_000
_NEWLY_IGNORED = "untracked, and ignored by a line that this change adds to .gitignore"


def working_tree_files(tree: WorkingTree, base: str, wanted: Callable[[str], bool]) -> list[FileChange]:
    def is_read(path: str) -> bool:
        return wanted(path) or _is_ignore_file(path)

    tracked = list(changed_files(tree.repository, [base], is_read))
    tracked += _only_staged(tree.repository, base, {path for file in tracked for path in file.paths}, wanted)
    untracked = [_added(tree.repository, path) for path in tree.untracked if is_read(path)]
    hidden = _newly_ignored(tree.repository, [*tracked, *untracked])
    return [file for file in _with_moves(tracked, [*untracked, *hidden]) if any(map(wanted, file.paths))]


def _only_staged(repository: Repository, base: str, seen: set[str], wanted: Callable[[str], bool]) -> list[FileChange]:
    """Edits that were staged and then undone on disk. The next commit would still take them."""
    staged = set(repository.paths("diff", "--cached", "--name-only", "-z", "--no-relative")) - seen
    return list(changed_files(repository, ["--cached", base], lambda x: x in staged and wanted(x))) if staged else []


def _is_ignore_file(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitignore"


def _added(repository: Repository, path: str) -> FileChange:
    if path.endswith("/"):
        return FileChange(None, path[:-1], "added", left_out="a repository of its own, not added as a submodule")
    return read_file(repository, None, entry_on_disk(repository, path), "added")


def _newly_ignored(repository: Repository, files: Sequence[FileChange]) -> Iterator[FileChange]:
    """Source is read. Anything else may be the very secret that the user means to keep out, so it is only listed."""
    new_rules = {
        (file.path, str(line))
        for file in files
        if _is_ignore_file(file.path)
        for line, rule in file.added.items()
        if rule not in file.removed.values()
    }
    if not new_rules:
        return
    ignored = repository.paths("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
    names = b"".join(encode_path(f"./{path}\0") for path in ignored)
    fields = decode_path(repository.attempt("check-ignore", "-v", "-z", "--stdin", stdin=names).stdout).split("\0")
    for source, line, name in zip(fields[::4], fields[1::4], fields[3::4], strict=False):
        if (source, line) in new_rules:
            path = name.removeprefix("./")
            inside = (
                repository.paths("ls-files", "--others", "-z", "--", literally(path)) if path[-1] == "/" else [path]
            )
            sources = list(filter(is_source, inside)) if len(inside) <= MAX_IGNORED_FOLDER_FILES else []
            yield from (_added(repository, each) for each in sources)
            if len(sources) < len(inside):
                yield FileChange(None, path, "added", left_out=_NEWLY_IGNORED)


def _with_moves(tracked: list[FileChange], untracked: list[FileChange]) -> list[FileChange]:
    """Git sees a file moved without `git mv` as one deleted and one unknown."""
    deleted = {file.path: file for file in tracked if file.status == "deleted"}
    old_lines = {path: set(file.lines("old")) - {""} for path, file in deleted.items() if file.before}
    may_compare = 0 < len(old_lines) * len(untracked) <= _MAX_COMPARISONS
    result = [file for file in tracked if file.status != "deleted"]
    for file in untracked:
        source = deleted.pop(file.path, None)
        if not source and may_compare and file.after:
            lines = set(file.lines("new")) - {""}
            likeness = {
                x: len(old & lines) / (max(len(old), len(lines)) or 1) for x, old in old_lines.items() if x in deleted
            }
            best = max(likeness, key=likeness.__getitem__, default="")
            source = deleted.pop(best) if likeness.get(best, 0) >= _MIN_LIKENESS else None
        if not source or source.before is None or file.after is None:
            result.append(file)
        elif (hunks := make_hunks(source.lines("old"), file.lines("new"))) or source.path != file.path:
            moved = replace(file, old_path=source.path, before=source.before, hunks=hunks)
            result.append(replace(moved, status="modified" if source.path == file.path else "renamed"))
    return sorted([*result, *deleted.values()], key=lambda file: file.path)
