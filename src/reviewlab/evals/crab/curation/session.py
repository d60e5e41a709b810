"""One sitting: going through the entries that lack an answer, with every reply saved and open to undoing."""

from dataclasses import dataclass
from typing import Protocol

from reviewlab.evals.crab.curation.questions import CurationOptions, CurationQuestion, replay
from reviewlab.evals.crab.curation.store import CurationStore
from reviewlab.evals.crab.entry import DatasetEntry

UNDO, QUIT = "u", "q"


@dataclass(frozen=True)
class CurationProgress:
    """`done` includes what earlier sittings finished, and what this one skipped."""

    done: int
    total: int
    can_undo: bool


class Curator(Protocol):
    def ask(self, question: CurationQuestion, progress: CurationProgress) -> str:
        """A reply that the question allows, or `UNDO` or `QUIT`."""

    def takes_back_the_last(self) -> bool:
        """Asked when no question is left."""


@dataclass(frozen=True)
class CurationSummary:
    total: int
    suggesting: int
    addressed: int
    left: int

    @classmethod
    def of(cls, entries: list[DatasetEntry], plan: CurationOptions) -> "CurationSummary":
        covered = [entry for entry in entries if plan.covers(entry)]
        once = CurationOptions(plan.mode, categorize=plan.categorize)
        return cls(
            len(covered),
            sum(entry.suggests_change for entry in covered),
            sum(entry.is_addressed for entry in covered),
            sum(replay(entry, once, [])[1] is not None for entry in covered),
        )


def sit(store: CurationStore, plan: CurationOptions, curator: Curator) -> None:
    originals = {index: entry for index, entry in enumerate(store.entries) if plan.covers(entry)}
    waiting = []
    for index, entry in originals.items():
        settled, question = replay(entry, plan, [])
        if question:
            waiting.append(index)
        else:
            store.put(index, settled)  # a revision that changes nothing needs no question
    history: list[tuple[int, tuple[str, ...]]] = []
    at = 0
    replies: tuple[str, ...] = ()
    while at < len(waiting) or (history and curator.takes_back_the_last()):
        if at == len(waiting):
            at, replies = history.pop()
        entry, question = replay(originals[waiting[at]], plan, replies)
        store.put(waiting[at], entry)
        if question is None:
            at, replies = at + 1, ()
            continue
        reply = curator.ask(
            question, CurationProgress(len(originals) - len(waiting) + at, len(originals), bool(history))
        )
        if reply == QUIT:
            return
        if reply != UNDO:
            history.append((at, replies))
            replies = (*replies, reply)
        elif history:
            at, replies = history.pop()
