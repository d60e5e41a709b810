"""The local clone of a repository, and fetching what it lacks. Only these git commands are given the token."""

import os
import re
import shutil
from pathlib import Path

from reviewlab.core.text import decode_line
from reviewlab.evals.cases.clones import find_repository
from reviewlab.evals.crab.reasons import FailureReason, MiningError
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.git.repository import Repository
from reviewlab.runtime.progress import log

# A fetch is kept as one pack and moves no ref, so a kill leaves neither half a commit nor a lock.
_SETTINGS = (
    "fetch.unpackLimit=1",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=300",
)
_NOT_THERE = re.compile(r"not our ref|couldn't find remote ref|unadvertised object|no such remote ref")


class Clone:
    """A local clone, made on first use. One that already exists only gains objects."""

    def __init__(self, folder: Path, url: str, access: GitHubAccess) -> None:
        self._folder, self._url, self._access = folder.absolute(), url, access
        self._repository: Repository | None = None
        self._failure: MiningError | None = None

    def open(self) -> Repository:
        """Opens the clone with its whole history. A failure is remembered, so that later pull requests fail at once."""
        if self._failure:
            raise self._failure
        if self._repository is None:
            try:
                repository = find_repository(self._folder) or self.make()
                if repository.is_shallow:
                    log(f"  {self._folder.parent.name}/{self._folder.name}: fetching the whole history")
                    if problem := self._fetch(repository, "HEAD", "--unshallow"):
                        raise MiningError(FailureReason.CANNOT_UNSHALLOW, problem)
                self._repository = repository
            except MiningError as failure:
                self._failure = failure
                raise
        return self._repository

    def close(self) -> None:
        if self._repository:
            self._repository.stop_reader()

    def make(self, *options: str) -> Repository:
        """Clones without a checkout, since trees are read from git's objects."""
        parent, name = self._folder.parent, self._folder.name
        if self._folder.exists() and (not self._folder.is_dir() or any(self._folder.iterdir())):
            raise MiningError(FailureReason.CANNOT_CLONE, f"{self._folder} is in the way, and is not a clone")
        parent.mkdir(parents=True, exist_ok=True)
        for unfinished in parent.glob(f".{name}.{'?' * 8}.cloning"):
            shutil.rmtree(unfinished, ignore_errors=True)
        log(f"  {parent.name}/{name}: cloning")
        aside = parent / f".{name}.{os.urandom(4).hex()}.cloning"
        if problem := self._run_online(parent, "clone", "-q", "--no-checkout", *options, "--", self._url, str(aside)):
            raise MiningError(FailureReason.CANNOT_CLONE, problem)
        aside.rename(self._folder)
        return Repository(self._folder)

    def ensure_commit(self, commit: str, ref: str | None = None) -> bool:
        """Fetches a missing commit through `ref`, or by id after a force-push. Returns whether it is there."""
        repository, problems = self.open(), []
        if not commit:
            return False
        if self._has_commit(commit):
            return True
        for wanted in filter(None, (ref, commit)):
            problems.append(self._fetch(repository, wanted))
            if self._has_commit(commit):
                return True
        if error := next((problem for problem in problems if problem and not _NOT_THERE.search(problem)), None):
            raise MiningError(FailureReason.CANNOT_FETCH, error)
        return False

    def fetch_head(self, repository: Repository) -> str | None:
        """Fetches the tip of the default branch."""
        online = Repository(repository.root, variables=self._access.git_environment())
        listed = (online.line("ls-remote", "--", self._url, "HEAD") or "").split()
        if problem := self._fetch(repository, listed[0] if listed else "HEAD"):
            raise MiningError(FailureReason.CANNOT_FETCH, problem)
        return listed[0] if listed else None

    def _has_commit(self, commit: str) -> bool:
        return self.open().attempt("cat-file", "-e", f"{commit}^{{commit}}").returncode == 0

    def _fetch(self, repository: Repository, wanted: str, *options: str) -> str:
        """Fetches from the clone's own remote, which its owner can reach but may be a fork, and else from GitHub."""
        flags = ("-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", *options)
        problem = ""
        for url in dict.fromkeys([repository.line("config", "remote.origin.url") or self._url, self._url]):
            if not (problem := self._run_online(repository.root, "fetch", *flags, "--", url, wanted)):
                break
        return problem

    def _run_online(self, folder: Path, *arguments: str) -> str:
        """Runs git with the token, and returns any error message."""
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        run = Repository(folder, variables=self._access.git_environment()).attempt(*settings, *arguments)
        return (self._access.scrub(decode_line(run.stderr)).strip()[-1000:] or "git failed") if run.returncode else ""
