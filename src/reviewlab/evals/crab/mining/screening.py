"""A run of `mine repos`: which repositories build, and pass their tests, as they now stand."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reviewlab.core.text import count
from reviewlab.evals.cases.clones import repository_at
from reviewlab.evals.crab.mining.building import SnapshotBuilder
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.journal import Journal, open_journal
from reviewlab.evals.crab.mining.listing import clone_url
from reviewlab.evals.crab.mining.outcomes import MiningError, Setback, in_brief
from reviewlab.evals.crab.mining.repos import is_ruled_out
from reviewlab.evals.crab.mining.screens import COLUMNS, Screen, as_table, failed, outcome_of, read_table, try_head
from reviewlab.evals.crab.mining.snapshots import Snapshot
from reviewlab.evals.crab.reasons import FailureReason
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import Forbidden, NotFound, Unavailable
from reviewlab.git.repository import GitError
from reviewlab.runtime.outputs import write_output
from reviewlab.runtime.progress import Logger
from reviewlab.runtime.spreadsheets import CsvRow
from reviewlab.runtime.workers.pool import Died, map_unordered


@dataclass(frozen=True)
class ScreeningOptions:
    """The verdicts in `output` stand, unless `refresh` asks for each repository's newest commit."""

    output: Path
    clones: Path
    yard: SnapshotBuilder
    retry_failed: bool = False
    refresh: bool = False
    workers: int | None = 1
    ray: str | None = None


def screen(github: GitHub, repos: Mapping[str, CsvRow], order: ScreeningOptions, tell: Logger) -> Counter[str]:
    """How many repositories ended in each way. The journal outlives a run that is stopped, and the next one goes on."""
    kept = read_table(order.output)
    with open_journal(order.output) as journal:
        run = _Run(github, repos, order, kept, journal, tell)
        try:
            trial = partial(try_head, order.yard)
            with closing(map_unordered(trial, run.heads(), workers=order.workers, ray=order.ray)) as ends:
                for end in ends:
                    run.finish(
                        failed({"name": end.item[0]}, MiningError(Setback.WORKER_DIED))
                        if isinstance(end, Died)
                        else end
                    )
        finally:
            if run.screens:
                write_output(order.output, as_table(run.rows()))
            else:
                journal.is_spent = True
        journal.is_spent = True
    return Counter(outcome_of(run.screens[name])[0] for name in repos)


class _Run:
    def __init__(
        self,
        github: GitHub,
        repos: Mapping[str, CsvRow],
        order: ScreeningOptions,
        kept: list[Screen],
        journal: Journal,
        tell: Logger,
    ) -> None:
        self._github, self._repos, self._order, self._journal, self._tell = github, repos, order, journal, tell
        self._cloned: set[str] = set()
        resumed = list(journal.values())
        self.screens: dict[str, Screen] = {row["name"]: row for row in (*kept, *resumed)}
        standing = [row for row in kept if not (order.refresh or (order.retry_failed and is_ruled_out(row)))]
        settled = {row["name"] for row in (*standing, *resumed) if row.get("processed", "").lower() == "true"}
        self._due = [name for name in repos if name not in settled]
        self._done = len(repos) - len(self._due)
        if self._done:
            tell(f"Keeping {count(self._done, 'earlier verdict')}.")

    def heads(self) -> Iterator[tuple[str, Snapshot]]:
        for name in self._due:
            try:
                yield name, self._head(name)
            except MiningError as failure:
                self.finish(failed({"name": name, "cloned_successfully": "False"}, failure))

    def finish(self, found: Screen) -> None:
        """Only a clone that this run made is ever deleted."""
        self._journal.record(name := found["name"], found)
        self.screens[name] = found
        self._done += 1
        if name in self._cloned and is_ruled_out(found):
            shutil.rmtree(self._order.clones / name, ignore_errors=True)
        self._tell(f"[{self._done}/{len(self._repos)}] {name}: {in_brief(*outcome_of(found))}")

    def rows(self) -> Iterator[Screen]:
        for name, row in self._repos.items():
            others = {column: cell for column, cell in row.cells.items() if column not in COLUMNS}
            yield self.screens.get(name, {"name": name, "processed": "False"}) | others
        yield from (found for name, found in self.screens.items() if name not in self._repos)

    def _head(self, name: str) -> Snapshot:
        folder = self._order.clones / name
        try:
            repository = repository_at(folder)
            if repository is None:
                repository = self._clone(name).make("--depth=1")
                self._cloned.add(name)
            commit = self._clone(name).newest(repository) if self._order.refresh else repository.head
            return Snapshot.of(repository, commit) if commit else Snapshot()
        except (NotFound, Forbidden) as error:
            raise MiningError(Setback.NO_REPOSITORY, error.cause) from error
        except (Unavailable, GitError) as error:
            raise MiningError(FailureReason.CANNOT_CLONE, error.cause) from error

    def _clone(self, name: str) -> Clone:
        return Clone(self._order.clones / name, clone_url(self._github, name), self._github.access, self._tell)
