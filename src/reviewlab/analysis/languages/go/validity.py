"""What Go's compiler rejects: an unused variable or import, a needless `:=`, and a `return` of too few or many."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator

from reviewlab.analysis.languages.validity import Validity, Violation
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.scoping import find_matches
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import Source, part, parts, text
from reviewlab.core.text import count


def _check_code(sources: list[Source], file: FileSymbols) -> Iterator[Violation]:
    reads = group_by((source for source in sources if source.type == "identifier" and not _is_stored(source)), text)
    for source in sources:
        if source.type == "short_var_declaration":
            yield from _check_declaration(source, parts(source.child_by_field_name("left")), reads, file)
        elif source.type == "var_spec":
            yield from _check_declaration(source, source.children_by_field_name("name"), reads, file)
        elif source.type == "return_statement":
            yield from _check_return(source, file)


def _is_stored(name: Source) -> bool:
    statement = name.parent.parent if name.parent and name.parent.type == "expression_list" else None
    if not statement or statement.child_by_field_name("left") != name.parent:
        return False
    return any(child.type in ("=", ":=") for child in statement.children)


def _check_declaration(
    source: Source, names: list[Source], reads: dict[str, list[Source]], file: FileSymbols
) -> Iterator[Violation]:
    scope = file.scope_at(source)
    if not scope.parent:
        return
    # A function's body shares the scope of its parameters and results.
    outer = scope.parent.bindings if scope.parent.kind == "function" else {}
    names = [name for name in names if name.type == "identifier" and text(name) != "_"]
    bound = (outer.get(text(name)) or scope.bindings.get(text(name), []) for name in names)
    firsts = [bindings[0].source if bindings else source for bindings in bound]
    new = [name for name, first in zip(names, firsts, strict=True) if first == source]
    if names and not new:
        yield Violation(names[0], "is already declared in this scope", firsts[0])
    for name in new:
        places = reads.get(text(name), [])
        at = bisect_left(places, source.end_byte, key=lambda place: place.start_byte)
        if at == len(places) or places[at].start_byte >= scope.source.end_byte:
            yield Violation(name, "is declared and not used")


def _check_return(source: Source, file: FileSymbols) -> Iterator[Violation]:
    function = next((scope.source for scope in file.scope_at(source).chain() if scope.kind == "function"), None)
    if not function:
        return
    result, values = function.child_by_field_name("result"), parts(part(source))
    listed = parts(result) if result and result.type == "parameter_list" else [result] if result else []
    named = [name for one in listed if one.type == "parameter_declaration" for name in parts(one, "identifier")]
    wanted = len(named or listed)
    # A call may give several values.
    is_spread = len(values) == 1 and wanted > 1 and values[0].type in ("call_expression", "parenthesized_expression")
    if len(values) != wanted and not is_spread and (values or not named):
        problem = f"gives {count(len(values), 'value')}, but the function has {count(wanted, 'result')}"
        yield Violation(source.children[0], problem, function)


def _check_imports(names: Container[str], file: FileSymbols, before: str) -> Iterator[Violation]:
    for name, (binding, *_) in file.scope.bindings.items():
        if binding.kind != "import" or name not in names or name in ("_", "C"):
            continue
        use = rf"\b{name}\s*\."
        if any(found.type != "comment" for found in find_matches(file.document.root, use.encode())):
            continue
        # Any other package may have a name that its path does not show.
        is_named = binding.source.child_by_field_name("name") or re.search(use, before)
        is_plain = re.fullmatch(r"[a-z]+(/[a-z]+)*", binding.module)
        if is_named or (is_plain and file.resolve_module(binding.module).external_name):
            yield Violation(binding.source, "is imported and not used")


VALIDITY = Validity(_check_code, _check_imports)
