"""What every kind of export is given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.entry import Dataset, DatasetEntry
from reviewlab.runtime.progress import Logger

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class ExportOptions:
    dataset: Dataset
    output: Path
    archives: Path | None
    tell: Logger


class Written(NamedTuple):
    path: Path
    number: int
    noun: str = "pull request"


def each_made(entries: Iterable[DatasetEntry], make: Callable[[DatasetEntry], _Made], tell: Logger) -> Iterator[_Made]:
    """An entry that cannot be used is named and left out. If that is true of all, it is an error."""
    made = failed = 0
    for entry in entries:
        try:
            yield make(entry)
            made += 1
        except ReviewlabError as error:
            tell(f"warning: left out {entry.id} ({entry.link}): {error}")
            failed += 1
    if failed and not made:
        raise ReviewlabError("nothing could be exported", "The reasons are listed above.")
