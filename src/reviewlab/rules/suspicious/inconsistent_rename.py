"""The rule `inconsistent-rename`, after the CP-Miner tool's test for a copy that was not fully adapted."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from reviewlab.analysis.compare.checks import find_exit
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import is_callee, is_key
from reviewlab.core.text import split_words
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, cite, quote

_MAX_STATEMENTS = 3  # of one copy
_MAX_NODES = 120
_MIN_RENAMED = 2

_Pair = tuple[n.Node, n.Node]
_Leftover = tuple[n.Node, str]  # a name in the copy, and what it became elsewhere


def _find_copies(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    reported = set()
    for found, original in _list_leftovers(function):
        if found and found[0] not in reported:
            node, meant = found
            reported.add(node)
            title = f"{quote(n.last_name(node))} is left from the code above; elsewhere it became {quote(meant)}"
            evidence = (cite(version, original, "the code that was copied"),)
            yield Hit.at(version, node, title, identity=f"{node.key} {meant}", evidence=evidence)


def _list_leftovers(function: n.Function) -> Iterator[tuple[_Leftover | None, n.Node]]:
    for siblings in _list_siblings(function):
        yield from ((_find_unrenamed(pairs, _MIN_RENAMED), original) for pairs, original in _list_copies(siblings))
        yield from ((_find_stale_test(first, second), first) for first, second in pairwise(siblings))
        yield from ((_find_stale_operand(first, second), first) for first, second in pairwise(siblings))
    for chain in (chain for chain in function.find(n.Operation) if chain.op in ("and", "or")):
        tests = chain.operands
        # Pairs of bounds, as in `x > 0 and x < w and y > 0 and y < h`.
        for at in range(0, len(tests) - 3, 2):
            low, high = _align(tests[at], tests[at + 2]), _align(tests[at + 1], tests[at + 3])
            if low and high and all(_is_one_of(test, "<", "<=", ">", ">=") for test in tests[at : at + 4]):
                yield _find_unrenamed(low + high, 1), tests[at]
        # Field by field, as in `a.x == b.x and a.y == b.y`.
        for first, second in pairwise(tests):
            if _is_one_of(first, *(("==", "equals") if chain.op == "and" else ("!=",))):
                names = [pair for pair in _align(first, second) if not _is_an_owner(pair[0])]
                yield _find_unrenamed(names, 1, same_value=False), first


def _is_an_owner(node: n.Node) -> bool:
    return isinstance(node.parent, n.Attribute) and not is_callee(node.parent)


def _is_one_of(test: n.Node, *operations: str) -> bool:
    return (test.op if isinstance(test, n.Operation) else n.last_name(test)) in operations


def _find_stale_test(first: n.Node, second: n.Node) -> _Leftover | None:
    """Of two `if`s with one condition, the second's tested name, if only the first's branch is about it."""
    if not (isinstance(first, n.If) and isinstance(second, n.If) and first.condition.key == second.condition.key):
        return None
    if not _align(first, second):
        return None
    own, other = (split_words(branch.then.text) for branch in (first, second))
    meant = next((word for word in other if word not in own), "")
    for node in second.condition.walk():
        words = set(split_words(n.last_name(node))) if isinstance(node, n.Name | n.Attribute) else set()
        if meant and words and words <= set(own) and not words <= set(other):
            return node, meant
    return None


def _find_stale_operand(first: n.Node, second: n.Node) -> _Leftover | None:
    """Of two guards with one shape, a name that is left in a part of the second which the first has settled."""
    if not (isinstance(first, n.If) and isinstance(second, n.If) and _is_one_of(first.condition, "or")):
        return None
    found = _find_unrenamed(_align(first.condition, second.condition), 1) if find_exit(first.then) else None
    settled = {test.key for test in first.condition.children}
    stale = (node for test in second.condition.children if test.key in settled for node in test.walk())
    return found if found and found[0] in stale else None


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
            is_label = one.parent and one.parent.grammar_type == "jsx_attribute" and one.parent.children[0] is one
            names += [] if is_label else [(one, other)]
        elif one.label != other.label and not isinstance(one, n.Literal | n.Keyword):
            return []
        pending += zip(one.children, other.children, strict=True)
    return names


def _find_unrenamed(pairs: list[_Pair], least: int, *, same_value: bool = True) -> _Leftover | None:
    """The one place in the copy where a variable or member stayed that has another name everywhere else."""
    by_name = group_by(pairs, lambda pair: n.last_name(pair[0]))
    for old, places in by_name.items():
        kept = [other for _, other in places if n.last_name(other) == old]
        renamed = [(one, other) for one, other in places if n.last_name(other) != old]
        if len(kept) == 1 and len(renamed) >= least:
            new, *others = {n.last_name(other) for _, other in renamed}
            is_same_value = any(one.key == kept[0].key and not is_key(one) for one, _ in renamed)
            # If the original has both names, it relates the two, as in `low = min(low, high)`.
            if is_same_value == same_value and not others and new not in by_name:
                return kept[0], new
    return None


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
        new_method("boolean fits(Box box)", "return width == box.width && height == box.width;  <- minor"),
        new_method("boolean holds(int x, int y)", "return x >= 0 && x < width && y >= 0 && x < height;  <- minor"),
        new_file(
            "box.py",
            "def check(box, faults):",
            '    if not box.lid: faults.append("no lid")',
            '    if not box.lid: faults.append("no label")  <- minor',
        ),
        new_method("void fit(int w, int h)", "if (w < 1 || w > 9) return;", "if (h < 1 || w > 9) return;  <- minor"),
    ],
    near_misses=[
        new_file("box.js", "const isGiven = lid.query.lid != null || lid.query.cap != null"),
        new_method("void fit(int w, int h)", "if (w < 1 || w > 9) return;", "if (h < 1 || w > 5) return;"),
        new_file("box.jsx", "if (lid) show(<Box lid={lid} />)", "if (cap) show(<Box lid={cap} />)"),
        new_method("boolean isCalled(String name)", "return box.name == name || box.alias == name;"),
        new_method("void pack(Box box)", "if (box.isOpen) box.fill();", "if (box.isOpen) box.weigh();"),
        new_method("void fit(Box box)", "x = Math.min(x, box.x);", "y = Math.min(y, box.y);"),
        new_method("void fit(Box box)", "x = scale(x, y, box.x);", "y = scale(x, y, box.y);"),
    ],
)
