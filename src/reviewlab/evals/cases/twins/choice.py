"""Which bug to inject next, so that the set as a whole gives nothing away."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from reviewlab.analysis.mutation.mutations import Mutation

MAX_LEAN = 2


class Chooser:
    """Evens out the operators, and keeps the buggy twin the longer one as often as the shorter."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._lean = 0
        self.uses: Counter[str] = Counter()

    def note(self, kept: Mutation) -> None:
        self.uses[kept.operator] += 1
        self._lean += _sign(kept.growth)

    def ranked(self, mutations: Iterable[Mutation]) -> list[Mutation]:
        """The best bug of each line comes before the second best of any, since tests may never reach a line."""
        allowed = [each for each in mutations if abs(self._lean + _sign(each.growth)) <= MAX_LEAN]
        allowed.sort(key=lambda each: (self.uses[each.operator], self._lot(each)))
        earlier: Counter[tuple[str, int]] = Counter()
        turns = {}
        for each in allowed:
            turns[each] = earlier[each.path, each.line]
            earlier[each.path, each.line] += 1
        return sorted(turns, key=turns.__getitem__)

    def _lot(self, mutation: Mutation) -> bytes:
        return sha256(f"{self._seed} {mutation.path} {mutation.line} {mutation.text}".encode(errors="replace")).digest()


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
