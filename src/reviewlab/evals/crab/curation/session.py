"""A curation session: asking about each entry that lacks an answer, with every reply saved and open to undo.

An answer is first appended to a journal beside the dataset. A small dataset is then rewritten at once, and a large one
when the session ends. After a crash, readers apply the journal.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.core.finding import Category
from reviewlab.core.text import count
from reviewlab.evals.crab.curation.questions import CurationOptions, CurationQuestion, replay
from reviewlab.evals.crab.dataset import as_record, from_record, read_dataset, write_dataset
from reviewlab.evals.crab.entry import Dataset, DatasetEntry, Facts, Patches, Selection
from reviewlab.runtime.checkpoint import Journal, open_journal, read_journal
from reviewlab.runtime.jsonl import locate_errors
from reviewlab.runtime.outputs import check_writable

UNDO, QUIT = "u", "q"
FORMAT = 1
SMALL_BYTES = 1_000_000


@dataclass(frozen=True)
class CurationProgress:
    """How far curation is. `done` includes what earlier sessions finished, and what this one skipped."""

    done: int
    total: int
    can_undo: bool


class Curator(Protocol):
    """The source of replies."""

    def ask(self, question: CurationQuestion, progress: CurationProgress) -> str:
        """A reply that the question allows, or `UNDO` or `QUIT`."""

    def wants_undo(self) -> bool:
        """Whether to undo the last reply, once no question is left."""


@dataclass(frozen=True)
class CurationSummary:
    """The counts shown when a session ends."""

    total: int
    suggesting: int
    addressed: int
    left: int

    @classmethod
    def of(cls, entries: list[DatasetEntry], options: CurationOptions) -> "CurationSummary":
        covered = [entry for entry in entries if options.includes(entry)]
        once = CurationOptions(options.mode, categorize=options.categorize)
        return cls(
            len(covered),
            sum(entry.suggests_change for entry in covered),
            sum(entry.is_addressed for entry in covered),
            sum(replay(entry, once, [])[1] is not None for entry in covered),
        )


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

    def apply_to(self, entry: DatasetEntry) -> DatasetEntry:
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
    """The entries being curated, saved after every answer."""

    def __init__(self, dataset: Dataset, output: Path, journal: Journal) -> None:
        self.entries = list(dataset.entries)
        self._extra, self._output, self._journal = dataset.extra, output, journal
        self._is_small = self._is_written = False

    def put(self, index: int, entry: DatasetEntry) -> None:
        if entry == self.entries[index]:
            return
        self._journal.append(as_record(_Answers.of(entry)))
        self.entries[index], self._is_written = entry, False
        if self._is_small:
            self.write()

    def write(self) -> None:
        if not self._is_written:
            write_dataset(self._output, self.entries, self._extra)
            self._journal.clear()
            self._is_written = True
            self._is_small = self._output.stat().st_size <= SMALL_BYTES and self._output.suffix != ".gz"


def curate(store: CurationStore, options: CurationOptions, curator: Curator) -> None:
    """Asks every open question, until none is left or the curator quits."""
    originals = {index: entry for index, entry in enumerate(store.entries) if options.includes(entry)}
    waiting = []
    for index, entry in originals.items():
        settled, question = replay(entry, options, [])
        if question:
            waiting.append(index)
        else:
            store.put(index, settled)  # a revision that changes nothing needs no question
    history: list[tuple[int, tuple[str, ...]]] = []
    at = 0
    replies: tuple[str, ...] = ()
    while at < len(waiting) or (history and curator.wants_undo()):
        if at == len(waiting):
            at, replies = history.pop()
        entry, question = replay(originals[waiting[at]], options, replies)
        store.put(waiting[at], entry)
        if question is None:
            at, replies = at + 1, ()
            continue
        done = len(originals) - len(waiting) + at
        reply = curator.ask(question, CurationProgress(done, len(originals), bool(history)))
        if reply == QUIT:
            return
        if reply != UNDO:
            history.append((at, replies))
            replies = (*replies, reply)
        elif history:
            at, replies = history.pop()


@contextmanager
def open_store(source: Path, output: Path) -> Iterator[CurationStore]:
    """Opens the entries of `source`, with the answers that `output` already has, so that the same command resumes."""
    dataset = read_curated(source)
    check_writable(output)
    busy = ReviewlabError(f"{output} is being curated in another terminal", "Quit there first.")
    with open_journal(_journal_path(output), busy=busy, fsync=True) as journal:
        if output.exists() and output.stat().st_size and not output.samefile(source):
            earlier = read_curated(output).entries
            if lost := {entry.id for entry in earlier} - {entry.id for entry in dataset.entries}:
                cause = f"{output} holds {count(len(lost), 'pull request')} that {source} lacks, which would be lost"
                raise ReviewlabError(cause, "Name another file with -o.")
            dataset = _apply_answers(dataset, (_Answers.of(entry) for entry in earlier if entry.metadata.selection))
        store = CurationStore(dataset, output, journal)
        store.write()
        try:
            yield store
        finally:
            store.write()


def read_curated(path: Path) -> Dataset:
    """Reads a dataset, with any answers that are still in its journal."""
    dataset, answers = read_dataset(path), []
    if _journal_path(path).is_file():
        with read_journal(_journal_path(path)) as journal:
            for number, _, record in journal:
                with locate_errors(journal.path, number):
                    if isinstance(record, dict):
                        check_format_version(record.get("format", FORMAT), FORMAT, "it")
                    answers.append(from_record(_Answers, record))
    return _apply_answers(dataset, answers)


def _apply_answers(dataset: Dataset, answers: Iterable[_Answers]) -> Dataset:
    latest = {answer.id: answer for answer in answers}
    entries = [latest[entry.id].apply_to(entry) if entry.id in latest else entry for entry in dataset.entries]
    return replace(dataset, entries=entries)


def _journal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.answers")
