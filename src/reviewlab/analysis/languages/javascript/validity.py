"""What JavaScript and TypeScript reject: a misuse of `const` or `let`, and `await` in a plain function."""

from collections.abc import Iterator

from reviewlab.analysis.languages.javascript.bindings import list_names
from reviewlab.analysis.languages.validity import Validity, Violation
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.scopes import Scope
from reviewlab.analysis.syntax.lowering import Source, field_text, part, text, words
from reviewlab.core.patterns import Pattern

# What holds a name without evaluating it there and then.
_DEFERS = Pattern(
    r"type|function|class|method|interface|signature|parameter|module|enum|import|export_clause|_pattern$"
)


def _check_code(sources: list[Source], file: FileSymbols) -> Iterator[Violation]:
    declared: dict[str, int] = {}  # where the last `let` or `const` of each name ends
    for source in sources:
        if field := file.scoping.assignments.get(source.type):
            yield from _check_assignment(source.child_by_field_name(field), file)
        elif source.type == "await_expression":
            yield from _check_await(source, file)
        elif source.type == "variable_declarator" and _is_lexical(source):
            for name in list_names(source.child_by_field_name("name")):
                declared[text(name)] = source.end_byte
                yield from _check_declaration(name, file)
    for source in sources:
        is_name = source.type in ("identifier", "shorthand_property_identifier")
        if is_name and source.start_byte < declared.get(text(source), 0):
            yield from _check_use(source, file)


def _is_lexical(declarator: Source) -> bool:
    return declarator.parent is not None and declarator.parent.type == "lexical_declaration"


def _find_scope(name: Source, file: FileSymbols) -> Scope | None:
    scopes = file.scope_at(name).chain()
    return next((scope for scope in scopes if scope.kind != "class" and text(name) in scope.bindings), None)


def _check_assignment(target: Source | None, file: FileSymbols) -> Iterator[Violation]:
    for name in list_names(target):
        bindings = scope.bindings[text(name)] if (scope := _find_scope(name, file)) else []
        if len(bindings) == 1 and (bindings[0].is_final or field_text(bindings[0].source, "kind") == "const"):
            yield Violation(name, "is a `const`, and cannot be assigned", bindings[0].source)


def _check_await(source: Source, file: FileSymbols) -> Iterator[Violation]:
    function = next((scope.source for scope in file.scope_at(source).chain() if scope.kind == "function"), None)
    # Outside an async function, `await (x)` calls a function of that name.
    if function and "async" not in words(function) and not text(part(source)).startswith("("):
        yield Violation(source.children[0], "is in a function that is not `async`", function)


def _check_declaration(name: Source, file: FileSymbols) -> Iterator[Violation]:
    scope = file.scope_at(name)
    bindings = scope.bindings.get(text(name), [])
    if scope.parent and scope.parent.kind == "function":
        bindings = [*(one for one in scope.parent.bindings.get(text(name), ()) if one.kind == "parameter"), *bindings]
    if file.semantics.static_types:  # a type or a namespace may share a value's name
        values = (one for one in bindings if one.kind in ("variable", "function", "parameter"))
        bindings = [one for one in values if not one.source.type.endswith("module")]
    if len(bindings) > 1:
        other = next((one.source for one in bindings if not _holds(one.source, name)), None)
        yield Violation(name, "is declared twice in one scope", other)


def _check_use(name: Source, file: FileSymbols) -> Iterator[Violation]:
    outer = name.parent
    if not outer or name == outer.child_by_field_name("name") or not (scope := _find_scope(name, file)):
        return
    declaration, *others = (binding.source for binding in scope.bindings[text(name)])
    if others or declaration.end_byte < name.end_byte:
        return
    if not (declaration.type == "lexical_declaration" or _is_lexical(declaration)):
        return
    while outer and outer != scope.source and not _DEFERS.search(outer.type):
        outer = outer.parent
    if outer == scope.source:
        yield Violation(name, "is used before its declaration has run", declaration)


def _holds(outer: Source, inner: Source) -> bool:
    return outer.start_byte <= inner.start_byte < outer.end_byte


VALIDITY = Validity(_check_code)
