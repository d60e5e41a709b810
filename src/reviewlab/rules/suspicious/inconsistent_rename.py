"""The rule `inconsistent-rename`, after the CP-Miner tool's test for a copy that was not fully adapted."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, cite, quote

_MAX_STATEMENTS = 3  # of one copy
_MAX_NODES = 120
_MIN_RENAMED = 2

_Pair = tuple[n.Node, n.Node]


def _find_copies(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    reported = set()
    for siblings in _list_siblings(function):
        for pairs, original in _list_copies(siblings):
            if (found := _find_unrenamed(pairs)) and found[0] not in reported:
                node, meant = found
                reported.add(node)
                title = f"{quote(n.last_name(node))} is left from the code above; elsewhere it became {quote(meant)}"
                evidence = (cite(version, original, "the code that was copied"),)
                yield Hit.at(version, node, title, identity=f"{node.key} {meant}", evidence=evidence)


def _list_siblings(function: n.Function) -> Iterator[Sequence[n.Node]]:
    yield from (block.statements for block in function.find(n.Block) if len(block.statements) > 1)
    yield from (call.keywords for call in function.find(n.Call) if len(call.keywords) > 1)
    yield from (collection.items for collection in function.find(n.Collection))


def _list_copies(siblings: Sequence[n.Node]) -> Iterator[tuple[list[_Pair], n.Node]]:
    """The aligned names of each run that has the shape of the run before it, with the start of that one."""
    is_repeated = [bool(_align(*pair)) for pair in pairwise(siblings)]
    for size in range(1, _MAX_STATEMENTS + 1):
        for start in range(len(siblings) - 2 * size + 1):
            # A copy of several statements starts by setting a variable. In a row of like ones, each is its own copy.
            if is_repeated[start] if size == 1 else isinstance(siblings[start], n.Assign) and not is_repeated[start]:
                aligned = (_align(siblings[at], siblings[at + size]) for at in range(start, start + size))
                if len(found := list(takewhile(bool, aligned))) == size:
                    yield [pair for pairs in found for pair in pairs], siblings[start]


def _align(first: n.Node, second: n.Node) -> list[_Pair]:
    """The names of two pieces of code that have one shape, side by side. Empty if their shapes differ."""
    if first.source.descendant_count != second.source.descendant_count or "import" in first.grammar_type:
        return []
    names: list[_Pair] = []
    pending = [(first, second)]
    while pending:
        one, other = pending.pop()
        if type(one) is not type(other) or len(one.children) != len(other.children) or len(names) > _MAX_NODES:
            return []
        if isinstance(one, n.Name | n.Attribute):
            names.append((one, other))
        elif one.label != other.label and not isinstance(one, n.Literal | n.Keyword):
            return []
        pending += zip(one.children, other.children, strict=True)
    return names


def _find_unrenamed(pairs: list[_Pair]) -> tuple[n.Node, str] | None:
    """The one place in the copy where a variable or member stayed that has another name everywhere else."""
    by_name = group_by(pairs, lambda pair: n.last_name(pair[0]))
    for old, places in by_name.items():
        kept = [other for _, other in places if n.last_name(other) == old]
        renamed = [(one, other) for one, other in places if n.last_name(other) != old]
        if len(kept) == 1 and len(renamed) >= _MIN_RENAMED:
            new, *others = {n.last_name(other) for _, other in renamed}
            is_same_value = any(one.key == kept[0].key and not _is_key(one) for one, _ in renamed)
            # If the original has both names, it relates the two, as in `low = min(low, high)`.
            if is_same_value and not others and new not in by_name:
                return kept[0], new
    return None


def _is_key(node: n.Node) -> bool:
    return isinstance(node.parent, n.KeyValue) and node.parent.name is node


RULE = FileRule(
    name="inconsistent-rename",
    summary="Code is a copy of what is just above it, with one name replaced in every place but one.",
    reason="The copy works on the original's value in that place.",
    advice="Replace the name there too.",
    confidence=0.7,
    defers_to=("repeated-condition",),
    check=lambda context: context.find_new(_find_copies),
    bad=[
        new_file(
            "box.py",
            "def grow(box, size):",
            "    if size.width:",
            "        box.width = size.width",
            "    if size.height:",
            "        box.height = size.width  <- minor",
        ),
        new_method("void fit(Box box)", "x = Math.min(x, box.x);", "y = Math.min(x, box.y);  <- minor"),
        new_file(
            "box.js",
            "const w = read('w')",
            "if (w) setWidth(w)",
            "const h = read('h')",
            "if (w) setHeight(h)  <- minor",
        ),
    ],
    near_misses=[
        new_method("void fit(Box box)", "x = Math.min(x, box.x);", "y = Math.min(y, box.y);"),
        new_method("void fit(Box box)", "x = scale(x, y, box.x);", "y = scale(x, y, box.y);"),
    ],
)
