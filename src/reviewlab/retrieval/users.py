"""The callers and tests of a definition."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.analysis.symbols.modules import module_of, share_a_package
from reviewlab.core.paths import closeness
from reviewlab.retrieval import binding, excerpts
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import Span
from reviewlab.retrieval.leads import REPEAT, Candidate, Role, manner
from reviewlab.retrieval.source import QuotedFile, Reference

# For each role, how many files are read and how many places are kept.
_LIMITS: dict[Role, tuple[int, int]] = {"caller": (4, 3), "test": (2, 2)}


@dataclass(frozen=True)
class _Target:
    """`takes` is the number of parameters, where that tells it from its overloads."""

    home: str
    symbol: Symbol
    takes: int | None
    shown: Collection[int]


def users(
    corpus: Corpus, home: str, symbol: Symbol, shown: Collection[int], *, gone: bool = False
) -> Iterator[Candidate]:
    """Apart from those on the lines of `home` that are `shown` already."""
    is_overloaded = not gone and sum(other.label == symbol.label for other in corpus.outline(home).symbols) > 1
    takes = corpus.source(home).argument_count(symbol.name, symbol.start) if is_overloaded else None
    target = _Target(home, _as_called(symbol), takes if semantics_of(home).overloads else None, shown)
    paths = _paths_mentioning(corpus, home, target.symbol)
    for role, (max_files, max_places) in _LIMITS.items():
        chosen = [path for path in paths if corpus.is_test(path) == (role == "test")][:max_files]
        for place, (strength, source, reference) in enumerate(_best_sites(corpus, chosen, target, max_places)):
            what = "test" if role == "test" else "caller" if reference.is_call else "use"
            span = excerpts.site_span(source, reference.line)
            note = f"{what} of {'the removed ' * gone}`{symbol.label}`{_whereabouts(source, reference.line, span)}"
            yield Candidate(role, note, source.path, span, strength * REPEAT**place)


def _as_called(symbol: Symbol) -> Symbol:
    """A constructor is called by the name of its class."""
    owner, _, name = symbol.owner.rpartition(".")
    return symbol._replace(kind="class", name=name, owner=owner) if symbol.is_constructor else symbol


def _paths_mentioning(corpus: Corpus, home: str, symbol: Symbol) -> list[str]:
    """The likeliest first: those that also name its class or module."""
    module = module_of(home).rpartition("/")[2].partition("-")[0].lower()
    stem = home.rpartition("/")[2].partition(".")[0].lower()
    linked = corpus.paths_with(symbol.owner.rpartition(".")[2].lower() or module)

    def order(path: str) -> tuple[bool, bool, int, str]:
        is_linked = path == home or path in linked or (not symbol.owner and share_a_package(path, home))
        return not is_linked, stem not in path.rpartition("/")[2].lower(), -closeness(path, home), path

    return sorted(
        (path for path in corpus.paths_with(symbol.name.strip("$").lower()) if binding.may_use(corpus, path, home)),
        key=order,
    )


def _best_sites(
    corpus: Corpus, paths: list[str], target: _Target, count: int
) -> list[tuple[float, QuotedFile, Reference]]:
    """The surest first, and among those, one from each file before a second from any."""
    found = [
        (turn, (strength, source, reference))
        for source in map(corpus.source, paths)
        for turn, (strength, reference) in enumerate(islice(_sites(corpus, source, target), count))
    ]
    return [site for _, site in sorted(found, key=lambda entry: (-entry[1][0], entry[0]))[:count]]


def _sites(corpus: Corpus, source: QuotedFile, target: _Target) -> Iterator[tuple[float, Reference]]:
    """No two of them would be shown by the same lines."""
    symbol, imports = target.symbol, source.outline.imports
    names = dict.fromkeys([symbol.name, *(imported.alias for imported in imports if imported.name == symbol.name)])
    skipped = {imported.line for imported in imports} | set(target.shown if source.path == target.home else ())
    for reference in (found for name in names for found in source.references_to(name)):
        if reference.line in skipped or source.declares(reference):
            continue
        if symbol.kind == "class" and not reference.is_call:
            continue
        if target.takes is not None and source.argument_count(reference.name, reference.line) != target.takes:
            continue
        if certainty := binding.certainty(corpus, source, reference, target.home, symbol):
            yield certainty * manner(reference, symbol), reference
            skipped.update(range(reference.line, excerpts.site_span(source, reference.line)[1] + 4))


def _whereabouts(source: QuotedFile, line: int, span: Span) -> str:
    """The signature of the function around a line, where the lines shown do not reach it."""
    around = source.outline.symbol_at(line)
    if around and around.kind == "function" and around.start < span[0]:
        return f", in `{excerpts.signature(source, around)}`"
    return ""
