"""Finds the definitions that a changed function uses, and what each callee returns."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from reviewlab.analysis.references import find_member_line
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol, Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_own, is_await, is_callee
from reviewlab.retrieval import excerpts
from reviewlab.retrieval.abridging import abridge_function
from reviewlab.retrieval.candidates import Candidate, ChangedSymbol, find_code, list_span, weigh_reference
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile, Reference
from reviewlab.retrieval.guesses import MAX_DEFINING_FILES, Resolved, guess_definitions, resolve_alias
from reviewlab.retrieval.resolution import CERTAIN, find_owner, is_opaque, may_use

MAX_NAMES = 24  # looked up for one changed symbol
MAX_DEFINITIONS = 8  # kept of those
UNCHANGED_USE = 0.5  # the weight of a name that is used only on unchanged lines
PASSED_ON = 0.6  # the weight of a function whose result a callee returns as its own
IMPLEMENTATION = 0.9  # the weight of the code behind an interface's method
MAX_IMPLEMENTATIONS = 2  # with more, none says what a call does
_SHORT = 5  # lines, of a function that has nothing to leave out


def find_definitions(corpus: Corpus, source: QuotedFile, changed: ChangedSymbol) -> Iterator[Candidate]:
    strengths: dict[tuple[str, Symbol], float] = {}
    # What a test uses rarely decides anything, and is not worth the parsing.
    file = None if corpus.is_test(source.path) else corpus.symbols.file(source.path)
    nodes = _index_names(file, changed) if file else {}
    for reference in islice(_find_defined_names(corpus, source, changed), MAX_NAMES):
        nearness = 1 if reference.line in changed.lines else UNCHANGED_USE
        node = nodes.get((reference.line, reference.name))
        found = _resolve(corpus, file, node) if file and node else None
        for certainty, defined_in, target in guess_definitions(corpus, source, reference) if found is None else found:
            is_around = defined_in == source.path and target.start <= reference.line <= target.end
            # Of `Strings.join(...)`, it is `join` that matters.
            if not is_around and not (
                target.kind == "class" and reference.is_qualifier and target.name == reference.name
            ):
                strengths.setdefault((defined_in, target), certainty * nearness * weigh_reference(reference, target))
    for (defined_in, target), strength in sorted(strengths.items(), key=lambda entry: -entry[1])[:MAX_DEFINITIONS]:
        lines = show_definition(corpus, defined_in, target)
        yield Candidate("definition", f"definition of `{target.label}`", defined_in, lines, strength)
        for _, path, inner in _find_delegates(corpus, defined_in, target) if file and strength == CERTAIN else ():
            note = f"`{target.label}` returns the result of `{inner.label}`"
            yield Candidate("definition", note, path, show_definition(corpus, path, inner), PASSED_ON)
        for path, inner in _find_implementations(corpus, defined_in, target) if file and strength == CERTAIN else ():
            note = f"`{target.label}` is implemented by `{inner.label}`"
            yield Candidate("definition", note, path, show_definition(corpus, path, inner), IMPLEMENTATION)


def show_definition(corpus: Corpus, path: str, symbol: Symbol) -> Collection[int]:
    """The lines that show a definition to its users."""
    source = corpus.source(path)
    function = _find_function(corpus, path, symbol) if symbol.end - symbol.start >= _SHORT else None
    return abridge_function(function, source.lines) if function else list_span(excerpts.definition_span(source, symbol))


def _find_function(corpus: Corpus, path: str, symbol: Symbol) -> n.Function | None:
    file = corpus.symbols.file(path) if symbol.kind == "function" else None
    definition = file.document.definition_at(symbol.start) if file else None
    code = file.lower(definition.source) if file and definition else None
    return next((one for one in code.find(n.Function) if one.line >= symbol.start), None) if code else None


def _find_delegates(corpus: Corpus, path: str, symbol: Symbol) -> list[Resolved]:
    """The function whose result is all that this one returns."""
    function, file = _find_function(corpus, path, symbol), corpus.symbols.file(path)
    values = [jump.value for jump in find_own(function, n.Jump) if jump.kind == "return"] if function else []
    call = (values[0].operand if is_await(values[0]) else values[0]) if len(values) == 1 else None
    if not (file and isinstance(call, n.Call) and isinstance(call.callee, n.Name | n.Attribute)):
        return []
    found = _resolve(corpus, file, call.callee) if corpus.paths_defining(call.name) else None
    return [one for one in found or () if one.symbol != symbol and not one.symbol.is_constructor(one.path)]


def _find_implementations(corpus: Corpus, path: str, symbol: Symbol) -> list[tuple[str, Symbol]]:
    """The methods behind one of an interface. Go's types implement it by having all of its methods."""
    interface = find_owner(corpus, path, symbol) if symbol.kind == "function" else None
    if not interface or interface.shape.kind != "interface":
        return []
    is_structural = interface.file.semantics.methods_outside_classes
    paths = corpus.paths_defining(symbol.name)
    paths = paths if is_structural else paths & corpus.paths_with(interface.name.lower())
    candidates = sorted(other for other in paths if may_use(corpus, path, other) and not corpus.is_test(other))
    if len(candidates) > MAX_DEFINING_FILES + 1:
        return []

    def implements(cls: ClassSymbol | None) -> bool:
        if not cls or cls.shape.kind == "interface":
            return False
        return all(map(cls.member, interface.body.bindings)) if is_structural else bool(cls.inherits(interface))

    found = [
        (other, method)
        for other in candidates
        for method in corpus.symbols_named(symbol.name, other)
        if implements(find_owner(corpus, other, method))
    ]
    return found if len(found) <= MAX_IMPLEMENTATIONS else []


