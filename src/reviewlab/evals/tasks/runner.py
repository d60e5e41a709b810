"""Where repository tasks are played and graded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from reviewlab.builds import TestRun
from reviewlab.core.case import RepositoryTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.clones import find_repository, list_clones
from reviewlab.evals.tasks.grading import Verdict, grade
from reviewlab.evals.tasks.project import TaskProject
from reviewlab.evals.tasks.workspace import Workspace
from reviewlab.git.identity import resolve_commits
from reviewlab.git.repository import Repository
from reviewlab.settings.files import merge_settings, read_named_file, read_user_file
from reviewlab.settings.schema import Settings


@dataclass(frozen=True)
class TaskRunner:
    """Settings for repository tasks. They can be pickled, and threads may share them.

    `repo` holds clones, or folders of clones. It and `test_command` override the task's own, and the command its
    environment too. `config` is a settings file, for its `[sandbox]`. `private` holds what no command may read besides
    the clones, such as the task file.
    """

    repo: Sequence[str | Path] = ()
    test_command: str | None = None
    config: str | Path | None = None
    no_sandbox: bool = False
    private: Sequence[str | Path] = ()

    def open(self, task: RepositoryTask) -> Workspace:
        return Workspace(self.load(task))

    def grade(self, task: RepositoryTask, patch: str) -> Verdict:
        """The verdict on a patch of the workspace. Raises `ReviewlabError` if this machine cannot grade the task."""
        return grade(self.load(task), patch)

    def run_all(self, task: RepositoryTask, *, solved: bool) -> TestRun:
        """Runs every test, with `test_patch` applied, before or after the task's own solution."""
        project = self.load(task)
        return project.run_tests(project.with_tests(project.solved if solved else project.buggy))

    def find_clone(self, task: RepositoryTask) -> Path:
        """The root of the clone that has the task's commit."""
        places = tuple(Path(place).absolute() for place in self.repo or filter(None, [task.clone]))
        return _find_clone(places, task.repo, task.commit, bool(self.repo))

    def load(self, task: RepositoryTask) -> TaskProject:
        clone, command = self.find_clone(task), self.test_command or task.test_command
        private = (*self.private, *self.repo, task.clone or clone, _find_main_clone(clone))
        paths = tuple(Path(path).absolute() for path in private)
        task = replace(task, environment=None) if self.test_command else task
        return _load(task, clone, command, self._settings.sandbox, self.no_sandbox, paths)

    @cached_property
    def _settings(self) -> Settings:
        return merge_settings(read_user_file(), read_named_file(Path(self.config)) if self.config else None)


_load = lru_cache(maxsize=32)(TaskProject)


@lru_cache(maxsize=256)
def _find_clone(places: tuple[Path, ...], name: str, commit: str, is_named: bool) -> Path:
    clones: list[Repository] = []
    for place in places:
        clones += list_clones(place) if is_named else filter(None, [find_repository(place)])
    if not clones:
        where = f" at {places[0]}" if places else ""
        raise ReviewlabError(f"there is no clone of {name}{where}", "Name one, or a folder of clones, with --repo.")
    if not (clone := next((clone for clone in clones if resolve_commits(clone, [commit])), None)):
        cause = f"commit {commit[:12]} of {name} is not in {', '.join(map(str, places))}"
        raise ReviewlabError(cause, "Fetch it, or name another clone with --repo.")
    return clone.root.resolve()


@lru_cache(maxsize=256)
def _find_main_clone(clone: Path) -> Path:
    """A worktree keeps its history in the clone that it was added to."""
    history = (clone / (Repository(clone).line("rev-parse", "--git-common-dir") or ".")).resolve()
    return history.parent if history.name == ".git" else history
