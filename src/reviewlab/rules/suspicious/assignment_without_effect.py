"""The rule `assignment-without-effect`."""

from collections.abc import Iterator
from itertools import pairwise

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_reference, make_exact_key
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, cite, quote


def _find_lost_values(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for store in function.find(n.Assign):
        if store.value and store.target.key == store.value.key and _misses_parameter(store, version):
            yield Hit.at(version, store, f"{quote(store.target)} is assigned to itself")
    # The statements outside any function are not all there, nor in a row.
    for block in (block for block in function.find(n.Block) if function.name or block is not function.body):
        for first, second in pairwise(block.statements):
            if isinstance(first, n.Assign) and isinstance(second, n.Assign) and _overwrites(second, first):
                title = f"{quote(second.target)} is assigned again before the value from line {first.line} is used"
                yield Hit.at(version, second, title, evidence=(cite(version, first, "the value that is lost"),))
    for literal in function.find(n.Collection):
        if literal.grammar_type == "object":
            yield from _find_repeated_keys(literal, version)


def _misses_parameter(store: n.Assign, version: ParsedFile) -> bool:
    """Whether `a = a` or `self.a = self.a` stands for `self.a = a`. Any other such assignment is only idle."""
    function, definition = store.enclosing(n.Function), version.document.definition_at(store.line)
    if not (function and definition and definition.owner) or store.op != "=" or store.type:
        return False
    name = n.last_name(store.target)
    is_stored = any(
        other.target.key != store.target.key and n.last_name(other.target) == name for other in function.find(n.Assign)
    )
    return name in function.parameter_names and not is_stored


def _overwrites(second: n.Assign, first: n.Assign) -> bool:
    target = second.target
    is_same = first.target.key == target.key and make_exact_key(first.target) == make_exact_key(target)
    if not is_same or (first.op, second.op) != ("=", "=") or second.type or not second.value:
        return False
    root = next(target.find(n.Name), None)
    # Any use of the object may read the member, or depend on it.
    is_read = any(root and name.id == root.id for name in second.value.find(n.Name))
    return is_reference(target) and not is_read and _is_worth_keeping(first, second)


def _is_worth_keeping(first: n.Assign, second: n.Assign) -> bool:
    """Whether the first value is more than a placeholder, or a result that is named only out of habit."""
    value = first.value
    if not value or n.dotted(first.target) == "_" or (isinstance(value, n.Literal) and not value.value):
        return False
    if isinstance(first.target, n.Name):
        # Go's `err` is the one result that must not be dropped.
        return first.target.id == "err" or (isinstance(value, n.Name | n.Attribute | n.Index) and not first.type)
    return not (isinstance(value, n.Collection) and not value.items) and first.key != second.key


def _find_repeated_keys(literal: n.Collection, version: ParsedFile) -> Iterator[Hit]:
    seen: dict[object, n.KeyValue] = {}
    for entry in literal.items:
        if isinstance(entry, n.KeyValue) and isinstance(entry.name, n.Name | n.Literal):
            first = seen.setdefault(entry.name.id if isinstance(entry.name, n.Name) else entry.name.value, entry)
            if first is not entry and make_exact_key(first.value) != make_exact_key(entry.value):
                title = f"The key {quote(entry.name)} is given again, so its value from line {first.line} is lost"
                yield Hit.at(version, entry.name, title, evidence=(cite(version, first, "the value that is lost"),))


RULE = FileRule(
    name="assignment-without-effect",
    summary="A parameter or its field is assigned to itself, or a value is overwritten before anything reads it.",
    reason="One of the names was most likely meant to be another, which is now left unset.",
    advice="Correct the name, or delete the assignment.",
    confidence=0.8,
    cwe=563,
    needs_whole_file=True,
    check=lambda context: context.find_new(_find_lost_values),
    bad=[
        new_method("void setName(String name)", "name = name;  <- minor"),
        new_file(
            "box.py", "def fit(box, size):", "    box.width = size.width", "    box.width = size.height  <- minor"
        ),
        new_file("box.js", "const box = {", "  width: 2,", "  width: 3,  <- minor", "}"),
        new_file(
            "box.go",
            "package box",
            "func ship() error {",
            "\terr := pack()",
            "\terr = send()  <- minor",
            "\treturn err",
            "}",
        ),
    ],
    near_misses=[
        new_file("box.py", "def fit(box, size):", "    box.width = size.width", "    box.width = box.clamp()"),
        new_file("box.py", "def fit(box, size):", "    box.width = None", "    box.width = size.width"),
        new_file("box.py", "def fit(grid):", "    grid[0, 1] = 5", "    grid[0, 2] = 6"),
        new_file("box.py", "class Box:", "    unit = unit"),
        new_file(
            "box.js",
            "function grow(box) {",
            "  box.style.height = 'auto'",
            "  box.style.height = box.scrollHeight",
            "}",
        ),
        new_file("box.go", "package box", "func ship(box Box) {", "\tfor range 2 { box := box; go send(&box) }", "}"),
    ],
)
