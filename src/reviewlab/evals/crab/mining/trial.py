"""Building both snapshots of a triplet, and finding whether the tests reach the commented lines."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from reviewlab.evals.crab.builds import Tested
from reviewlab.evals.crab.entry import DatasetEntry, LineCoverage
from reviewlab.evals.crab.mining.building import SnapshotBuilder, check, system_of
from reviewlab.evals.crab.mining.outcomes import PASSING, MiningError
from reviewlab.evals.crab.mining.snapshots import Snapshot
from reviewlab.evals.crab.mining.triplets import Triplet, concluded
from reviewlab.evals.crab.reasons import FailureReason


def try_triplet(yard: SnapshotBuilder, triplet: Triplet) -> DatasetEntry:
    """The revised code must pass. How the reviewed code fares is only noted: the comment may be about just that."""
    entry = triplet.entry
    reviewed, before = _build(yard, entry, "reviewed", triplet.reviewed, None)
    if before and before.reason in PASSING:
        return concluded(entry, before.reason, before.detail)
    revised, after = _build(yard, entry, "revised", triplet.revised, triplet.path)
    entry = _noting(entry, builds={"reviewed": _summary(reviewed, before), "revised": _summary(revised, after)})
    with suppress(MiningError):
        system = system_of(triplet.revised.files, entry.comments[0].file)
        entry = replace(entry, metadata=replace(entry.metadata, build_system=system.name))
    if after:
        return concluded(entry, after.reason, after.detail)
    assert revised
    return _with_coverage(entry, triplet, revised)


def verdict(verdicts: Collection[LineCoverage]) -> LineCoverage:
    """Of several lines: covered if any ran, and missed if any could have."""
    return "covered" if "covered" in verdicts else "missed" if "missed" in verdicts else "not executable"


def _build(
    yard: SnapshotBuilder, entry: DatasetEntry, state: str, snapshot: Snapshot, measured: str | None
) -> tuple[Tested | None, MiningError | None]:
    tested, about = None, entry.metadata
    try:
        system = system_of(snapshot.files, entry.comments[0].file)
        tested = yard.build(about.repo, f"{about.repo}#{about.pr_number}, as {state}", snapshot, system, measured)
        check(tested)
    except MiningError as failure:
        return tested, failure
    return tested, None


def _summary(tested: Tested | None, failure: MiningError | None) -> dict[str, Any]:
    outcomes = Counter(str(result.outcome) for result in tested.run.results.values()) if tested else {}
    return {"result": str(failure.reason) if failure else "passed", "tests": dict(sorted(outcomes.items()))}


def _with_coverage(entry: DatasetEntry, triplet: Triplet, tested: Tested) -> DatasetEntry:
    if triplet.path is None:
        return concluded(entry, FailureReason.FILE_GONE)
    if (ran := tested.lines) is None:
        return concluded(
            entry,
            FailureReason.NO_COVERAGE_REPORT if tested.unmeasured else FailureReason.FILE_NOT_IN_REPORT,
            tested.unmeasured,
        )
    each: dict[str, LineCoverage] = {
        str(line): "not executable" if line not in ran else "covered" if ran[line] else "missed"
        for line in triplet.lines
    }
    coverage, commented = verdict(each.values()), entry.comments[0].file
    report = "coverage.json" if commented.endswith(".py") else "jacoco.xml"
    share = {report: round(100 * sum(ran.values()) / len(ran), 2)} if ran else {}
    entry = replace(
        _noting(entry, revised_path=triplet.path, revised_lines=each),
        metadata=replace(entry.metadata, is_covered=coverage == "covered"),
        files=entry.files | {commented: replace(entry.files[commented], coverage=share)},
    )
    entry = replace(entry, reviewlab=replace(entry.facts, coverage=coverage))
    return concluded(entry, FailureReason.VALID if coverage == "covered" else FailureReason.VALID_NOT_COVERED)


def _noting(entry: DatasetEntry, **facts: object) -> DatasetEntry:
    return replace(entry, reviewlab=replace(entry.facts, extra=entry.facts.extra | facts))
