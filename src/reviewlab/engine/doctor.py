"""What `doctor` checks: the settings and the surroundings that a review depends on."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Project
from reviewlab.core.text import count
from reviewlab.engine.panel.doctor import Diagnosis, check_models, smoke_test
from reviewlab.engine.policy import settings_in
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.git.bases import merge_base
from reviewlab.git.repository import NotARepository, Repository
from reviewlab.git.trees import WorkingTree
from reviewlab.rules.registry import rules_in_force
from reviewlab.runtime.folders import cache_folder
from reviewlab.sandbox import open_sandbox
from reviewlab.settings import files
from reviewlab.settings.schema import Policy, Settings

OLDEST_GIT = (2, 25)

_BROKEN_SAMPLES = {"a.py": "def f(:", "A.java": "class A {", "a.js": "f((", "a.ts": "f((", "a.go": "func ("}


def check_everything(
    folder: Path, config: Path | None, smoke: Sequence[str] | None, timeout: float
) -> Iterator[Diagnosis]:
    """`smoke` names the models to call once each; it is empty for all that are installed, and None for none."""
    yield _attempt("git", lambda: _git(folder))
    settings = Settings()
    with ExitStack() as stack:
        repository = None
        try:
            repository = stack.enter_context(Repository.containing(folder))
        except ReviewlabError as error:
            yield Diagnosis("warning" if isinstance(error, NotARepository) else "error", "repository", str(error))
        if repository:
            yield _base(repository)
        try:
            settings, origins = _settings(repository, config)
            yield Diagnosis("ok", "settings", f"{origins}; {count(len(rules_in_force(settings)), 'rule')} in force")
        except ReviewlabError as error:
            yield Diagnosis("error", "settings", str(error))
    yield _attempt("parsers", _parsers)
    yield _attempt("cache", _cache, "warning")
    # Only --prove and fix need a sandbox, so its lack is an error only for one who has set them up.
    is_needed = settings.test_command or settings.sandbox.image
    yield _attempt("sandbox", lambda: open_sandbox(settings.sandbox).describe(), "error" if is_needed else "warning")
    yield from check_models(settings)
    if smoke is not None:
        yield from smoke_test(settings, smoke, timeout)


def _attempt(subject: str, probe: Callable[[], str], status: str = "error") -> Diagnosis:
    try:
        return Diagnosis("ok", subject, probe())
    except ReviewlabError as error:
        return Diagnosis("error" if status == "error" else "warning", subject, str(error))


def _git(folder: Path) -> str:
    version = Repository(folder).line("--version") or ""
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise ReviewlabError(f"{version} is too old", f"Install {'.'.join(map(str, OLDEST_GIT))} or later.")
    return version


def _base(repository: Repository) -> Diagnosis:
    def describe() -> str:
        return f"{repository.root}; compared with {merge_base(repository, None).description}"

    return _attempt("repository", describe, "warning")


def _settings(repository: Repository | None, config: Path | None) -> tuple[Settings, str]:
    tree = WorkingTree(repository) if repository and not repository.bare else None
    settings = settings_in(tree, config)
    own = files.read_project_file(tree, "in the working tree") if tree and not config else None
    origins = [each.origin for each in (files.read_user_file(), own) if each] + ([str(config)] if config else [])
    return settings, ", then ".join(origins) or f"the defaults (your own would be in {files.user_settings_path()})"


def _parsers() -> str:
    """Each parser, and ruff, must notice a file that is broken."""
    change = Change.from_texts({path: ("\n", text) for path, text in _BROKEN_SAMPLES.items()})
    try:
        opinion = BuiltinReviewer(Policy()).review(change, Project.of(change))
    except ImportError as error:
        raise ReviewlabError(f"a grammar is missing ({error})", "Install reviewlab again.") from error
    if missed := set(_BROKEN_SAMPLES) - {finding.path for finding in opinion.findings}:
        cause = next(iter(opinion.failed.values()), f"the parser for {min(missed)} does not work")
        raise ReviewlabError(cause, "Install reviewlab again.")
    return "Python (with ruff), Java, JavaScript, TypeScript and Go"


def _cache() -> str:
    folder = cache_folder()
    if not os.access(next(each for each in (folder, *folder.parents) if each.exists()), os.W_OK):
        raise ReviewlabError(f"{folder} cannot be written", "Set REVIEWLAB_HOME to a folder that can.")
    with closing(sqlite3.connect(":memory:")) as database:
        if not database.execute("select sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
            raise ReviewlabError("this Python's SQLite lacks FTS5, which evidence for models needs", "Use another.")
    return str(folder)
