"""Turns what the user asked to review into a change and the project around it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import is_source
from reviewlab.core.project import MaskedTree, Project
from reviewlab.core.records import frozen
from reviewlab.core.secrets import mask_secrets
from reviewlab.git import changes
from reviewlab.git.changes import Exclusions, no_exclusions
from reviewlab.git.repository import GitError, Repository, quote_pathspec
from reviewlab.settings.files import is_policy_file
from reviewlab.telemetry import span


@frozen
class ChangeSelection:
    """Which change to review: by default, all that is not on the default branch. `paths` are relative to `folder`."""

    folder: Path
    paths: Sequence[str] = ()
    staged: bool = False
    base: str | None = None
    commit: str | None = None
    diff: bytes | None = None


@frozen
class ReviewTarget:
    """A change and the project around it. `change` and `project` give masked text.

    Only code that must see the true text uses the `unmasked_` fields: rules, policy, dismissals and test runs.
    `repository` is None for texts, and for a diff read outside one. Each of `gaps` names a part of the change that
    could not be listed, and escalates. Each of `limits` names something that could not be read, and prevents approval.
    """

    unmasked_change: Change
    unmasked_project: Project
    repository: Repository | None = None
    gaps: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()

    @cached_property
    def change(self) -> Change:
        """The change with its secrets masked. A file is masked when its text is first read."""
        change = self.unmasked_change
        files = tuple(file.masked for file in change.files)
        title, description = mask_secrets(change.title), mask_secrets(change.description)
        return replace(change, files=files, title=title, description=description)

    @cached_property
    def project(self) -> Project:
        """The project with its secrets masked. It has no history, whose diffs cannot be masked whole."""
        project = self.unmasked_project
        base, head, committed = map(MaskedTree, (project.base, project.head, project.committed))
        return Project(head if project.is_snapshot else base, head, committed)


@contextmanager
def open_target(selection: ChangeSelection, exclusions: Exclusions = no_exclusions) -> Iterator[ReviewTarget]:
    """Opens the selected change. Files that `exclusions` name are listed but not loaded."""
    try:
        repository = Repository.containing(selection.folder)
    except GitError:
        # A diff needs no repository, so one that git refuses to open is no obstacle.
        if selection.diff is None:
            raise
        repository = None
    root = repository.root if repository and not repository.bare else selection.folder
    prefixes = [make_relative(root, selection.folder, path) for path in selection.paths]
    wanted = match_prefixes(prefixes)
    if repository is None:
        change = parse_supplied_diff(selection.diff or b"", wanted)
        _check_paths(root, prefixes, change)
        yield ReviewTarget(change, Project.of(change))
        return
    with repository:
        with span("change"):
            change, project = _read_change(repository, selection, wanted, exclusions)
        _check_paths(root, prefixes, change)
        limits = tuple(_report_unread_folders(repository, change, project, exclusions))
        yield ReviewTarget(change, project, repository, limits=limits)


def match_prefixes(prefixes: Sequence[str]) -> Callable[[str], bool]:
    """Returns a predicate for the paths under any of `prefixes`, or for all paths if there are none."""
    return lambda path: not prefixes or any(_lies_under(path, prefix) for prefix in prefixes)


def _read_change(
    repository: Repository, selection: ChangeSelection, wanted: Callable[[str], bool], exclusions: Exclusions
) -> tuple[Change, Project]:
    if selection.diff is not None:
        change = parse_supplied_diff(selection.diff, wanted)
        _, policy_only = changes.expand_diff(repository, change, lambda path: not is_policy_file(path))
        return changes.expand_diff(repository, change, exclusions(policy_only))
    if selection.commit is not None:
        return changes.one_commit(repository, selection.commit, wanted, exclusions)
    if not selection.staged:
        return changes.read_unmerged_work(repository, selection.base, wanted, exclusions)
    # pre-commit stages nothing for `--from-ref` or `--all-files`. Git sets GIT_INDEX_FILE only for a real commit.
    since, until = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    if since and until:
        return changes.one_commit(repository, until, wanted, exclusions, since)
    is_run_by_hand = os.environ.get("PRE_COMMIT") and not os.environ.get("GIT_INDEX_FILE")
    if is_run_by_hand and not repository.paths("diff", "--cached", "--name-only", "-z"):
        return changes.read_all_files(repository, wanted, exclusions)
    return changes.read_staged_work(repository, wanted, exclusions)


def _report_unread_folders(
    repository: Repository, change: Change, project: Project, exclusions: Exclusions
) -> Iterator[str]:
    """Names each folder that the change hides with .gitignore, if it holds source that was too much to read."""
    for folder in (file.path for file in change.files if file.left_out and file.path.endswith("/")):
        inside = repository.paths("ls-files", "--others", "-z", "--", quote_pathspec(folder))
        is_excluded = exclusions(project)
        if any(is_source(path) and path not in change.by_path and not is_excluded(path) for path in inside):
            yield f"the change ignores {folder}, whose source was not read; to allow that, list it under `exclude`"


def parse_supplied_diff(diff: bytes, wanted: Callable[[str], bool] = bool) -> Change:
    change = Change.from_diff(diff)
    return replace(change, files=tuple(file for file in change.files if any(map(wanted, file.paths))))


def make_relative(root: Path, folder: Path, path: str) -> str:
    # The last part is not resolved, since a link is reviewed as itself.
    given = Path(os.path.normpath(folder / path))
    for candidate in (given.parent.resolve() / given.name, given.resolve()):
        if candidate.is_relative_to(root.resolve()):
            return candidate.relative_to(root.resolve()).as_posix()
    raise ReviewlabError(f"{path} is outside {root}", "Give paths within what is being reviewed.")


def _lies_under(path: str, prefix: str) -> bool:
    return prefix in (".", path) or path.startswith(f"{prefix}/")


def _check_paths(root: Path, prefixes: Sequence[str], change: Change) -> None:
    """Rejects a mistyped path, which would otherwise look like one with no changes."""
    for prefix in prefixes:
        changed = (path for file in change.files for path in file.paths)
        if not os.path.lexists(root / prefix) and not any(_lies_under(path, prefix) for path in changed):
            remedy = "Check the path. To review a revision, use --commit REV or --base REF."
            raise ReviewlabError(f"there is no file or folder '{prefix}', on disk or in the change", remedy)
