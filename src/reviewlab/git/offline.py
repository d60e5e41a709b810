"""Reads a partial clone without its remote. Git would otherwise make a request for each blob that it lacks."""

from contextlib import ExitStack

from reviewlab.core.project import TextTree, Tree
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree, IndexTree, WorkingTree

# The second is for a git that is too old to know the first.
NO_FETCHING = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def find_repository(tree: Tree | None) -> Repository | None:
    """The repository behind a tree. A tree without one lists only some of the project's files."""
    if isinstance(tree, TextTree):
        return find_repository(tree.below)
    return tree.repository if isinstance(tree, CommitTree | IndexTree | WorkingTree) else None


def open_offline(trees: list[Tree], cleanup: ExitStack) -> list[Tree]:
    """The same trees, in which a file that would have to be downloaded reads as None."""
    repository = next(filter(None, map(find_repository, trees)), None)
    offline = None
    if repository and repository.is_partial_clone:
        offline = cleanup.enter_context(Repository(repository.root, bare=repository.bare, variables=NO_FETCHING))
    return [_reopen(tree, offline) for tree in trees]


def _reopen(tree: Tree, offline: Repository | None) -> Tree:
    if isinstance(tree, TextTree):
        return TextTree(tree.texts, _reopen(tree.below, offline) if tree.below and find_repository(tree) else None)
    if offline and isinstance(tree, CommitTree):
        return CommitTree(offline, tree.revision)
    return type(tree)(offline) if offline and isinstance(tree, IndexTree | WorkingTree) else tree
