"""The rule `assignment-without-effect`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.correctness._expressions import is_reference, make_exact_key
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, cite, quote

_MAX_RUN = 50  # of assignments that are compared with each other


def _find_lost_values(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    # Outside a function, `name = name` copies from an outer scope, and the statements are not all there.
    for block in (block for block in function.find(n.Block) if function.name or block is not function.body):
        unread: dict[str, n.Assign] = {}
        for store in block.statements:
            if not (isinstance(store, n.Assign) and store.op == "=" and store.value and is_reference(store.target)):
                unread.clear()
                continue
            if store.target.key == store.value.key and not store.type:
                yield Hit.at(version, store, f"{quote(store.target)} is assigned to itself")
            _forget_read(unread, store)
            first = unread.get(store.target.key)
            if first and not store.type and _is_worth_keeping(first, store):
                title = f"{quote(store.target)} is assigned again before the value from line {first.line} is used"
                yield Hit.at(version, store, title, evidence=(cite(version, first, "the value that is lost"),))
            unread[store.target.key] = store
    for literal in function.find(n.Collection):
        if literal.grammar_type == "object":
            yield from _find_repeated_keys(literal, version)


def _forget_read(unread: dict[str, n.Assign], store: n.Assign) -> None:
    """Drops the values that a statement may read. A call may read any member."""
    read = [node for part in (store.value, *store.target.children[1:]) if part for node in part.walk()]
    for node in read:
        unread.pop(node.key, None)
    if isinstance(store.target, n.Attribute | n.Index):
        for node in store.target.owner.walk():
            unread.pop(node.key, None)
    names = {node.id for node in read if isinstance(node, n.Name) and not isinstance(node.parent, n.Attribute)}
    names |= {n.dotted(call.receiver) for call in read if isinstance(call, n.Call)} | {n.dotted(store.target)}
    is_opaque = any(
        isinstance(node, n.Function | n.Unary) or (isinstance(node, n.Call) and not node.receiver) for node in read
    )
    if len(unread) > _MAX_RUN:
        unread.clear()
    for key, earlier in list(unread.items()):
        if not isinstance(earlier.target, n.Name) and (
            is_opaque or any(name.id in names for name in earlier.target.find(n.Name))
        ):
            del unread[key]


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
    summary="A variable is assigned to itself, or a value is overwritten before anything reads it.",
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
        new_file("box.py", "class Box:", "    unit = unit"),
        new_file("box.go", "package box", "func ship(box Box) {", "\tfor range 2 { box := box; go send(&box) }", "}"),
    ],
)
