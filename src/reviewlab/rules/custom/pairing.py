"""Tells the matches that a change adds or removes from those that it keeps, edits or moves."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import NamedTuple

from reviewlab.core.change import FileChange, Side
from reviewlab.rules.custom.matching import Match

_MAX_CANDIDATES = 20  # of a move, for one match
_ALIKE = 0.5  # the share of their words that a definition and its renamed self have in common


class Located(NamedTuple):
    """A match in one side of a changed file."""

    file: FileChange
    match: Match


def find_unpaired(old: Sequence[Located], new: Sequence[Located], side: Side) -> list[Located]:
    """One rule's matches on `side` that have no counterpart on the other.

    Equal code in an unrelated function is no counterpart, or a call taken from one could excuse it in another.
    """
    pairing, moves = _Pairing(old, new), _Moves()
    pairing.pair(_place_in_new, lambda one: (one.file.path, one.match.line, one.match.key))
    pairing.pair(lambda one: (one.file.path, one.match.scope, one.match.key))
    pairing.pair(_find_kept_start, lambda one: (one.file.path, one.match.line))
    pairing.pair(lambda one: one.match.key, is_same=moves.is_move)
    if side == "old":
        # An edited call that still matches has stayed, though its new form is new code to a rule against it.
        pairing.pair(lambda one: (one.file.path, one.match.scope))
        pairing.pair(lambda one: one.file.path, is_same=moves.is_move)
    return pairing.old if side == "old" else pairing.new


class _Pairing:
    """The matches that are not paired yet."""

    def __init__(self, old: Sequence[Located], new: Sequence[Located]) -> None:
        # Of equal matches, those on untouched lines are paired first.
        self.old = sorted(old, key=lambda one: one.match.line in one.file.removed)
        self.new = sorted(new, key=lambda one: one.match.line in one.file.added)

    def pair(
        self,
        old_key: Callable[[Located], Hashable],
        new_key: Callable[[Located], Hashable] | None = None,
        is_same: Callable[[Located, Located], bool] = lambda *_: True,
    ) -> None:
        waiting: dict[Hashable, list[int]] = defaultdict(list)
        for at in reversed(range(len(self.new))):
            waiting[(new_key or old_key)(self.new[at])].append(at)
        left, taken = [], set()
        for one in self.old:
            candidates = waiting[old_key(one)]
            nearest = islice(reversed(range(len(candidates))), _MAX_CANDIDATES)
            if (found := next((at for at in nearest if is_same(one, self.new[candidates[at]])), None)) is None:
                left.append(one)
            else:
                taken.add(candidates.pop(found))
        self.old, self.new = left, [one for at, one in enumerate(self.new) if at not in taken]


def _place_in_new(one: Located) -> Hashable:
    return _find_kept_start(one) and (one.file.path, one.file.new_line_at(one.match.line), one.match.key)


def _find_kept_start(one: Located) -> Hashable:
    return None if one.match.line in one.file.removed else (one.file.path, one.file.new_line_at(one.match.line))


class _Moves:
    """Whether code went along with a definition that was moved, renamed, extracted or inlined."""

    def __init__(self) -> None:
        self._words: dict[tuple[str, Side], Counter[str]] = {}

    def is_move(self, old: Located, new: Located) -> bool:
        source, target = _get_owner(old), _get_owner(new)
        is_source_gone = self._count(old.file, "new")[source] == 0 if source else not old.file.new_path
        is_target_new = self._count(new.file, "old")[target] == 0 if target else not new.file.old_path
        if source == target and old.file is not new.file:
            # The old definition is gone, or now hands over to the new one.
            changed = (*old.file.removed.values(), *old.file.added.values())
            return is_target_new and any(source in line for line in changed)
        # The file's own definition of the helper is one mention, and the call is another.
        calls_beyond = old.file is new.file
        is_extracted = is_target_new and self._count(old.file, "new")[target] > calls_beyond
        is_inlined = is_source_gone and self._count(new.file, "old")[source] > calls_beyond
        return (is_source_gone and is_target_new and _is_renamed(old, new)) or is_extracted or is_inlined

    def _count(self, file: FileChange, side: Side) -> Counter[str]:
        if (file.path, side) not in self._words:
            self._words[file.path, side] = Counter(re.findall(r"\w+", file.text(side)))
        return self._words[file.path, side]


def _is_renamed(old: Located, new: Located) -> bool:
    """Whether the two definitions are alike apart from their names and the match, which has the same strings."""
    rest, strings = [], []
    for one in (old, new):
        rest.append(one.match.context - {_get_owner(one), *re.findall(r"\w+", one.match.quote)})
        strings.append([text[1:-1] for text in re.findall(r"'[^']*'|\"[^\"]*\"", one.match.quote)])
    return strings[0] == strings[1] and len(rest[0] & rest[1]) >= _ALIKE * len(rest[0] | rest[1])


def _get_owner(one: Located) -> str:
    """The bare name of the innermost definition."""
    return "".join(re.findall(r"\w+", "".join(one.match.scope[-1:]))[-1:])
