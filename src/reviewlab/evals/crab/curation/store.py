"""Where answers are kept.

Each is first appended to a journal beside the dataset, which takes the same time however large that is. A small
dataset is then written again at once, and a large one when the sitting ends. After a crash, readers apply the journal.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from filelock import lock_descriptor

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Category
from reviewlab.core.text import count
from reviewlab.evals.crab.dataset import as_record, from_record, read_dataset, write_dataset
from reviewlab.evals.crab.entry import Dataset, DatasetEntry, Facts, Patches, Selection
from reviewlab.runtime.jsonl import blaming
from reviewlab.runtime.outputs import check_writable

FORMAT = 1
SMALL_BYTES = 1_000_000


@dataclass(frozen=True)
class _Answers:
    """All that curation changes in one entry."""

    format: int
    id: str
    selection: Selection | None
    kept_diffs_after: Patches | None
    judged_hunks: list[str] | None
    category: Category | None
    extra: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, entry: DatasetEntry) -> "_Answers":
        facts = entry.facts
        kept = None if facts.uncurated_diffs_after is None else entry.diffs_after
        return cls(FORMAT, entry.id, entry.metadata.selection, kept, facts.judged_hunks, facts.category)

    def laid_on(self, entry: DatasetEntry) -> DatasetEntry:
        whole, kept = entry.whole_diffs_after, self.kept_diffs_after
        facts = replace(entry.facts, judged_hunks=self.judged_hunks, category=self.category)
        facts = replace(facts, uncurated_diffs_after=None if kept is None else whole)
        return replace(
            entry,
            metadata=replace(entry.metadata, selection=self.selection),
            diffs_after=whole if kept is None else kept,
            reviewlab=None if facts == Facts() else facts,
        )


class CurationStore:
    def __init__(self, dataset: Dataset, output: Path, journal: BinaryIO) -> None:
        self.entries = list(dataset.entries)
        self._extra, self._output, self._journal = dataset.extra, output, journal
        self._is_small = self._is_written = False

    def put(self, index: int, entry: DatasetEntry) -> None:
        if entry == self.entries[index]:
            return
        self._journal.write(json.dumps(as_record(_Answers.of(entry))).encode() + b"\n")
        self._journal.flush()
        os.fsync(self._journal.fileno())
        self.entries[index], self._is_written = entry, False
        if self._is_small:
            self.write()

    def write(self) -> None:
        if not self._is_written:
            write_dataset(self._output, self.entries, self._extra)
            self._journal.truncate(0)
            self._is_written = True
            self._is_small = self._output.stat().st_size <= SMALL_BYTES and self._output.suffix != ".gz"


@contextmanager
def open_store(source: Path, output: Path) -> Iterator[CurationStore]:
    """The entries of `source`, with the answers that `output` already has, so that the same command resumes."""
    dataset = read_curated(source)
    check_writable(output)
    with _journal_of(output).open("ab") as journal:
        if not lock_descriptor(journal.fileno(), blocking=False):
            raise ReviewlabError(f"{output} is being curated in another terminal", "Quit there first.")
        try:
            if output.exists() and output.stat().st_size and not output.samefile(source):
                dataset = _with_answers_in(output, dataset, source)
            store = CurationStore(dataset, output, journal)
            store.write()
            try:
                yield store
            finally:
                store.write()
        finally:
            if not os.fstat(journal.fileno()).st_size:
                _journal_of(output).unlink(missing_ok=True)


def read_curated(path: Path) -> Dataset:
    """A dataset, with any answers that are still in its journal."""
    dataset, journal = read_dataset(path), _journal_of(path)
    if not journal.is_file():
        return dataset
    answers = {}
    # What follows the last newline is a line that a crash cut short.
    for number, line in enumerate(journal.read_bytes().split(b"\n")[:-1], 1):
        with blaming(journal, number):
            each = _read_answers(line)
        answers[each.id] = each
    return replace(
        dataset,
        entries=[answers[entry.id].laid_on(entry) if entry.id in answers else entry for entry in dataset.entries],
    )


def _read_answers(line: bytes) -> _Answers:
    try:
        record = json.loads(line)
    except ValueError as error:
        raise ReviewlabError("it is damaged", "Remove that line.") from error
    if isinstance(record, dict) and (found := record.get("format", FORMAT)) != FORMAT:
        raise ReviewlabError(f"its format is {found!r:.40}, and this reviewlab reads {FORMAT}", "Upgrade reviewlab.")
    return from_record(_Answers, record)


def _with_answers_in(output: Path, dataset: Dataset, source: Path) -> Dataset:
    earlier = {entry.id: entry for entry in read_curated(output).entries}
    if lost := earlier.keys() - {entry.id for entry in dataset.entries}:
        cause = f"{output} holds {count(len(lost), 'pull request')} that {source} lacks, which would be lost"
        raise ReviewlabError(cause, "Name another file with -o.")
    answered = {id_: _Answers.of(entry) for id_, entry in earlier.items() if entry.metadata.selection}
    return replace(
        dataset,
        entries=[answered[entry.id].laid_on(entry) if entry.id in answered else entry for entry in dataset.entries],
    )


def _journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.answers")
