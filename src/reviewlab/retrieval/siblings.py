"""Finds the functions with the same job as a changed one: what it overrides, other overrides, and fellow handlers."""

from collections.abc import Iterator

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.core.paths import count_shared_folders
from reviewlab.core.text import split_words
from reviewlab.retrieval.candidates import REPEAT, Candidate, ChangedSymbol
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.definitions import show_definition
from reviewlab.retrieval.resolution import find_owner, may_use

MAX_SIBLINGS = 2
MAX_FILES = 3  # that are parsed for other overrides
ALREADY_THERE = 0.6  # the weight where the function is not new, and so has long fitted in
MIN_FAMILY = 3  # other functions with the same first word, such as `cmd` or `on`, that make it a convention


def find_siblings(corpus: Corpus, file: FileSymbols, changed: ChangedSymbol, *, is_new: bool) -> Iterator[Candidate]:
    symbol = changed.symbol
    if not symbol or symbol.kind != "function" or symbol.is_constructor(file.path):
        return
    cls = find_owner(corpus, file.path, symbol)
    found = list(_find_overrides(corpus, cls, symbol)) if cls else []
    if is_new and not found:
        found = [(f"a sibling of `{symbol.label}`", file.path, other) for other in _list_fellows(corpus, file, symbol)]
    weight = 1 if is_new or changed.is_redeclared else ALREADY_THERE
    for place, (note, path, other) in enumerate(found):
        yield Candidate("sibling", note, path, show_definition(corpus, path, other), weight * REPEAT**place)


def _find_overrides(corpus: Corpus, cls: ClassSymbol, symbol: Symbol) -> Iterator[tuple[str, str, Symbol]]:
    """The method that it overrides, and then its namesakes in the classes that share that base or extend its own."""
    paths = {path for path in corpus.paths_defining(symbol.name) if not corpus.is_test(path)}
    if paths <= {cls.path} and len(corpus.symbols_named(symbol.name, cls.path)) < 2:
        return
    base = cls.inherited_member(symbol.name, "call")
    root = cls
    if isinstance(base, FunctionSymbol) and base.owner:
        root = base.owner
        for own in [one for one in corpus.symbols_named(base.name, base.path) if one.label == base.local_name][:1]:
            yield f"`{symbol.label}` overrides `{own.label}`", base.path, own
    related = {root.name, *(one.name for one in cls.bases if isinstance(one, ClassSymbol) and root is not cls)}
    paths &= {path for name in related for path in corpus.paths_with(name.lower()) if may_use(corpus, path, cls.path)}
    nearest = sorted(paths, key=lambda path: (path != cls.path, -count_shared_folders(path, cls.path), path))
    heirs = [
        (owner, path, other)
        for path in nearest[:MAX_FILES]
        for other in corpus.symbols_named(symbol.name, path)
        if (owner := find_owner(corpus, path, other)) and owner not in (cls, root) and owner.inherits(root)
    ]
    heirs.sort(key=lambda heir: -len(set(heir[0].hierarchy).intersection(cls.hierarchy)))
    for owner, path, other in heirs[:MAX_SIBLINGS]:
        yield f"an override of `{root.name}.{symbol.name}`, in `{owner.name}`", path, other


def _list_fellows(corpus: Corpus, file: FileSymbols, symbol: Symbol) -> list[Symbol]:
    """The nearest functions beside it that take the same parameters, and share its decorator or its name's prefix."""
    own = file.document.definition_at(symbol.start)
    if not own or not (marks := _list_marks(file, own)):
        return []
    beside = [one for one in file.document.list_definitions("function") if one.owner == own.owner and one is not own]
    nearest = sorted(beside, key=lambda one: abs(one.line - own.line))[: 4 * MIN_FAMILY]
    fellows = [one for one in nearest if marks & _list_marks(file, one)]
    chosen = fellows[:MAX_SIBLINGS] if len(fellows) >= MIN_FAMILY else []
    return [found for one in chosen if (found := corpus.outline(file.path).symbol_at(one.line))]


def _list_marks(file: FileSymbols, definition: Definition) -> set[tuple[str, ...]]:
    code = file.lower(definition.source)
    if not (function := next(code.find(n.Function), None) if code else None):
        return set()
    parameters = [parameter.type or parameter.name for parameter in function.parameters if parameter.name != "self"]
    decorators = (f"@{one.name}" for one in function.decorators if isinstance(one, n.Call))
    return {(mark, *parameters) for mark in (*decorators, *split_words(definition.name)[:1]) if parameters}
