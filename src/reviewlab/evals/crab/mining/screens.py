"""What screening found out about one repository, as a row of CRAB's table."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from reviewlab.builds import BuildSystem, TestOutcome
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import one_line
from reviewlab.evals.crab.builds import Tested
from reviewlab.evals.crab.mining.building import SnapshotBuilder, check, system_of
from reviewlab.evals.crab.mining.outcomes import PASSING, MiningError
from reviewlab.evals.crab.mining.repos import VERDICT_COLUMN
from reviewlab.evals.crab.mining.snapshots import Snapshot
from reviewlab.evals.crab.reasons import FailureReason
from reviewlab.runtime.spreadsheets import read_rows, write_rows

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

Screen = dict[str, str]  # a cell that is unknown is absent


def try_head(yard: SnapshotBuilder, head: tuple[str, Snapshot]) -> Screen:
    name, snapshot = head
    found = _cells(name=name, cloned_successfully=True)
    try:
        system = system_of(snapshot.files)
        found |= _from_files(snapshot, system)
        tested = yard.build(name, name, snapshot, system)
        found |= _from_tests(tested)
        check(tested)
    except MiningError as failure:
        return failed(
            found | _cells(compiled_successfully=False) if failure.reason is FailureReason.COMPILE_FAILED else found,
            failure,
        )
    return found | _cells(processed=True, **{VERDICT_COLUMN: True})


def failed(found: Screen, failure: MiningError) -> Screen:
    """What may pass next time is left unprocessed, and without a verdict."""
    is_final = failure.reason not in PASSING
    message = one_line(": ".join(filter(None, [failure.reason, " ".join(failure.detail.split())])))
    return found | _cells(processed=is_final, error_msg=message, **({VERDICT_COLUMN: False} if is_final else {}))


def outcome_of(found: Screen) -> tuple[str, str]:
    """The reason and its details."""
    if found.get(VERDICT_COLUMN, "").lower() == "true":
        return GOOD, ""
    reason, _, detail = found.get("error_msg", "").partition(": ")
    return reason or "Not fit", detail


def read_table(path: Path) -> list[Screen]:
    """What earlier runs wrote. Any other file is someone's own, and is not to be overwritten."""
    try:
        rows = read_rows(path, ["name", VERDICT_COLUMN], COLUMNS) if path.exists() and path.stat().st_size else []
    except ReviewlabError as error:
        raise ReviewlabError(f"{error.cause}, so it cannot be added to", "Name another file with -o.") from error
    return [row.cells for row in rows]


def as_table(screens: Iterable[Mapping[str, str]]) -> bytes:
    """Columns that are not ours follow, so that the table can still be sorted by them."""
    rows = list(screens)
    columns = list(dict.fromkeys([*COLUMNS, *(column for row in rows for column in row)]))
    return write_rows([columns, *([row.get(column, "") for column in columns] for row in rows)])


def _from_files(snapshot: Snapshot, system: BuildSystem) -> Screen:
    tests = [path for path in snapshot.files if system.is_test(path)]
    marked = Counter({path: len(_TEST_MARK.findall(snapshot.files[path][1])) for path in tests})
    folder = re.match(r"(.*?/)??(src/\w+|tests?)(?=/)", marked.most_common(1)[0][0]) if tests else None
    return _cells(
        build_system=system.name,
        depth_of_build_file=0,
        detected_source_of_tests=f"./{folder[0]}" if folder else "./" * bool(tests),
        n_tests_with_grep=marked.total(),
    )


def _from_tests(tested: Tested) -> Screen:
    if not (outcomes := Counter(result.outcome for result in tested.run.results.values())):
        return {}
    counts = {f"n_tests_{word}": outcomes[outcome] for outcome, word in _COUNTED.items()}
    return _cells(compiled_successfully=True, tested_successfully=tested.is_green, n_tests=outcomes.total(), **counts)


def _cells(**values: object) -> Screen:
    return {column: str(value) for column, value in values.items()}