def _index_names(file: FileSymbols, changed: ChangedSymbol) -> dict[tuple[int, str], n.Name | n.Attribute]:
    """The names in the changed code, by line and spelling. Of several alike, one that is called."""
    found: dict[tuple[int, str], n.Name | n.Attribute] = {}
    for node in (node for code in find_code(file, changed) for node in code.walk()):
        if isinstance(node, n.Name | n.Attribute):
            key = node.line if isinstance(node, n.Name) else find_member_line(node), n.last_name(node)
            if key not in found or is_callee(node):
                found[key] = node
    return found


def _find_defined_names(corpus: Corpus, source: QuotedFile, changed: ChangedSymbol) -> Iterator[Reference]:
    """The references on changed lines and then, unless this is a test, the calls in the rest of the function."""
    symbol = changed.symbol
    is_function = symbol and symbol.kind == "function" and not corpus.is_test(source.path)
    rest = range(symbol.start, symbol.end + 1) if symbol and is_function else ()
    on_changed_lines = (reference for line in changed.lines for reference in source.references(line))
    called = (reference for line in rest for reference in source.references(line) if reference.is_call)
    seen = set()
    for reference in chain(on_changed_lines, called):
        if len(reference.name) > 1 and (key := (reference.name, reference.qualifier)) not in seen:
            seen.add(key)
            if corpus.paths_defining(resolve_alias(source, reference)):
                yield reference


def _resolve(corpus: Corpus, file: FileSymbols, node: n.Name | n.Attribute) -> list[Resolved] | None:
    """The definition that the symbol layer finds: none for a local or a library's name. None if it cannot tell."""
    found = file.resolve(node).follow()
    if not isinstance(found, Declared):
        return None if is_opaque(found) else []
    call = node.parent if isinstance(node.parent, n.Call) and is_callee(node) else None
    target = file.target(call) if call else None
    if target and target.function and target.symbol:
        found, lines = target.symbol, (target.function.line, target.function.end_line)
    elif isinstance(found, FunctionSymbol):
        if len(found.nodes) != 1 and file.semantics.overloads:
            return None
        lines = (found.node.line, found.node.end_line) if found.node else (found.line, found.line)
    elif isinstance(found, Variable) and found.owner and not found.is_enum_member:
        return []  # it is shown with the places that set it
    else:
        found = found.owner or found if isinstance(found, Variable) else found
        lines = found.line, n.last_line(found.bindings[0].source)
    if found.is_local:
        return []
    listed = (one for one in corpus.symbols_named(found.name, found.path) if one.start <= lines[0] <= one.end)
    kind = "function" if isinstance(found, FunctionSymbol) else "statement"
    unlisted = Symbol(kind, found.name, found.owner.local_name if found.owner else "", *lines)
    return [Resolved(CERTAIN, found.path, next(listed, unlisted))]
