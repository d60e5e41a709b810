"""What every kind of export is given."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from reviewlab.cases.crab.entry import Dataset, Entry
from reviewlab.cases.progress import Tell
from reviewlab.core.errors import ReviewlabError

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class Order:
    dataset: Dataset
    output: Path
    archives: Path | None
    tell: Tell


class Written(NamedTuple):
    path: Path
    number: int
    noun: str = "pull request"


def each_made(entries: Iterable[Entry], make: Callable[[Entry], _Made], tell: Tell) -> Iterator[_Made]:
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
