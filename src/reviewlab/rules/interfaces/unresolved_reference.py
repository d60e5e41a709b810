"""The rule `unresolved-reference`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee, is_overwritten
from reviewlab.core.finding import Severity
from reviewlab.core.paths import is_test
from reviewlab.core.text import find_words
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.interfaces._new_calls import may_be_misread
from reviewlab.rules.repeats import merge_repeats
from reviewlab.rules.rule import FileContext, Hit, ProjectContext, ProjectRule, quote

if TYPE_CHECKING:
    from reviewlab.analysis.references import Reference

_Candidate = tuple["Reference", ParsedFile]
_UNDECLARED = (
    "Unless it is a global, reading it throws. Outside strict mode, assigning it makes one that all calls share."
)


def check(hits: list[Hit], _: ProjectContext) -> Iterator[Hit]:
    """One missing definition is one finding, however many files use it."""
    return merge_repeats(sorted(hits, key=lambda hit: (hit.path, hit.line)))


def _collect(context: FileContext) -> Iterator[Hit]:
    # A component's markup and compiler supply names too.
    if not context.file.new_path or context.path in context.change_index.extracts:
        return
    found = [one for one in _find_in_new_code(context) if not may_be_misread(context.new, one.line)]
    if not found:
        return
    known = set(map(_identify, _find_in_old_code(context, {reference.name for reference in found})))
    for reference in sorted(found, key=lambda reference: reference.line):
        if (identity := _identify(reference)) not in known and (severity := _rate(reference, context)):
            known.add(identity)
            yield _build_hit(reference, identity, severity, context.new)


def _find_in_new_code(context: FileContext) -> Iterator["Reference"]:
    """What the added lines refer to, and the uses of any name that a removed line may have declared."""
    from reviewlab.analysis.references import find_broken_imports, find_broken_references

    added, new = context.file.added, context.new
    yield from find_broken_imports(new.symbols, (one for one in new.document.imports if one.line in added))
    removed = find_words("\n".join(context.file.removed.values()))

    def is_chosen(node: n.Node) -> bool:
        return node.line in added or node.end_line in added or (isinstance(node, n.Name) and node.id in removed)

    for function in (pair.after for pair in context.pairs if pair.after):
        yield from find_broken_references(new.symbols, function, is_chosen)
    unimported = {one.alias for one in context.old.document.imports} - {one.alias for one in new.document.imports}
    yield from _find_named(new, unimported - {""})


def _find_in_old_code(context: FileContext, names: set[str]) -> Iterator["Reference"]:
    from reviewlab.analysis.references import find_broken_imports

    if context.file.old_path:
        yield from find_broken_imports(context.old.symbols, context.old.document.imports)
        yield from _find_named(context.old, names)


def _find_named(version: ParsedFile, names: set[str]) -> Iterator["Reference"]:
    from reviewlab.analysis.references import find_broken_references

    def is_chosen(node: n.Node) -> bool:
        return (node.name if isinstance(node, n.Keyword) else n.last_name(node)) in names

    for definition in version.document.outline if names & find_words(version.document.text) else ():
        if definition.kind != "class" and names & find_words(definition.text):
            yield from find_broken_references(version.symbols, definition.node, is_chosen)


def _identify(reference: "Reference") -> str:
    return f"{reference.kind} {reference.owner.qualified_name} {reference.name}"


def _rate(reference: "Reference", context: FileContext) -> Severity | None:
    """Without static types, a missing member is only undefined, which fails when it is used in turn."""
    from reviewlab.analysis.languages.unbound import load_unbound

    version, node = context.new, reference.node
    file = version.symbols
    if is_test(getattr(reference.owner, "path", "")):
        return None  # a test's stand-in for a library's class
    if isinstance(node, n.Name):
        old = (name for pair in context.pairs if pair.before for name in pair.before.find(n.Name))
        was_bound = any(name.id == node.id and context.old.symbols.resolve(name) for name in old)
        return "minor" if not was_bound and load_unbound(file).may_be_global(node, file) else "major"
    is_checked = file.semantics.static_types and not (node and load_unbound(file).escapes_checks(node, file))
    if is_checked or reference.kind == "module":
        return "major"
    if not node:
        is_linked = version.lines[reference.line - 1].lstrip().startswith(("import", "export"))
        is_used = re.search(rf"(?<![\w.]){re.escape(reference.name)}(\(|\.\w)", version.document.text)
        return "major" if is_linked or is_used else "minor"
    is_opened = isinstance(node.parent, n.Attribute | n.Index) and node.parent.owner is node
    return "major" if is_callee(node) or is_opened else None


def _build_hit(reference: "Reference", identity: str, severity: Severity, version: ParsedFile) -> Hit:
    name, owner = quote(reference.name), reference.owner
    title = f"{name} is not defined or imported" if reference.kind == "name" else f"The project has no {name}"
    if reference.kind == "member":
        title = f"{quote(owner.name)} has no {name}"
        if meant := _find_similar(reference):
            title += f"; did you mean {quote(meant)}?"
    elif reference.node and is_overwritten(reference.node):
        title = f"{name} is assigned, but never declared"
    definition = version.document.definition_at(reference.line)
    return Hit(
        version.path, "new", reference.line, reference.line, title,
        identity=f"{definition.name if definition else ''} {identity}",
        quote=reference.name.rpartition(".")[2],
        consequence=_UNDECLARED if reference.kind == "name" and severity == "minor" else "",
        severity=severity,
        exemption=find_exemption(_EXEMPTIONS, (reference, version)),
    )  # fmt: skip


def _find_similar(reference: "Reference") -> str:
    from difflib import get_close_matches

    from reviewlab.analysis.symbols.classes import ClassSymbol
    from reviewlab.analysis.symbols.module import ModuleSymbol

    names = reference.owner.members() if isinstance(reference.owner, ClassSymbol | ModuleSymbol) else {}
    return "".join(get_close_matches(reference.name, names, n=1, cutoff=0.75))


def _is_tested(candidate: _Candidate) -> bool:
    reference, version = candidate
    if not (node := reference.node) or not version.symbols.scoping.is_dynamic or not node.parent:
        return False
    if node.parent.text.startswith(f"{node.text}?."):
        return True
    from reviewlab.analysis.cfg.flow import analyse_flow

    function = node.enclosing(n.Function)
    tests = analyse_flow(function, version.document.language).tests_at(node) if function else []
    mentions = [part for test in tests for part in test.node.walk()]
    # A type guard or an assertion function gives the value that it is handed another type.
    if function and isinstance(node, n.Attribute) and version.symbols.semantics.static_types:
        calls = (call for call in function.find(n.Call) if call.offset < node.offset)
        given = (call for call in calls if any(argument.key == node.owner.key for argument in call.args))
        if any(call in mentions or _asserts(call, version) for call in given):
            return True
    return any(
        part.key == node.key or (isinstance(part, n.Literal) and part.value == reference.name) for part in mentions
    )


def _asserts(call: n.Call, version: ParsedFile) -> bool:
    target = version.symbols.target(call)
    return "asserts " in target.function.text if target and target.function else "assert" in call.callee.text


def _is_suppressed(candidate: _Candidate) -> bool:
    reference, version = candidate
    nearby = "\n".join(version.lines[max(reference.line - 2, 0) : reference.line])
    return re.search(r"@ts-(expect-error|ignore)|eslint-disable.*no-undef", nearby) is not None


_EXEMPTIONS: list[Exemption[_Candidate]] = [
    Exemption(
        "member-tested-first",
        "the code first tests whether it is there",
        _is_tested,
        new_file("job.js", "class Job {", "  stop() { if (this.onStop) this.onStop(); }", "}"),
    ),
    Exemption(
        "known-to-the-author",
        "a comment tells the compiler or linter that it exists at run time",
        _is_suppressed,
        new_file("job.ts", "class Job {", "  // @ts-expect-error", "  stop() { this.onStop(); }", "}"),
    ),
]

RULE = ProjectRule(
    name="unresolved-reference",
    summary="New code uses a name, a member or a module of the project that does not exist.",
    reason="The code does not compile, or fails as soon as the line runs.",
    advice="Correct the name, or add the definition or import that is missing.",
    severity="major",
    confidence=0.9,
    languages=("Java", "JavaScript", "TypeScript", "Go"),
    defers_to=["caller-left-behind"],
    needs_whole_file=True,
    collect=_collect,
    check=check,
    exemptions=_EXEMPTIONS,
    bad=[
        Example({"cart.js": """
             class Cart {
               listItems() { return []; }
            +  count() { return this.getItems().length; }  <- major
             }
        """}),
        Example({
            "dates.ts": "export const formatDate = (day: Date) => day.toISOString();",
            "row.ts": '+import { formatDay } from "./dates";  <- major',
        }),
        Example({
            "dates.js": "function pad(day) {}\nmodule.exports = { format() {} };",
            "row.js": '+const { pad } = require("./dates");  <- major\n+pad(1);',
        }),
        Example({
            "dates.ts": "export const pad = 2;",
            "cell.ts": '+import { formatDay } from "./dates";  <- major',
            "row.ts": '+import { formatDay } from "./dates";',
        }),
        Example({"rows.ts": """
             export interface Row { title: string }
            +export const show = (row: Row) => row.heading;  <- major
        """}),
        Example({"Cart.java": """
             @Getter class Cart implements AutoCloseable {
                 private int total;
            +    int owed() { return getSubtotal() + getTotal(); }  <- major
             }
        """}),
        Example({"Cart.java": """
             class Cart {
                 enum State { OPEN, PAID }
            +    State close() { return State.CLOSED; }  <- major
             }
        """}),
    ],
    near_misses=[
        new_file("a.ts", 'export enum Size { Big = "big" }', "const show = (size: Size) => size.toUpperCase();"),
        new_file("row.ts", "export interface Row {}", "const show = (row: Row) => (isDated(row) ? row.day : 0);"),
        new_file("row.ts", "export interface Row { ids: Id[] }", 'const show = (ids: Row["ids"]) => ids.map(f);'),
        new_file("Cart.java", "class Cart {", "    int due;", "    Bill bill() { return new Bill(this.due); }", "}"),
        new_file("cart.js", "class Cart extends Store {", "  count() { return this.getItems().length; }", "}"),
        new_file("Cart.java", "@lombok.Data class Cart {", "    int due;", "    int owed() { return getDue(); }", "}"),
        Example({
            "shop/Mail.java": "package shop;\npublic class Mail {}",
            "Cart.java": "+class Cart {\n+    Object host() { return Settings.Mail.class; }\n+}",
        }),
        Example({
            "src/test/java/os/Log.java": "package os;\npublic class Log {}",
            "src/main/java/Cart.java": "+import os.Log;\n+class Cart { void pay() { Log.flush(); } }",
        }),
        new_file("Id.java", "record Id(int x) {", "    boolean is(Object o) { return o instanceof Id(int y); }", "}"),
        Example({"edit.tmpl": "<script>var pause = 9</script>", "edit.js": '+import "editor";\n+console.log(pause);'}),
        new_file("a.js", "export async function run() {", "  await (async () => {})();", "}"),
        new_file("Point.java", "record Point(int x) {", "    int twice() { return 2 * x(); }", "}"),
        new_file("Cart.java", "import static shop.Prices.*;", "class Cart {", "    int owed() { return due(); }", "}"),
    ],
)  # fmt: skip
