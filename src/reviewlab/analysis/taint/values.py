"""The abstract values of taint analysis. Every part has a size limit, so no input can make one large."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewlab.analysis.syntax import nodes as n

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.classes import ClassSymbol

HOLE = "\0"  # stands for the unknown part of a string
MAX_TEXT = 300
MAX_PARTS = 40
_MAX_TAINTS = 8
_MAX_STEPS = 20
_MAX_CONSTANTS = 6
_MAX_NAMES = 4
_MAX_PATH = 6

Constant = str | int | float | bool | None
Key = tuple[Constant, ...]
# `entities` marks an XML parser that resolves external ones.
Origin = Literal["request", "random", "entities"]


class TaintStep(NamedTuple):
    """One step on the path from a source to a sink."""

    node: n.Node
    note: str


class Presumption(NamedTuple):
    """A call whose code was not understood, and whose name says that it sanitises or only looks something up."""

    role: Literal["sanitiser", "lookup"]
    name: str
    kinds: frozenset[str] = frozenset()  # of sink; empty for all

    def covers(self, kind: str) -> bool:
        return not self.kinds or kind in self.kinds


class Taint(NamedTuple):
    """One path from a source, the first of the `steps`, to a value.

    `cleared` holds the kinds of sink that it is sanitised for. `uncertainty` says why it may be safe for the others
    too.
    """

    origin: Origin
    steps: tuple[TaintStep, ...]
    cleared: frozenset[str] = frozenset()
    uncertainty: str = ""
    presumptions: frozenset[Presumption] = frozenset()

    @property
    def source(self) -> n.Node:
        return self.steps[0].node

    def shares_lineage(self, other: "Taint") -> bool:
        """Whether one was made from the other."""
        return all(own == theirs for own, theirs in zip(self.steps, other.steps, strict=False))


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
    function: n.Function | None = None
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
        return deduplicate(taint for part in (self, *self.items, *self.entries.values()) for taint in part.taints)

    @property
    def is_untrusted(self) -> bool:
        taints = (taint for taint in self.all_taints if taint.origin == "request")
        return any(all(presumption.kinds for presumption in taint.presumptions) for taint in taints)

    def flatten(self) -> "Value":
        """The value without its items and entries, as it is kept inside another."""
        if not (self.items or self.entries or self.complete):
            return self
        return self._replace(taints=self.all_taints, items=(), entries={}, complete=False)

    def widen(self) -> "Value":
        """The value without what other code may have changed: its constants and its length."""
        return self._replace(constants=frozenset(), complete=False)

    def add_names(self, *names: str) -> "Value":
        return self._replace(names=tuple(dict.fromkeys((*names, *self.names)))[:_MAX_NAMES])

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
        return self.map_taints(lambda taint: taint._replace(uncertainty=taint.uncertainty or why))

    def sanitise(self, kinds: Iterable[str]) -> "Value":
        added = frozenset(kinds)
        return self.map_taints(lambda taint: taint._replace(cleared=taint.cleared | added))

    def presume(self, presumption: Presumption) -> "Value":
        def add(taint: Taint) -> Taint:
            is_covered = any(known.kinds in (frozenset(), presumption.kinds) for known in taint.presumptions)
            return taint if is_covered else taint._replace(presumptions=taint.presumptions | {presumption})

        return self.map_taints(lambda taint: add(taint) if taint.origin == "request" else taint)

    def untaint(self) -> "Value":
        """The value without request taint. Parsing a number makes input safe, but a random one stays predictable."""
        return self.map_taints(lambda taint: None if taint.origin == "request" else taint)


UNKNOWN = Value()


def make_source(origin: Origin, node: n.Node, note: str, uncertainty: str = "") -> Value:
    return Value((Taint(origin, (TaintStep(node, note),), uncertainty=uncertainty),))


def constant(value: Constant) -> Value:
    if isinstance(value, str) and len(value) > MAX_TEXT:
        return Value(text=value[:MAX_TEXT] + HOLE)
    return Value(constants=frozenset([value]), text=value if isinstance(value, str) else None)


def sequence(items: Iterable[Value]) -> Value:
    flat = [item.flatten() for item in items]
    rest = derive(flat[MAX_PARTS:]).taints
    return Value(rest, shape="list", items=tuple(flat[:MAX_PARTS]), complete=len(flat) <= MAX_PARTS)


def derive(values: Iterable[Value]) -> Value:
    """An unknown value that was computed from these."""
    return Value(deduplicate(taint for value in values for taint in value.all_taints))


def concatenate(values: list[Value]) -> Value:
    text = "".join(HOLE if value.text is None else value.text for value in values)
    if HOLE not in text and all(value.is_constant for value in values):
        return constant(text)
    result = derive(values)._replace(text=_shorten(text))
    # After a start that the program worked out, input no longer chooses the site.
    has_own_start = not values[0].all_taints and (values[0].text is None or HOLE in values[0].text)
    return result.sanitise(["redirect"]) if has_own_start else result


def extend_names(names: Iterable[str], member: str) -> tuple[str, ...]:
    return tuple(".".join([*name.split(".")[1 - _MAX_PATH :], member]) for name in names) or (member,)


def deduplicate(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    """The taints without duplicates. Past the limit, the most dangerous are kept."""
    sorts: dict[object, Taint] = {}
    for taint in taints:
        sorts.setdefault(
            (taint.source, taint.origin, taint.cleared, bool(taint.uncertainty), taint.presumptions), taint
        )
    if len(sorts) <= _MAX_TAINTS:
        return tuple(sorts.values())
    return tuple(sorted(sorts.values(), key=_rank)[:_MAX_TAINTS])


def _rank(taint: Taint) -> tuple[int, int, bool]:
    return len(taint.presumptions), len(taint.cleared), bool(taint.uncertainty)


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
        tuple(dict.fromkeys((*a.names, *b.names)))[:_MAX_NAMES],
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
