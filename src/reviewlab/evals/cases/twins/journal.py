"""What a run has done so far, one line for each visit to a commit, so that a run which was stopped can go on."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from reviewlab.analysis.mutation.mutations import Mutation
from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import as_record
from reviewlab.evals.cases.validation import as_case, validated
from reviewlab.runtime.folders import cache_folder


@dataclass(frozen=True)
class Visit:
    """It ended with a bug that was `kept`, or with the `reason` why there is none. `missed` bugs passed the tests."""

    commit: str
    kept: Mutation | None = None
    reason: str = ""
    missed: tuple[Mutation, ...] = ()


class Journal:
    """Its name comes from the `recipe`, so that only a run which would make the same twins finds it."""

    def __init__(self, recipe: Sequence[object]) -> None:
        self.path = cache_folder() / "twins" / f"{sha256(repr(recipe).encode()).hexdigest()[:32]}.jsonl"
        self.visits: list[Visit] = []
        self._pair_offsets: list[int] = []
        self._size = 0
        with suppress(FileNotFoundError):
            self._load(self.path)

    def record(self, visit: Visit, pair: Sequence[Case] = ()) -> None:
        line = json.dumps(asdict(visit) | {"pair": [as_record(case) for case in pair]}).encode() + b"\n"
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.truncate(self._size)
            file.write(line)
        self._note(visit, len(line))

    def cases(self, pairs: int) -> Iterator[Case]:
        """The first so many pairs, shuffled: the order in which they were made says a little about their bugs."""
        offsets = sorted(self._pair_offsets[:pairs], key=lambda offset: sha256(b"%d" % offset).digest())
        with self.path.open("rb") as file:
            for offset in offsets:
                file.seek(offset)
                yield from map(as_case, json.loads(file.readline())["pair"])

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def _load(self, path: Path) -> None:
        """Stops at a line that a kill cut short; the next one is written over it."""
        with path.open("rb") as file, suppress(ValueError, ReviewlabError):
            for line in file:
                if line.endswith(b"\n"):
                    self._note(validated(Visit, json.loads(line)), len(line))

    def _note(self, visit: Visit, size: int) -> None:
        self.visits.append(visit)
        if visit.kept:
            self._pair_offsets.append(self._size)
        self._size += size
