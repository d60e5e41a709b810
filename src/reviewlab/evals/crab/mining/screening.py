"""A run of `mine repos`: which repositories build and pass their tests, as a table in CRAB's format."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reviewlab.builds import BuildSystem, TestOutcome
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count, one_line
from reviewlab.evals.cases.clones import find_repository
from reviewlab.evals.crab.builds.build import BuildResult
from reviewlab.evals.crab.mining.checkpoint import open_checkpoint, read_results, save_result
from reviewlab.evals.crab.mining.clones import Clone
from reviewlab.evals.crab.mining.listing import clone_url
from reviewlab.evals.crab.mining.repos import VERDICT_COLUMN, is_ruled_out
from reviewlab.evals.crab.mining.snapshots import Snapshot, SnapshotBuilder, detect_system, require_passing
from reviewlab.evals.crab.reasons import TRANSIENT, FailureReason, MiningError, describe_outcome
from reviewlab.forges.errors import Forbidden, NotFound, Unavailable
from reviewlab.forges.github.client import GitHub
from reviewlab.git.repository import GitError
from reviewlab.runtime.checkpoint import Journal
from reviewlab.runtime.outputs import write_output
from reviewlab.runtime.progress import log
from reviewlab.runtime.spreadsheets import CsvRow, read_rows, write_rows
from reviewlab.runtime.workers.pool import Died, map_unordered

COLUMNS = (
    "name", "processed", "cloned_successfully", "build_system", "depth_of_build_file", "detected_source_of_tests",
    "compiled_successfully", "tested_successfully", "n_tests", "n_tests_with_grep", "n_tests_passed", "n_tests_failed",
    "n_tests_errors", "n_tests_skipped", VERDICT_COLUMN, "error_msg",
)  # fmt: skip
GOOD = "Builds and passes its tests"
_COUNTED = {
    TestOutcome.PASSED: "passed",
    TestOutcome.FAILED: "failed",
    TestOutcome.ERROR: "errors",
    TestOutcome.SKIPPED: "skipped",
}
_TEST_MARK = re.compile(rb"@(?:[\w.]{1,80}\.)?(?:Parameterized)?Test\b|\bdef test")
ScreeningRow = dict[str, str]  # a cell that is unknown is absent


def screen_head(builder: SnapshotBuilder, head: tuple[str, Snapshot]) -> ScreeningRow:
    name, snapshot = head
    row = _to_cells(name=name, cloned_successfully=True)
    try:
        system = detect_system(snapshot.files)
        row |= _describe_files(snapshot, system)
        tested = builder.build(name, name, snapshot, system)
        row |= _describe_tests(tested)
        require_passing(tested)
    except MiningError as failure:
        if failure.reason is FailureReason.COMPILE_FAILED:
            row |= _to_cells(compiled_successfully=False)
        return with_failure(row, failure)
    return row | _to_cells(processed=True, **{VERDICT_COLUMN: True})


def with_failure(row: ScreeningRow, failure: MiningError) -> ScreeningRow:
    """Adds a failure to a row. A transient one leaves it unprocessed, and without a verdict."""
    is_final = failure.reason not in TRANSIENT
    message = one_line(": ".join(filter(None, [failure.reason, " ".join(failure.detail.split())])))
    return row | _to_cells(processed=is_final, error_msg=message, **({VERDICT_COLUMN: False} if is_final else {}))


def outcome_of(row: ScreeningRow) -> tuple[str, str]:
    """The reason and its details."""
    if row.get(VERDICT_COLUMN, "").lower() == "true":
        return GOOD, ""
    reason, _, detail = row.get("error_msg", "").partition(": ")
    return reason or "Not fit", detail


def read_table(path: Path) -> list[ScreeningRow]:
    """Reads the table of an earlier run. Any other file is refused, so that it is not overwritten."""
    try:
        rows = read_rows(path, ["name", VERDICT_COLUMN], COLUMNS) if path.exists() and path.stat().st_size else []
    except ReviewlabError as error:
        raise ReviewlabError(f"{error.cause}, so it cannot be added to", "Name another file with -o.") from error
    return [row.cells for row in rows]


def _describe_files(snapshot: Snapshot, system: BuildSystem) -> ScreeningRow:
    tests = [path for path in snapshot.files if system.is_test(path)]
    marked = Counter({path: len(_TEST_MARK.findall(snapshot.files[path][1])) for path in tests})
    folder = re.match(r"(.*?/)??(src/\w+|tests?)(?=/)", marked.most_common(1)[0][0]) if tests else None
    return _to_cells(
        build_system=system.name,
        depth_of_build_file=0,
        detected_source_of_tests=f"./{folder[0]}" if folder else "./" * bool(tests),
        n_tests_with_grep=marked.total(),
    )


def _describe_tests(tested: BuildResult) -> ScreeningRow:
    if not (outcomes := Counter(result.outcome for result in tested.run.results.values())):
        return {}
    counts = {f"n_tests_{word}": outcomes[outcome] for outcome, word in _COUNTED.items()}
    return _to_cells(
        compiled_successfully=True, tested_successfully=tested.has_passed, n_tests=outcomes.total(), **counts
    )


def _to_cells(**values: object) -> ScreeningRow:
    return {column: str(value) for column, value in values.items()}


@dataclass(frozen=True)
class ScreeningOptions:
    """The options of `mine repos`.

    The verdicts in `output` stand, unless `refresh` asks for each repository's newest commit.
    """

    output: Path
    clones: Path
    builder: SnapshotBuilder
    retry_failed: bool = False
    refresh: bool = False
    workers: int | None = 1
    ray: str | None = None


def screen(github: GitHub, repos: Mapping[str, CsvRow], options: ScreeningOptions) -> Counter[str]:
    """Screens each repository, and counts the outcomes. A stopped run resumes from its checkpoint."""
    kept = read_table(options.output)
    with open_checkpoint(options.output) as journal:
        run = _Screener(github, repos, options, kept, journal)
        try:
            build = partial(screen_head, options.builder)
            with closing(
                map_unordered(build, run.snapshot_heads(), workers=options.workers, ray=options.ray)
            ) as outcomes:
                for outcome in outcomes:
                    if isinstance(outcome, Died):
                        outcome = with_failure({"name": outcome.item[0]}, MiningError(FailureReason.WORKER_DIED))
                    run.finish(outcome)
        finally:
            if run.results:
                # The user's own columns follow CRAB's, so that the table can still be sorted by them.
                rows = list(run.rows())
                columns = list(dict.fromkeys([*COLUMNS, *(column for row in rows for column in row)]))
                cells = [[row.get(column, "") for column in columns] for row in rows]
                write_output(options.output, write_rows([columns, *cells]))
        journal.clear()
    return Counter(outcome_of(run.results[name])[0] for name in repos)


class _Screener:
    def __init__(
        self,
        github: GitHub,
        repos: Mapping[str, CsvRow],
        options: ScreeningOptions,
        kept: list[ScreeningRow],
        journal: Journal,
    ) -> None:
        self._github, self._repos, self._options, self._journal = github, repos, options, journal
        self._cloned: set[str] = set()
        resumed = list(read_results(journal))
        self.results: dict[str, ScreeningRow] = {row["name"]: row for row in (*kept, *resumed)}
        still_valid = [row for row in kept if not (options.refresh or (options.retry_failed and is_ruled_out(row)))]
        settled = {row["name"] for row in (*still_valid, *resumed) if row.get("processed", "").lower() == "true"}
        self._due = [name for name in repos if name not in settled]
        self._done = len(repos) - len(self._due)
        if self._done:
            log(f"Keeping {count(self._done, 'earlier verdict')}.")

    def snapshot_heads(self) -> Iterator[tuple[str, Snapshot]]:
        for name in self._due:
            try:
                yield name, self._snapshot_head(name)
            except MiningError as failure:
                self.finish(with_failure({"name": name, "cloned_successfully": "False"}, failure))

    def finish(self, row: ScreeningRow) -> None:
        """Records a result, and deletes an unfit repository's clone if this run made it."""
        name = row["name"]
        save_result(self._journal, row)
        self.results[name] = row
        self._done += 1
        if name in self._cloned and is_ruled_out(row):
            shutil.rmtree(self._options.clones / name, ignore_errors=True)
        log(f"[{self._done}/{len(self._repos)}] {name}: {describe_outcome(*outcome_of(row))}")

    def rows(self) -> Iterator[ScreeningRow]:
        for name, listed in self._repos.items():
            others = {column: cell for column, cell in listed.cells.items() if column not in COLUMNS}
            yield self.results.get(name, {"name": name, "processed": "False"}) | others
        yield from (row for name, row in self.results.items() if name not in self._repos)

    def _snapshot_head(self, name: str) -> Snapshot:
        folder = self._options.clones / name
        try:
            repository = find_repository(folder)
            if repository is None:
                repository = self._clone(name).make("--depth=1")
                self._cloned.add(name)
            commit = self._clone(name).fetch_head(repository) if self._options.refresh else repository.head
            return Snapshot.of(repository, commit) if commit else Snapshot()
        except (NotFound, Forbidden) as error:
            raise MiningError(FailureReason.NO_REPOSITORY, error.cause) from error
        except (Unavailable, GitError) as error:
            raise MiningError(FailureReason.CANNOT_CLONE, error.cause) from error

    def _clone(self, name: str) -> Clone:
        return Clone(self._options.clones / name, clone_url(self._github, name), self._github.access)
