"""The abstract values of taint analysis. Every part has a size limit, so no input can make one large."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.calls import Signature
    from reviewlab.analysis.symbols.classes import ClassSymbol
    from reviewlab.analysis.taint.frame import Frame

HOLE = "\0"  # stands for the unknown part of a string
MADE_SAFE = "may make it safe"  # ends the doubt about what an unknown function returns
MAX_TEXT = 300
MAX_PARTS = 40
_MAX_TAINTS = 8
_MAX_STEPS = 20
_MAX_CONSTANTS = 6
MAX_NAMES = 8
_MAX_PATH = 80  # characters of a dotted name
_MAX_NESTED_PARTS = 12

# Text after which input can no longer choose the site of a URL. A start that the program worked out counts.
_FIXED_SITE = Pattern(r"(\0|\s\s)(?!:?//[^/]*$)|(\w+:|\0:?)?//[^/]+[/?#]|(\w+:)?/[^/\\]|[\w.-]*[?#]|[\w.-]+/(?!/)")

Constant = str | int | float | bool | None
Key = tuple[Constant, ...]
# `archive` is the name of an archive's entry, and `entities` marks an XML parser that resolves external ones.
Origin = Literal["request", "archive", "argument", "password", "random", "entities"]

# Two entries of a container: what its unknown keys are made of, and what is at unknown keys or positions.
KEYS: Key = (HOLE, "keys")
ANY: Key = (HOLE, "any")


class TaintStep(NamedTuple):
    """One step on the path from a source to a sink."""

    node: n.Node
    note: str


class Presumption(NamedTuple):
    """A call that may leave input harmless: a `check` that is not understood, or a `lookup` with it as the key."""

    role: Literal["check", "lookup"]
    name: str
    kinds: frozenset[str] = frozenset()  # of sink; empty for all

    def covers(self, kind: str) -> bool:
        return not self.kinds or kind in self.kinds


class Taint(NamedTuple):
    """One path from a source, the first of the `steps`, to a value.

    `cleared` holds the kinds of sink that it is sanitised for. `uncertainty` says why it may be safe for the others
    too. `prefix` is the fixed text before it, once it has been built into a string.
    """

    origin: Origin
    steps: tuple[TaintStep, ...]
    cleared: frozenset[str] = frozenset()
    uncertainty: str = ""
    presumptions: frozenset[Presumption] = frozenset()
    prefix: str | None = None
    only: tuple[str, ...] = ()  # the kinds of sink that its source can ever harm; empty for all
    doubted_for: tuple[tuple[str, str], ...] = ()  # those that it may not, and why
    doubts: int = 0  # how many of its steps are unknown

    def can_harm(self, kind: str) -> bool:
        return kind not in self.cleared and (not self.only or kind in self.only)

    @property
    def is_input(self) -> bool:
        """Whether someone may have chosen it to do harm."""
        return self.origin in ("request", "archive", "argument")

    @property
    def source(self) -> n.Node:
        return self.steps[0].node

    def shares_lineage(self, other: "Taint") -> bool:
        """Whether one was made from the other."""
        return all(own == theirs for own, theirs in zip(self.steps, other.steps, strict=False))


class Closure(NamedTuple):
    """A function as a value. It sees the variables of the frame that it was made in, if there is one."""

    signature: "Signature"
    outer: "Frame | None" = None


class Value(NamedTuple):
    """What is known about a value without running the code.

    `taints` leave out those of `items` (a list's first elements) and `entries` (a map's keys, an object's fields).
    `names` are the dotted paths that it goes by, `constants` all that it can be, and `text` its pattern if it is a
    string. A list is `complete` if it has no more than its `items`. `cls` is the project's class of an object.
    """

    taints: tuple[Taint, ...] = ()
    names: tuple[str, ...] = ()
    constants: frozenset[Constant] = frozenset()
    text: str | None = None
    shape: Literal["", "list", "map"] = ""
    items: tuple["Value", ...] = ()
    complete: bool = False
    entries: Mapping[Key, "Value"] = {}
    function: Closure | None = None
    cls: "ClassSymbol | None" = None

    @property
    def is_constant(self) -> bool:
        return len(self.constants) == 1

    @property
    def constant(self) -> Constant:
        return next(iter(self.constants)) if self.is_constant else None

    @property
    def truth(self) -> bool | None:
        return bool(self.constant) if self.is_constant else None

    @property
    def all_taints(self) -> tuple[Taint, ...]:
        if not (self.items or self.entries):
            return self.taints
        parts = (*self.items, *self.entries.values())
        return deduplicate((*self.taints, *(taint for part in parts for taint in part.all_taints)))

    @property
    def is_untrusted(self) -> bool:
        taints = (taint for taint in self.all_taints if taint.is_input)
        return any(all(presumption.kinds for presumption in taint.presumptions) for taint in taints)

    @property
    def is_chosen(self) -> bool:
        """Whether it surely is input, and so cannot be what other input is checked against."""
        return any(taint.is_input and not (taint.uncertainty or taint.presumptions) for taint in self.all_taints)

    def nest(self) -> "Value":
        """The value as it is kept inside another: with a few parts of its own, which have none."""
        if not 0 < len(self.items) + len(self.entries) <= _MAX_NESTED_PARTS:
            return self.flatten()
        entries = {key: entry.flatten() for key, entry in self.entries.items()}
        return self._replace(items=tuple(item.flatten() for item in self.items), entries=entries)

    def flatten(self) -> "Value":
        """The value without its items and entries."""
        if not (self.items or self.entries or self.complete):
            return self
        return self._replace(taints=self.all_taints, items=(), entries={}, complete=False)

    def widen(self) -> "Value":
        """The value without what other code may have changed: its constants and its length."""
        return self._replace(constants=frozenset(), complete=False)

    def add_names(self, *names: str) -> "Value":
        return self._replace(names=tuple(dict.fromkeys((*names, *self.names)))[:MAX_NAMES])

    def add_taints(self, taints: Iterable[Taint]) -> "Value":
        return self._replace(taints=deduplicate((*self.taints, *taints)))

    def map_taints(self, change: Callable[[Taint], Taint | None]) -> "Value":
        """The value with each taint replaced, or dropped where `change` gives None."""
        if not (self.taints or self.items or self.entries):
            return self
        return self._replace(
            taints=tuple(filter(None, map(change, self.taints))),
            items=tuple(item.map_taints(change) for item in self.items),
            entries={key: entry.map_taints(change) for key, entry in self.entries.items()},
        )

    def add_step(self, node: n.Node, note: str) -> "Value":
        step = TaintStep(node, note)
        return self.map_taints(
            lambda taint: taint._replace(steps=(*taint.steps, step)) if len(taint.steps) < _MAX_STEPS else taint
        )

    def mark_uncertain(self, why: str) -> "Value":
        def mark(taint: Taint) -> Taint:
            is_repeated = taint.uncertainty == why
            return (
                taint if is_repeated else taint._replace(uncertainty=taint.uncertainty or why, doubts=taint.doubts + 1)
            )

        return self.map_taints(mark) if why else self

    def take_part(self) -> "Value":
        """Some member of it. Where unknown code made it from input, that member need not hold the input."""
        return Value(
            tuple(
                one._replace(doubts=2) if one.is_input and one.uncertainty.endswith(MADE_SAFE) else one
                for one in self.taints
            )
        )

    def sanitise(self, kinds: Iterable[str]) -> "Value":
        added = frozenset(kinds)
        return self.map_taints(lambda taint: taint._replace(cleared=taint.cleared | added))

    def presume(self, presumption: Presumption) -> "Value":
        def add(taint: Taint) -> Taint:
            is_covered = any(known.kinds in (frozenset(), presumption.kinds) for known in taint.presumptions)
            return taint if is_covered else taint._replace(presumptions=taint.presumptions | {presumption})

        return self.map_taints(lambda taint: add(taint) if taint.origin not in ("random", "entities") else taint)

    def untaint(self) -> "Value":
        """The value without input. Parsing a number makes input safe, but a random one stays predictable."""
        return self.map_taints(lambda taint: taint if taint.origin in ("random", "entities") else None)


UNKNOWN = Value()


def make_source(origin: Origin, node: n.Node, note: str) -> Value:
    return Value((Taint(origin, (TaintStep(node, note),)),))


def constant(value: Constant) -> Value:
    if isinstance(value, str) and len(value) > MAX_TEXT:
        return Value(text=value[:MAX_TEXT] + HOLE)
    return Value(constants=frozenset([value]), text=value if isinstance(value, str) else None)


def sequence(items: Iterable[Value]) -> Value:
    flat = [item.nest() for item in items]
    rest = derive(flat[MAX_PARTS:]).taints
    return Value(rest, shape="list", items=tuple(flat[:MAX_PARTS]), complete=len(flat) <= MAX_PARTS)


def derive(values: Iterable[Value]) -> Value:
    """An unknown value that was computed from these."""
    return Value(deduplicate(taint for value in values for taint in value.all_taints))


def concatenate(values: list[Value]) -> Value:
    """A string made of these parts. Each taint learns what stands before it."""
    text, taints = "", list[Taint]()
    for value in values:
        if own := value.all_taints:
            cleared = {"nosql", "redirect", "url"} if _FIXED_SITE.match(text) else {"nosql"}
            taints += (
                one._replace(cleared=one.cleared | cleared, prefix=(text + (one.prefix or ""))[-MAX_TEXT:])
                for one in own
            )
        text += HOLE if value.text is None else value.text
    if HOLE not in text and all(value.is_constant for value in values):
        return constant(text)
    return Value(deduplicate(taints), text=_shorten(text))


def extend_names(names: Iterable[str], member: str) -> tuple[str, ...]:
    return tuple([f"{name[-_MAX_PATH:]}.{member}" for name in names]) or (member,)


def deduplicate(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    """The taints without duplicates. Past the limit, the most dangerous are kept."""
    sorts: dict[object, Taint] = {}
    for taint in taints:
        sorts.setdefault((taint.source, taint.origin, taint.cleared, min(taint.doubts, 2), taint.presumptions), taint)
    if len(sorts) <= _MAX_TAINTS:
        return tuple(sorts.values())
    return tuple(sorted(sorts.values(), key=_rank)[:_MAX_TAINTS])


def _rank(taint: Taint) -> tuple[int, int, int]:
    return len(taint.presumptions), taint.doubts, len(taint.cleared)


def join_all(values: Iterable[Value]) -> Value:
    listed = list(values)
    return reduce(join, listed) if listed else UNKNOWN


def join(a: Value, b: Value) -> Value:
    """The join: a value that is one of the two."""
    if a is b:
        return a
    constants = a.constants | b.constants if a.constants and b.constants else frozenset()
    constants = constants if len(constants) <= _MAX_CONSTANTS else frozenset()
    for null, other in ((a, b), (b, a)):
        if null.constants == {None}:
            return other._replace(constants=constants)
    common = min(len(a.items), len(b.items))
    return Value(
        deduplicate((*a.taints, *b.taints, *derive((*a.items[common:], *b.items[common:])).taints)),
        tuple(dict.fromkeys((*a.names, *b.names)))[:MAX_NAMES],
        constants,
        _join_text(a.text, b.text),
        a.shape or b.shape,
        tuple(map(join, a.items, b.items)),
        a.complete and b.complete and len(a.items) == len(b.items),
        _join_entries(a.entries, b.entries),
        a.function or b.function,
        a.cls if a.cls is b.cls else None,
    )


def _join_entries(a: Mapping[Key, Value], b: Mapping[Key, Value]) -> Mapping[Key, Value]:
    keys = list({**a, **b})[:MAX_PARTS]
    return {key: join(a.get(key, UNKNOWN), b.get(key, UNKNOWN)) for key in keys}


def _join_text(a: str | None, b: str | None) -> str | None:
    if a == b:
        return a
    a, b = HOLE if a is None else a, HOLE if b is None else b
    same = next((at for at, (left, right) in enumerate(zip(a, b, strict=False)) if left != right), min(len(a), len(b)))
    return _shorten(a[:same] + HOLE + a[same:] + b[same:])


def _shorten(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + HOLE
