"""The changes that a repository can give: unmerged work, what is staged, one commit, or a supplied diff."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import FileChange
from reviewlab.core.hunks import apply_hunks, make_hunks
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.text import MAX_FILE_BYTES, decode, decode_line, split_lines
from reviewlab.git import bases
from reviewlab.git.files import PathFilter, exclude_nothing, read_changed_files
from reviewlab.git.history import GitHistory
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, IndexTree, WorkingTree
from reviewlab.git.untracked import read_working_tree_files

# The settings come from the project, so it is opened before any changed file is read.
Exclusions = Callable[[Project], PathFilter]


def no_exclusions(_project: Project) -> PathFilter:
    return exclude_nothing


def read_unmerged_work(
    repository: Repository, branch: str | None, wanted: PathFilter, exclusions: Exclusions = no_exclusions
) -> tuple[Change, Project]:
    working = _open_working_tree(repository)
    base = bases.find_merge_base(repository, branch)
    committed = CommitTree(repository, bases.at_head(repository).revision)
    project = _open_project(repository, base, working, committed, working)
    files = read_working_tree_files(working, base.revision, wanted, exclusions(project))
    if base.is_guess and not files:
        cause = f"cannot tell which branch is the default one: nothing differs from {base.description}"
        raise ReviewlabError(cause, "Fetch the branch that this one came from, or name it with --base REF.")
    return Change(tuple(files), origin=f"the working tree against {base.description}"), project


def read_staged_work(repository: Repository, wanted: PathFilter, exclusions: Exclusions) -> tuple[Change, Project]:
    working, base = _open_working_tree(repository), bases.at_head(repository)
    project = _open_project(repository, base, IndexTree(repository), CommitTree(repository, base.revision), working)
    is_excluded, origin = exclusions(project), f"staged changes against {base.description}"
    files = read_changed_files(repository, ["--cached", base.revision], wanted, is_excluded)
    for parent in bases.list_merge_heads(repository):
        theirs = read_changed_files(repository, ["--cached", parent], wanted, is_excluded)
        files = list(_drop_merged_edits(files, theirs))
        # The old side is no longer a commit's, so its lines cannot be traced.
        project, origin = replace(project, history=None), f"{origin} and {parent[:8]}, which is being merged"
    return Change(tuple(files), origin=origin), project


def read_all_files(repository: Repository, wanted: PathFilter, exclusions: Exclusions) -> tuple[Change, Project]:
    """Every file of HEAD as if it were new, under HEAD's own policy."""
    head = bases.at_head(repository)
    tree = CommitTree(repository, head.revision)
    project = Project(tree, tree, tree, _open_working_tree(repository), tree)
    files = read_changed_files(repository, [repository.empty_tree, head.revision], wanted, exclusions(project))
    return Change(tuple(files), origin=f"every file of {head.description}"), project


def one_commit(
    repository: Repository, revision: str, wanted: PathFilter, exclusions: Exclusions = no_exclusions, since: str = ""
) -> tuple[Change, Project]:
    """A commit against its parent, or against where it left the revision `since`."""
    commit = bases.resolve(repository, revision)
    base = bases.find_merge_base(repository, since, commit) if since else bases.find_parent(repository, commit)
    head = CommitTree(repository, commit)
    project = _open_project(repository, base, head, head, None if repository.bare else WorkingTree(repository))
    content, _ = repository.read_object(commit, b"commit") or (b"", 0)
    title, _, description = decode(content).partition("\n\n")[2].partition("\n")
    files = tuple(read_changed_files(repository, [base.revision, commit], wanted, exclusions(project)))
    return Change(files, title, description.strip(), f"commit {commit[:8]} against {base.description}"), project


