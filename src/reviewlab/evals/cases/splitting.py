"""The splits of a set of cases: which stored ones are kept, and how the others are filled in."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from reviewlab.core.case import Case
from reviewlab.core.text import count
from reviewlab.evals.cases.files import check_records, to_record
from reviewlab.evals.cases.overlap import OverlapIndex
from reviewlab.evals.cases.partition import MIXED, Partitioner
from reviewlab.runtime.jsonl import write_objects
from reviewlab.runtime.progress import log

_MAX_NAMED = 3


@dataclass(frozen=True)
class Splits:
    """Each case's split. `leaks` are the test cases that share code with the train split, as a user stored it."""

    by_id: dict[str, str]
    leaks: list[str]
    is_redrawn: bool = False

    def describe(self) -> str:
        sizes = Counter(self.by_id.values())
        if not sizes["test"]:
            return "All are in the train split, since they share too much code to leave any for a test split."
        mixed = f", and {sizes[MIXED]:,} {MIXED}, which share code with both" if sizes[MIXED] else ""
        return f"Splits: {sizes['train']:,} train, {sizes['test']:,} test{mixed}."

    def warn(self) -> None:
        """Says what whoever trains or tests on these splits would not expect."""
        if self.is_redrawn:
            log(f"The splits were drawn again for the whole file, so that they share no code. {self.describe()}")
        if self.leaks:
            named = ", ".join(self.leaks[:_MAX_NAMED]) + ", ..." * (len(self.leaks) > _MAX_NAMED)
            log(
                f"Warning: the train split shares code with {count(len(self.leaks), 'test case')} ({named}), so a "
                "test score may reward memory. Remove the 'split' keys to get splits that share none."
            )


def find_splits(cases: Iterable[Case], projects: Mapping[str, str] | None = None) -> Splits:
    """Reads the cases once. `projects` gives one name to repositories that are copies of one project.

    Generated splits stand unless they share code, as those of joined files may. If a user chose any, all stand.
    """
    index, stored, is_chosen = OverlapIndex(), {}, False
    for case in cases:
        index.add(case, (projects or {}).get(case.repo or "", case.repo))
        if case.split:
            stored[case.id] = case.split
            is_chosen |= case.split != case.generated_split
    for group in index.groups:
        if split := next((stored[id_] for id_ in group.ids if id_ in stored), None):
            stored |= {id_: stored.get(id_, split) for id_ in group.ids}
    partitioner = Partitioner(index)
    if is_chosen:
        return Splits(partitioner.complete(stored), partitioner.find_leaks(stored))
    if len(stored) == sum(len(group.ids) for group in index.groups) and partitioner.is_sound(stored):
        return Splits(stored, [])
    return Splits(partitioner.assign(), [], is_redrawn=bool(stored))


def write_with_splits(
    path: Path, items: Iterable[Case | dict[str, Any]], projects: Mapping[str, str] | None = None
) -> int:
    """Writes cases, or their records, with generated splits, and returns how many. They wait in a temporary file."""
    with TemporaryFile() as spool:

        def keep() -> Iterator[Case]:
            records = (to_record(item) if isinstance(item, Case) else item for item in items)
            for case, record in check_records(records):
                pickle.dump(record, spool)
                yield replace(case, split=None)

        splits = find_splits(keep(), projects)
        spool.seek(0)
        records = (pickle.load(spool) for _ in splits.by_id)
        keys = ("split", "generated_split")
        written = write_objects(path, (record | dict.fromkeys(keys, splits.by_id[record["id"]]) for record in records))
    if written:
        log(splits.describe())
    return written
