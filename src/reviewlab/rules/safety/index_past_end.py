"""The rule `index-past-end`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.library import library_of, measured_by
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_reference, is_target, list_handlers_around
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, cite, limit_suspects, quote

if TYPE_CHECKING:
    from reviewlab.analysis.bounds import Bound

_MATCHERS = Pattern(r"Find(String)?Submatch|match|exec")


class _Overrun(NamedTuple):
    access: n.Node
    sequence: n.Node
    bound: "Bound"


def _find_overruns(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    language = version.document.language
    library = library_of(language)
    accesses: list[tuple[n.Node, n.Node, n.Node]] = [(item, item.owner, item.index) for item in function.find(n.Index)]
    accesses += [
        (call, call.receiver, call.args[0])
        for call in function.find(n.Call)
        if call.name in library.getters and call.receiver and len(call.args) == 1
    ]
    sized = _list_sized(function, version) if accesses else set()
    reported = set()
    suspects = (found for found in accesses if found[1].key in sized and is_reference(found[1]))
    for access, sequence, index in limit_suspects(suspects):
        from reviewlab.analysis.bounds import find_overrun

        bound = find_overrun(access, sequence, index, function, language)
        if not bound or bound.node in reported:
            continue
        declared = version.symbols.find_declared_type(sequence)
        is_sequence = bool(library.sequence_type.fullmatch(declared))
        is_store = is_target(access)
        # Other types may number their items from 1, and an array that never fails grows when it is stored into.
        if (is_sequence or not declared) and (not is_store or (is_sequence and library.index_error)):
            reported.add(bound.node)
            yield _build_hit(_Overrun(access, sequence, bound), version, is_sequence)


def _list_sized(function: n.Function, version: ParsedFile) -> set[str]:
    """The values whose length the function takes, or whose indexes it loops over."""
    library = library_of(version.document.language)
    nodes: list[n.Node] = [*function.find(n.Call), *function.find(n.Attribute)]
    sized = [measured_by(node, library) for node in nodes if getattr(node, "name", "") in library.lengths]
    sized += [
        call.args[0] for call in nodes if isinstance(call, n.Call) and call.args and call.name == library.enumerator
    ]
    sized += [loop.iterable for loop in function.find(n.Loop) if library.iterates_indexes]
    return {node.key for node in sized if node}


def _build_hit(overrun: _Overrun, version: ParsedFile, is_sequence: bool) -> Hit:
    access, sequence, bound = overrun
    error = library_of(version.document.language).index_error
    is_certain = bound.is_reached and (is_sequence or not _may_be_a_map(overrun)) and bool(error or _is_needed(access))
    title = f"{quote(access)} {'goes' if bound.is_reached else 'can go'} past the end of {quote(sequence)}"
    if bound.node is not access:
        title += f", given {quote(bound.node)}"
    return Hit.at(
        version,
        access,
        title,
        consequence=f"The last index is one below the length, so this {error or 'gives `undefined`'}.",
        severity="major" if is_certain else "minor",
        evidence=() if bound.node is access else (cite(version, bound.node, "the bound"),),
        exemption=find_exemption(_EXEMPTIONS, overrun),
    )


def _may_be_a_map(overrun: _Overrun) -> bool:
    """Whether a loop would suit a map that is numbered from 1, which has a key equal to its length."""
    access, sequence, bound = overrun
    if any(length.owner.key == sequence.key for length in bound.node.find(n.Attribute) if length.name == "length"):
        return False
    if isinstance(bound.node, n.Call) and bound.node is not access:
        return bound.looks_ahead or (len(bound.node.args) > 1 and bound.node.args[0].text != "0")
    function = access.enclosing(n.Function)
    stores = (store for store in function.find(n.Assign) if store.op == "=") if function else ()
    starts = {store.value.text for store in stores if store.value and store.target.key == access.children[-1].key}
    return bound.looks_ahead or (bound.node is not access and starts != {"0"})


def _is_needed(item: n.Node) -> bool:
    """Whether the code looks inside an item or computes with it, at once or as the first use of its variable."""
    match holder := item.parent:
        case n.Assign(op="=", target=n.Name() as variable) if holder.value is item and holder.parent:
            later = (name for name in holder.parent.find(n.Name) if name.offset >= holder.end_offset)
            use = next((name for name in later if name.id == variable.id), None)
            return use is not None and _is_needed(use)
        case n.Assign():
            return holder.op in ("+=", "-=", "*=") or isinstance(holder.target, n.Collection)
        case n.Operation():
            return holder.op in ("+", "-", "*", "/")
    return isinstance(holder, n.Attribute) and not holder.optional


def _holds_groups(overrun: _Overrun) -> bool:
    function = overrun.access.enclosing(n.Function)
    stores = (one for one in function.find(n.Assign) if one.target.key == overrun.sequence.key) if function else ()
    is_numbered = isinstance(overrun.access.children[-1], n.Literal)
    return is_numbered and any(_MATCHERS.fullmatch(n.last_name(store.value)) for store in stores)


def _is_caught(overrun: _Overrun) -> bool:
    handlers = list_handlers_around(overrun.access)
    return any(word in name for handler in handlers for name in handler.types for word in ("Index", "Lookup", "Key"))


def _is_read_as_optional(overrun: _Overrun) -> bool:
    holder = overrun.access.parent
    if overrun.access.grammar_type != "subscript_expression":
        return False
    # JavaScript's scanners look ahead on purpose, and get `undefined` at the end.
    return overrun.bound.looks_ahead and not (isinstance(holder, n.Attribute) and not holder.optional)


_EXEMPTIONS: list[Exemption[_Overrun]] = [
    Exemption(
        "groups-of-a-match",
        "a match that is not empty has all of its pattern's groups",
        _holds_groups,
        new_file(
            "a.js", "function tag(text) {", "  const hit = TAG.exec(text)", "  if (hit.length > 0) hit[1].trim()", "}"
        ),
    ),
    Exemption(
        "overrun-is-caught",
        "a handler around it expects the index to be out of range",
        _is_caught,
        new_file(
            "rows.py",
            "def pair(rows):",
            "    for i in range(len(rows)):",
            "        try:",
            "            link(rows[i + 1])",
            "        except IndexError:",
            "            pass",
        ),
    ),
    Exemption(
        "missing-item-is-harmless",
        "the code looks at a further item, which is only `undefined` at the end",
        _is_read_as_optional,
        new_file("rows.js", "for (let i = 0; i < rows.length; i++) link(rows[i], rows[i + 1])"),
    ),
]

RULE = FileRule(
    name="index-past-end",
    summary="A loop or a check lets an index reach the length of what it indexes.",
    reason="The last index is one below the length.",
    advice="Stop one earlier: compare with `<`, or subtract one.",
    confidence=0.9,
    cwe=193,
    needs_whole_file=True,
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_overruns),
    bad=[
        new_file("rows.py", "def last(rows: list):", "    return rows[len(rows)]  <- major"),
        new_file(
            "rows.py",
            "def last(rows: list):",
            "    try:",
            "        return pick(rows)",
            "    except IndexError:",
            "        return rows[len(rows)]  <- major",
        ),
        new_file(
            "rows.py", "def show(rows):", "    for i in range(len(rows) + 1):", "        print(rows[i])  <- major"
        ),
        new_file(
            "rows.py",
            "def pair(rows: list):",
            "    for i, row in enumerate(rows):",
            "        link(row, rows[i + 1])  <- major",
        ),
        new_file(
            "rows.py",
            "def pick(rows, i):",
            "    if i > len(rows):",
            "        return None",
            "    return rows[i]  <- minor",
        ),
        new_file("rows.py", "def third(rows):", "    return rows[2] if len(rows) >= 2 else None  <- minor"),
        new_method("void show(List<Row> rows)", "for (int i = rows.size(); i >= 0; i--) print(rows.get(i));  <- major"),
        new_method(
            "void show(int[] rows)", "int n = rows.length;", "for (int i = 0; i <= n; i++) rows[i] = 0;  <- major"
        ),
        new_file("rows.js", "for (let i = 0; i <= rows.length; i++) show(rows[i].name)  <- major"),
        new_file("rows.js", "for (let i = 0; i <= rows.length; i++) show(rows[i])  <- minor"),
        new_file("rows.js", "for (let i = rows.length; i >= 0; i--) sum += rows[i]  <- major"),
        new_file("rows.js", "function tail(rows) {", "  const row = rows[rows.length]  <- major", "  row.mark()", "}"),
        new_file(
            "rows.py", "def show(rows):", "    for i in range(1, len(rows) + 1):", "        print(rows[i])  <- minor"
        ),
        new_file(
            "rows.go",
            "package rows",
            "func pair(rows []Row) {",
            "\tfor i := range rows { link(rows[i+1]) }  <- major",
            "}",
        ),
    ],
    near_misses=[
        new_method("void show(Map<Integer, Row> rows)", "for (int i = 1; i <= rows.size(); i++) print(rows.get(i));"),
        new_file("rows.py", "def add(rows: list):", "    end = len(rows)", "    fill(rows)", "    return rows[end]"),
        new_method("void show(int[] rows)", "int i = rows.length;", "while (i-- > 0) print(rows[i]);"),
        new_file("rows.py", "def number(ids, name):", "    ids[len(ids)] = name"),
        new_file(
            "rows.py", "def pair(rows):", "    for i in range(0, len(rows), 2):", "        link(rows[i], rows[i + 1])"
        ),
        new_file(
            "rows.py",
            "def pair(rows):",
            "    for i in range(len(rows)):",
            "        if i + 1 < len(rows): link(rows[i + 1])",
        ),
        new_method("void show(int[] rows)", "for (int i = rows.length; i > 0; i--) print(rows[i - 1]);"),
        new_method(
            "void show(char[] s)", "for (int i = 0; i <= s.length; i++) if (i == s.length || s[i] == ',') cut(i);"
        ),
        new_file("rows.js", "rows[rows.length] = row"),
        new_file(
            "rows.js", "function add(row) {", "  const at = rows.length", "  rows[at] = row", "  rows[at].draw()", "}"
        ),
        new_file("rows.go", "package rows", "func last(rows map[int]Row) Row { return rows[len(rows)] }"),
    ],
)
