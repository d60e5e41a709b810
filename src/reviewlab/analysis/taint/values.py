"""What is known about a value without running the code. Every part has a size limit, so no input can grow one far."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Literal, NamedTuple

from reviewlab.analysis.syntax import nodes as n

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
# A `wrapper` was built from the whole request. `entities` marks an XML parser that resolves external ones.
Origin = Literal["request", "wrapper", "random", "entities"]


class TaintStep(NamedTuple):
    node: n.Node
    note: str


class Taint(NamedTuple):
    """One way by which a value depends on a source, which is the first of the `steps`.

    `cleared` holds the kinds of sink that it is safe for. `doubt` says why it may be safe for the others too.
    """

    origin: Origin
    steps: tuple[TaintStep, ...]
    cleared: frozenset[str] = frozenset()
    doubt: str = ""

    @property
    def source(self) -> n.Node:
        return self.steps[0].node

    def shares_lineage(self, other: "Taint") -> bool:
        """Whether one was made from the other."""
        return all(own == theirs for own, theirs in zip(self.steps, other.steps, strict=False))


class Value(NamedTuple):
    """`taints` leave out those of `items` (a list's first places) and `entries` (a map's keys, an object's fields).

    `names` are the dotted paths that it goes by, `constants` all that it can be, and `text` its pattern if it is
    a string. A list is `complete` if it has no more than its `items`.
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
        return distinct(taint for part in (self, *self.items, *self.entries.values()) for taint in part.taints)

    @property
    def is_untrusted(self) -> bool:
        return any(taint.origin == "request" for taint in self.all_taints)

    def flat(self) -> "Value":
        """As it is kept inside another value: without places of its own."""
        if not (self.items or self.entries or self.complete):
            return self
        return self._replace(taints=self.all_taints, items=(), entries={}, complete=False)

    def variable(self) -> "Value":
        """As it is where other code may have changed it."""
        return self._replace(constants=frozenset(), complete=False)

    def named(self, *names: str) -> "Value":
        return self._replace(names=tuple(dict.fromkeys((*names, *self.names)))[:_MAX_NAMES])

    def plus(self, taints: Iterable[Taint]) -> "Value":
        return self._replace(taints=distinct((*self.taints, *taints)))

    def changed(self, change: Callable[[Taint], Taint | None]) -> "Value":
        """With each taint replaced, or dropped where `change` gives None."""
        if not (self.taints or self.items or self.entries):
            return self
        return self._replace(
            taints=tuple(filter(None, map(change, self.taints))),
            items=tuple(item.changed(change) for item in self.items),
            entries={key: entry.changed(change) for key, entry in self.entries.items()},
        )

    def through(self, node: n.Node, note: str) -> "Value":
        step = TaintStep(node, note)
        return self.changed(
            lambda taint: taint._replace(steps=(*taint.steps, step)) if len(taint.steps) < _MAX_STEPS else taint
        )

    def doubted(self, why: str) -> "Value":
        return self.changed(lambda taint: taint._replace(doubt=taint.doubt or why))

    def cleared(self, kinds: Iterable[str]) -> "Value":
        added = frozenset(kinds)
        return self.changed(lambda taint: taint._replace(cleared=taint.cleared | added))

    def trusted(self) -> "Value":
        """Parsing a number makes input safe, but leaves a random one as easy to guess."""
        return self.changed(lambda taint: None if taint.origin == "request" else taint)


UNKNOWN = Value()


def source(origin: Origin, node: n.Node, note: str, doubt: str = "") -> Value:
    return Value((Taint(origin, (TaintStep(node, note),), doubt=doubt),))


def constant(value: Constant) -> Value:
    if isinstance(value, str) and len(value) > MAX_TEXT:
        return Value(text=value[:MAX_TEXT] + HOLE)
    return Value(constants=frozenset([value]), text=value if isinstance(value, str) else None)


def sequence(items: Iterable[Value]) -> Value:
    flat = [item.flat() for item in items]
    rest = derived(flat[MAX_PARTS:]).taints
    return Value(rest, shape="list", items=tuple(flat[:MAX_PARTS]), complete=len(flat) <= MAX_PARTS)


def derived(values: Iterable[Value]) -> Value:
    """Something unknown that was made from these."""
    return Value(distinct(taint for value in values for taint in value.all_taints))


def concatenation(values: list[Value]) -> Value:
    text = "".join(HOLE if value.text is None else value.text for value in values)
    if HOLE not in text and all(value.is_constant for value in values):
        return constant(text)
    result = derived(values)._replace(text=_shortened(text))
    # After a start that the program worked out, input no longer chooses the site.
    has_own_start = not values[0].all_taints and (values[0].text is None or HOLE in values[0].text)
    return result.cleared(["redirect"]) if has_own_start else result


def extended(names: Iterable[str], member: str) -> tuple[str, ...]:
    return tuple(".".join([*name.split(".")[1 - _MAX_PATH :], member]) for name in names) or (member,)


def distinct(taints: Iterable[Taint]) -> tuple[Taint, ...]:
    """One of each sort. Past the limit, the most dangerous are kept."""
    sorts: dict[object, Taint] = {}
    for taint in taints:
        sorts.setdefault((taint.source, taint.origin, taint.cleared, bool(taint.doubt)), taint)
    if len(sorts) <= _MAX_TAINTS:
        return tuple(sorts.values())
    return tuple(sorted(sorts.values(), key=lambda taint: (len(taint.cleared), bool(taint.doubt)))[:_MAX_TAINTS])


def any_of(values: Iterable[Value]) -> Value:
    listed = list(values)
    return reduce(either, listed) if listed else UNKNOWN


def either(a: Value, b: Value) -> Value:
    """A value that is one of the two."""
    if a is b:
        return a
    constants = a.constants | b.constants if a.constants and b.constants else frozenset()
    constants = constants if len(constants) <= _MAX_CONSTANTS else frozenset()
    for null, other in ((a, b), (b, a)):
        if null.constants == {None}:
            return other._replace(constants=constants)
    common = min(len(a.items), len(b.items))
    return Value(
        distinct((*a.taints, *b.taints, *derived((*a.items[common:], *b.items[common:])).taints)),
        tuple(dict.fromkeys((*a.names, *b.names)))[:_MAX_NAMES],
        constants,
        _either_text(a.text, b.text),
        a.shape or b.shape,
        tuple(map(either, a.items, b.items)),
        a.complete and b.complete and len(a.items) == len(b.items),
        _either_entries(a.entries, b.entries),
        a.function or b.function,
    )


def _either_entries(a: Mapping[Key, Value], b: Mapping[Key, Value]) -> Mapping[Key, Value]:
    keys = list({**a, **b})[:MAX_PARTS]
    return {key: either(a.get(key, UNKNOWN), b.get(key, UNKNOWN)) for key in keys}


def _either_text(a: str | None, b: str | None) -> str | None:
    if a == b:
        return a
    a, b = HOLE if a is None else a, HOLE if b is None else b
    same = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    return _shortened(a[:same] + HOLE + a[same:] + b[same:])


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + HOLE
