"""Adds to a change the files that git does not track yet, and those that the change itself tells git to ignore."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewlab.core.file_change import LARGE_AND_DELETED, TOO_LARGE, FileChange
from reviewlab.core.hunks import make_hunks
from reviewlab.core.paths import is_source
from reviewlab.core.text import decode_path, encode_path
from reviewlab.git.files import PathFilter, hash_file, list_untracked, read_changed_files, read_files
from reviewlab.git.repository import Repository, quote_pathspec
from reviewlab.git.trees import WorkingTree

MAX_IGNORED_FOLDER_FILES = 100  # more than this is an environment or a build's output
_MIN_SIMILARITY = 0.5  # git's own threshold for a rename
_MAX_COMPARISONS = 250_000
_NESTED = "a repository of its own, not added as a submodule"
_NEWLY_IGNORED = "untracked, and ignored by a line that this change adds to .gitignore"


def read_working_tree_files(
    tree: WorkingTree, base: str, wanted: PathFilter, is_excluded: PathFilter
) -> list[FileChange]:
    def is_listed(path: str) -> bool:
        return wanted(path) or _is_ignore_file(path)

    repository = tree.repository
    tracked = read_changed_files(
        repository, [base], is_listed, lambda path: is_excluded(path) and not _is_ignore_file(path)
    )
    # Edits that were staged and then undone on disk. The next commit would still take them.
    staged = set(filter(wanted, repository.paths("diff", "--cached", "--name-only", "-z", "--no-relative")))
    if staged := staged - {path for file in tracked for path in file.paths}:
        tracked += read_changed_files(repository, ["--cached", base], staged.__contains__, is_excluded)
    untracked = _read_added(repository, list(filter(is_listed, tree.untracked)), is_excluded)
    untracked += _read_newly_ignored(repository, [*tracked, *untracked], is_excluded)
    return [file for file in _detect_renames(repository, tracked, untracked) if any(map(wanted, file.paths))]


def _is_ignore_file(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitignore"


def _read_added(repository: Repository, paths: Sequence[str], is_excluded: PathFilter) -> list[FileChange]:
    nested = [FileChange(None, path[:-1], "added", left_out=_NESTED) for path in paths if path.endswith("/")]
    listing = [list_untracked(repository, path) for path in paths if not path.endswith("/")]
    return nested + read_files(repository, listing, is_excluded)


def _read_newly_ignored(
    repository: Repository, files: Sequence[FileChange], is_excluded: PathFilter
) -> Iterator[FileChange]:
    """The files that the change's own ignore rules hide. Only source is read, since the rest may be secrets."""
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
            inside = [path]
            if path.endswith("/"):
                inside = repository.paths("ls-files", "--others", "-z", "--", quote_pathspec(path))
            sources = list(filter(is_source, inside)) if len(inside) <= MAX_IGNORED_FOLDER_FILES else []
            yield from _read_added(repository, sources, is_excluded)
            if len(sources) < len(inside):
                yield FileChange(None, path, "added", left_out=_NEWLY_IGNORED)


def _detect_renames(repository: Repository, tracked: list[FileChange], untracked: list[FileChange]) -> list[FileChange]:
    """Pairs deleted files with untracked ones, which is how git sees a file moved without `git mv`."""
    deleted = {file.path: file for file in tracked if file.status == "deleted"}
    result = [file for file in tracked if file.status != "deleted"]
    large = {file.old_blob: path for path, file in deleted.items() if file.left_out == LARGE_AND_DELETED}
    by_text = {file.before: path for path, file in deleted.items() if file.before}
    # Exact moves are paired first, at no cost, so that only the rest count towards the limit.
    sources = {file.path: deleted.pop(file.path, None) for file in untracked}
    for file in untracked:
        if not sources[file.path]:
            blob = hash_file(repository, file.path) if large and file.failure == TOO_LARGE else None
            sources[file.path] = deleted.pop(large.get(blob or "") or by_text.get(file.after or "", ""), None)
    old_lines = {path: set(file.lines("old")) - {""} for path, file in deleted.items() if file.before}
    may_compare = 0 < len(old_lines) * sum(not source for source in sources.values()) <= _MAX_COMPARISONS
    for file in untracked:
        source = sources[file.path]
        if not source and may_compare and file.after:
            lines = set(file.lines("new")) - {""}
            similarity = {
                path: len(old & lines) / (max(len(old), len(lines)) or 1)
                for path, old in old_lines.items()
                if path in deleted
            }
            best = max(similarity, key=similarity.__getitem__, default="")
            source = deleted.pop(best) if similarity.get(best, 0) >= _MIN_SIMILARITY else None
        if source and file.failure == TOO_LARGE and source.path != file.path:
            result.append(replace(file, old_path=source.path, status="renamed").as_too_large(is_same=True))
        elif not source or source.before is None or file.after is None:
            result.append(file)
        elif (hunks := make_hunks(source.lines("old"), file.lines("new"))) or source.path != file.path:
            moved = replace(file, old_path=source.path, before=source.before, hunks=hunks)
            result.append(replace(moved, status="modified" if source.path == file.path else "renamed"))
    return sorted([*result, *deleted.values()], key=lambda file: file.path)
