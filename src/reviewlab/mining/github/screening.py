"""A run of `mine repos`: which repositories build, and pass their tests, as they now stand."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reviewlab.cases.clones import repository_at
from reviewlab.cases.crab.reasons import Reason
from reviewlab.cases.spreadsheets import Row, read_rows
from reviewlab.git.repository import GitError
from reviewlab.github.client import GitHub
from reviewlab.github.errors import Forbidden, NotFound, Unavailable
from reviewlab.mining.github.clones import Clone
from reviewlab.mining.github.journal import Journal, open_journal
from reviewlab.mining.github.listing import clone_url
from reviewlab.mining.github.outcomes import Failed, Setback
from reviewlab.mining.github.repos import VERDICT_COLUMN, is_ruled_out
from reviewlab.mining.github.screens import COLUMNS, Screen, as_table, failed, try_head
from reviewlab.mining.github.snapshots import Snapshot
from reviewlab.mining.github.yard import Yard
from reviewlab.storage.atomic import write_atomically
from reviewlab.workers.pool import Died, map_unordered

GOOD = "Builds and passes its tests"


@dataclass(frozen=True)
class Order:
    """`lazy` keeps what `results` already says. `force` fetches the newest commit into a clone that is there."""

    results: Path
    clones: Path
    yard: Yard
    lazy: bool = False
    force: bool = False
    verbose: bool = False
    workers: int | None = 1
    ray: str | None = None


def screen(github: GitHub, repos: Mapping[str, Row], order: Order, tell: Callable[[str], None]) -> Counter[str]:
    """How many repositories ended in each way. The journal outlives a run that is stopped, and the next one goes on."""
    with open_journal(order.results) as journal:
        run = _Run(github, repos, order, journal, tell)
        try:
            trial = partial(try_head, order.yard)
            with closing(map_unordered(trial, run.heads(), workers=order.workers, ray=order.ray)) as ends:
                for end in ends:
                    run.finish(
                        failed({"name": end.item[0]}, Failed(Setback.WORKER_DIED)) if isinstance(end, Died) else end
                    )
        finally:
            if run.screens:
                write_atomically(order.results, as_table(run.rows()))
            else:
                journal.is_spent = True
        journal.is_spent = True
    return Counter(_outcome(run.screens[name]) for name in repos)


class _Run:
    def __init__(
        self, github: GitHub, repos: Mapping[str, Row], order: Order, journal: Journal, tell: Callable[[str], None]
    ) -> None:
        self._github, self._repos, self._order, self._journal, self._tell = github, repos, order, journal, tell
        self._cloned: set[str] = set()
        kept = read_rows(order.results, ["name"], COLUMNS) if order.lazy and order.results.exists() else []
        self.screens: dict[str, Screen] = {x["name"]: x for x in (*(row.cells for row in kept), *journal.values())}
        self._due = [name for name in repos if self.screens.get(name, {}).get("processed", "").lower() != "true"]
        self._done = len(repos) - len(self._due)

    def heads(self) -> Iterator[tuple[str, Snapshot]]:
        for name in self._due:
            try:
                yield name, self._head(name)
            except Failed as failure:
                self.finish(failed({"name": name, "cloned_successfully": "False"}, failure))

    def finish(self, found: Screen) -> None:
        """Only a clone that this run made is ever deleted."""
        self._journal.record(name := found["name"], found)
        self.screens[name] = found
        self._done += 1
        if name in self._cloned and is_ruled_out(found):
            shutil.rmtree(self._order.clones / name, ignore_errors=True)
        outcome = found.get("error_msg") if self._order.verbose else None
        self._tell(f"[{self._done}/{len(self._repos)}] {name}: {outcome or _outcome(found)}")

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
            commit = self._clone(name).newest(repository) if self._order.force else repository.head
            return Snapshot.of(repository, commit) if commit else Snapshot()
        except (NotFound, Forbidden) as error:
            raise Failed(Setback.NO_REPOSITORY, error.cause) from error
        except (Unavailable, GitError) as error:
            raise Failed(Reason.CANNOT_CLONE, error.cause) from error

    def _clone(self, name: str) -> Clone:
        return Clone(self._order.clones / name, clone_url(self._github, name), self._github.access)


def _outcome(found: Screen) -> str:
    is_good = found.get(VERDICT_COLUMN, "").lower() == "true"
    return GOOD if is_good else found.get("error_msg", "").partition(": ")[0] or "Not fit"
