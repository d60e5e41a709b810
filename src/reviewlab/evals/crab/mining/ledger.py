"""The dataset as it grows: what the output and `--cache` held, and what the journal has added."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.dataset import as_entry, as_record, read_dataset, write_dataset
from reviewlab.evals.crab.entry import Dataset, DatasetEntry, stable_id
from reviewlab.evals.crab.mining.journal import Journal, open_journal


class MinedEntries:
    """Entries are known by their pull request, since CRAB's ids are random. A curated one is never replaced."""

    def __init__(self, journal: Journal, earlier: Sequence[DatasetEntry]) -> None:
        self._journal = journal
        self._entries: dict[str, DatasetEntry] = {}
        for entry in (*earlier, *map(as_entry, journal.values())):
            self._hold(entry)

    def get(self, repo: str, number: int) -> DatasetEntry | None:
        return self._entries.get(stable_id(repo, number))

    def record(self, entry: DatasetEntry) -> None:
        self._journal.record(entry.id, as_record(entry))
        self._hold(entry)

    def in_order(self, repos: Sequence[str]) -> list[DatasetEntry]:
        """As the list has the repositories, whichever worker finished first."""
        rank = {name.lower(): at for at, name in enumerate(repos)}

        def place(entry: DatasetEntry) -> tuple[int, str, int]:
            repo = entry.metadata.repo.lower()
            return rank.get(repo, len(rank)), repo, entry.metadata.pr_number

        return sorted(self._entries.values(), key=place)

    def _hold(self, entry: DatasetEntry) -> None:
        key = stable_id(entry.metadata.repo, entry.metadata.pr_number)
        if key not in self._entries or entry.metadata.selection or not self._entries[key].metadata.selection:
            self._entries[key] = entry


@contextmanager
def open_ledger(output: Path, cache: Path | None, repos: Sequence[str]) -> Iterator[MinedEntries]:
    """Writes the output at the end of the block, and also when that ends early with anything to write."""
    with open_journal(output) as journal:
        journal.is_spent = not any(journal.values())
        present = _present(output)
        ledger = MinedEntries(journal, [*(read_dataset(cache).entries if cache else ()), *present.entries])
        journal.is_spent = is_finished = False
        try:
            yield ledger
            is_finished = True
        finally:
            if (entries := ledger.in_order(repos)) or is_finished:
                write_dataset(output, entries, present.extra)
            journal.is_spent = True


def _present(output: Path) -> Dataset:
    try:
        return read_dataset(output) if output.exists() and output.stat().st_size else Dataset([])
    except ReviewlabError as error:
        raise ReviewlabError(f"{error.cause}, so it cannot be added to", "Move it, or name another output.") from error