def expand_diff(repository: Repository, change: Change, is_excluded: PathFilter) -> tuple[Change, Project]:
    """A supplied diff, with whole texts for each file, unless excluded, to which it applies or has been applied."""
    base = bases.at_head(repository)
    at_head = CommitTree(repository, base.revision)
    working = None if repository.bare else WorkingTree(repository)
    trees: list[Tree] = [working, IndexTree(repository), at_head] if working else [at_head]
    files = tuple(
        file
        if file.whole or all(map(is_excluded, file.paths))
        else recover_texts(file, _list_versions(repository, trees, file))
        for file in change.files
    )
    known = [file for file in files if file.whole]
    before = {file.path: None for file in known if file.status != "modified"}
    after = {path: None for file in known for path in file.paths} | {file.path: file.after for file in known}
    old = TextTree(before | {file.old_path: file.before for file in known if file.old_path}, at_head)
    new = TextTree(after, trees[0])
    starts_at_head = base.is_commit and all(
        at_head.read(file.old_path) == file.before for file in known if file.old_path
    )
    history = GitHistory(repository, base.revision) if starts_at_head else None
    return replace(change, files=files), Project(old, new, new, working, at_head, history)


def _open_working_tree(repository: Repository) -> WorkingTree:
    if repository.bare:
        raise ReviewlabError("a bare repository has no working tree", "Review one of its commits with --commit REV.")
    return WorkingTree(repository)


def _open_project(
    repository: Repository, base: bases.Base, head: Tree, committed: Tree, working: Tree | None
) -> Project:
    history = GitHistory(repository, base.revision) if base.is_commit else None
    latest = CommitTree(repository, "HEAD")
    return Project(CommitTree(repository, base.revision), head, committed, working, latest, history)


def _list_versions(repository: Repository, trees: list[Tree], file: FileChange) -> Iterator[tuple[str | None, bool]]:
    """Texts that may be one side of the file, likeliest first, each with whether that side is the new one."""
    if file.old_blob and (blob := repository.read_object(file.old_blob)) and blob[1] <= MAX_FILE_BYTES:
        yield decode(blob[0]), False
        yield decode_line(blob[0]), False  # as a diff reads a file that declares another encoding
    # Both ways may fit, as with lines added at the end. The side with more lines to match is the better test.
    new_first = len(file.added) > len(file.removed)
    for tree in trees:
        for is_new in (new_first, not new_first):
            if path := file.new_path if is_new else file.old_path:
                yield tree.read(path), is_new


def recover_texts(file: FileChange, versions: Iterator[tuple[str | None, bool]]) -> FileChange:
    """The file with both its texts, from the first of `versions` that its hunks fit."""
    if file.binary or file.failure or (file.left_out and file.hunks) or file.kind != "file":
        return file
    for text, is_new in versions:
        hunks = [hunk.reversed() for hunk in file.hunks] if is_new else file.hunks
        if text is not None and (lines := apply_hunks(split_lines(text), hunks)) is not None:
            other = "".join(f"{line}\n" for line in lines)
            return replace(file, before=other if is_new else text, after=text if is_new else other)
    return file


def _drop_merged_edits(ours: Sequence[FileChange], theirs: Sequence[FileChange]) -> Iterator[FileChange]:
    """What an unfinished merge does by itself: the edits that differ from both of its parents."""
    others = {file.path: file for file in theirs}
    for file in ours:
        if not (other := others.get(file.path)):
            continue
        if file.after is None or not (file.whole and other.whole):
            yield file
            continue
        before = list(_undo_own_edits(file, other))
        if hunks := make_hunks(before, file.lines("new")):
            status = "modified" if file.status == "added" and before else file.status
            text = None if status == "added" else "".join(f"{line}\n" for line in before)
            old_path = file.path if status == "modified" else file.old_path
            yield replace(file, old_path=old_path, status=status, hunks=hunks, before=text)


def _undo_own_edits(file: FileChange, other: FileChange) -> Iterator[str]:
    """The merged file without the lines that neither parent has, and with those that it takes from both."""
    lines, removed, at = file.lines("new"), set(other.removed.values()), 0
    for is_edit, group in groupby(file.rows(), key=lambda row: row.mark != " "):
        if is_edit:
            rows = list(group)
            yield from lines[at : rows[0].new - 1]
            at = rows[0].new - 1 + sum(row.mark == "+" for row in rows)
            own = {row.new for row in rows if row.mark == "+" and row.new in other.added}
            for row in rows:
                if row.new not in own if row.mark == "+" else own or row.text in removed:
                    yield row.text
    yield from lines[at:]
