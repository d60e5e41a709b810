"""The changes that a repository can give: unmerged work, what is staged, one commit, or a supplied diff made whole."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from reviewlab.core.change import Change, FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import apply_hunks
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.text import MAX_FILE_BYTES, decode, split_lines
from reviewlab.git import bases
from reviewlab.git.files import Wanted, changed_files, exclude_nothing
from reviewlab.git.history import GitHistory
from reviewlab.git.merges import drop_merged_edits
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, IndexTree, WorkingTree
from reviewlab.git.untracked import working_tree_files

# The settings come from the project, so it is opened before any changed file is read.
Exclusions = Callable[[Project], Wanted]


def no_exclusions(_project: Project) -> Wanted:
    return exclude_nothing


def unmerged_work(
    repository: Repository, branch: str | None, wanted: Wanted, exclusions: Exclusions = no_exclusions
) -> tuple[Change, Project]:
    working = _working_tree(repository)
    base = bases.merge_base(repository, branch)
    project = _project(repository, base, working, CommitTree(repository, bases.at_head(repository).revision), working)
    files = working_tree_files(working, base.revision, wanted, exclusions(project))
    if base.is_guess and not files:
        cause = f"cannot tell which branch is the default one: nothing differs from {base.description}"
        raise ReviewlabError(cause, "Fetch the branch that this one came from, or name it with --base REF.")
    return Change(tuple(files), origin=f"the working tree against {base.description}"), project


def staged_work(repository: Repository, wanted: Wanted, exclusions: Exclusions) -> tuple[Change, Project]:
    working, base = _working_tree(repository), bases.at_head(repository)
    project = _project(repository, base, IndexTree(repository), CommitTree(repository, base.revision), working)
    is_excluded, origin = exclusions(project), f"staged changes against {base.description}"
    files = changed_files(repository, ["--cached", base.revision], wanted, is_excluded)
    for parent in bases.merge_heads(repository):
        files = list(drop_merged_edits(files, changed_files(repository, ["--cached", parent], wanted, is_excluded)))
        # The old side is no longer a commit's, so its lines cannot be traced.
        project, origin = replace(project, history=None), f"{origin} and {parent[:8]}, which is being merged"
    return Change(tuple(files), origin=origin), project


def all_files(repository: Repository, wanted: Wanted, exclusions: Exclusions) -> tuple[Change, Project]:
    """Every file of HEAD as if it were new, under HEAD's own policy."""
    head = bases.at_head(repository)
    tree = CommitTree(repository, head.revision)
    project = Project(tree, tree, tree, _working_tree(repository), tree)
    files = changed_files(repository, [repository.empty_tree, head.revision], wanted, exclusions(project))
    return Change(tuple(files), origin=f"every file of {head.description}"), project


def one_commit(
    repository: Repository, revision: str, wanted: Wanted, exclusions: Exclusions = no_exclusions, since: str = ""
) -> tuple[Change, Project]:
    """A commit against its parent, or against where it left the revision `since`."""
    commit = bases.resolve(repository, revision)
    base = bases.merge_base(repository, since, commit) if since else bases.parent_of(repository, commit)
    head = CommitTree(repository, commit)
    project = _project(repository, base, head, head, None if repository.bare else WorkingTree(repository))
    content, _ = repository.read_object(commit, b"commit") or (b"", 0)
    title, _, description = decode(content).partition("\n\n")[2].partition("\n")
    files = tuple(changed_files(repository, [base.revision, commit], wanted, exclusions(project)))
    return Change(files, title, description.strip(), f"commit {commit[:8]} against {base.description}"), project


def made_whole(repository: Repository, change: Change, is_excluded: Wanted) -> tuple[Change, Project]:
    """A supplied diff, with whole texts for each file, unless excluded, to which it applies or has been applied."""
    base = bases.at_head(repository)
    at_head = CommitTree(repository, base.revision)
    working = None if repository.bare else WorkingTree(repository)
    trees: list[Tree] = [working, IndexTree(repository), at_head] if working else [at_head]
    files = tuple(
        file if file.whole or all(map(is_excluded, file.paths)) else recovered(file, _versions(repository, trees, file))
        for file in change.files
    )
    known = [file for file in files if file.whole]
    before = {file.path: None for file in known if file.status != "modified"}
    after = {path: None for file in known for path in file.paths} | {file.path: file.after for file in known}
    old = TextTree(before | {file.old_path: file.before for file in known if file.old_path}, at_head)
    new = TextTree(after, trees[0])
    starts_at_head = base.is_commit and all(at_head.read(x.old_path) == x.before for x in known if x.old_path)
    history = GitHistory(repository, base.revision) if starts_at_head else None
    return replace(change, files=files), Project(old, new, new, working, at_head, history)


def _working_tree(repository: Repository) -> WorkingTree:
    if repository.bare:
        raise ReviewlabError("a bare repository has no working tree", "Review one of its commits with --commit REV.")
    return WorkingTree(repository)


def _project(repository: Repository, base: bases.Base, head: Tree, committed: Tree, working: Tree | None) -> Project:
    history = GitHistory(repository, base.revision) if base.is_commit else None
    latest = CommitTree(repository, "HEAD")
    return Project(CommitTree(repository, base.revision), head, committed, working, latest, history)


def _versions(repository: Repository, trees: list[Tree], file: FileChange) -> Iterator[tuple[str | None, bool]]:
    """Texts that may be one side of the file, likeliest first, each with whether that side is the new one."""
    if file.old_blob and (blob := repository.read_object(file.old_blob)) and blob[1] <= MAX_FILE_BYTES:
        yield decode(blob[0]), False
    # Both ways may fit, as with lines added at the end. The side with more lines to match is the better test.
    new_first = len(file.added) > len(file.removed)
    for tree in trees:
        for is_new in (new_first, not new_first):
            if path := file.new_path if is_new else file.old_path:
                yield tree.read(path), is_new


def recovered(file: FileChange, versions: Iterator[tuple[str | None, bool]]) -> FileChange:
    """The file with both its texts, from the first of `versions` that its hunks fit."""
    if file.binary or file.failure or (file.left_out and file.hunks) or file.kind != "file":
        return file
    for text, is_new in versions:
        hunks = [hunk.reversed() for hunk in file.hunks] if is_new else file.hunks
        if text is not None and (lines := apply_hunks(split_lines(text), hunks)) is not None:
            other = "".join(f"{line}\n" for line in lines)
            return replace(file, before=other if is_new else text, after=text if is_new else other)
    return file
