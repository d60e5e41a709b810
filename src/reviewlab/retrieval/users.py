"""Finds the callers and tests of a changed or removed definition."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from reviewlab.analysis.languages.paths import module_of, share_a_package
from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.core.paths import count_shared_folders
from reviewlab.retrieval import excerpts
from reviewlab.retrieval.candidates import REPEAT, Candidate, Role, list_span, weigh_reference
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile, Reference
from reviewlab.retrieval.resolution import may_use, rate_use

# For each role, how many files are read and how many places are kept.
_LIMITS: dict[Role, tuple[int, int]] = {"caller": (4, 3), "test": (2, 2)}


@dataclass(frozen=True)
class _Target:
    """A definition whose uses are sought. `takes` is its number of parameters, if it is overloaded."""

    defined_in: str
    symbol: Symbol
    takes: int | None
    shown: Collection[int]


def find_users(
    corpus: Corpus,
    defined_in: str,
    symbol: Symbol,
    shown: Collection[int],
    weight: float = 1,
    *,
    is_removed: bool = False,
) -> Iterator[Candidate]:
    """The callers and tests of a definition, apart from those on the lines of its file that are already `shown`."""
    labels = [] if is_removed else [other.label for other in corpus.outline(defined_in).symbols]
    is_overloaded = semantics_of(defined_in).overloads and labels.count(symbol.label) > 1
    takes = corpus.source(defined_in).argument_count(symbol.name, symbol.start) if is_overloaded else None
    owner, _, name = symbol.owner.rpartition(".")
    # Callers name a constructor by its class.
    called = symbol._replace(kind="class", name=name, owner=owner) if symbol.is_constructor(defined_in) else symbol
    target = _Target(defined_in, called, takes, shown)
    paths = _list_mentioning_paths(corpus, defined_in, target.symbol)
    for role, (max_files, max_places) in _LIMITS.items():
        chosen = [path for path in paths if corpus.is_test(path) == (role == "test")][:max_files]
        sites = [
            (strength, turn, source, reference)
            for source in map(corpus.source, chosen)
            for turn, (strength, reference) in enumerate(islice(_find_sites(corpus, source, target), max_places))
        ]
        sites.sort(key=lambda site: (-site[0], site[1]))  # one from each file before a second from any
        for place, (strength, _turn, source, reference) in enumerate(sites[:max_places]):
            what = "test" if role == "test" else "caller" if reference.is_call else "use"
            span = excerpts.site_span(source, reference.line)
            note = f"{what} of {'the removed ' * is_removed}`{symbol.label}`"
            around = source.outline.symbol_at(reference.line)
            if around and around.kind == "function" and around.start < span[0]:
                note += f", in `{excerpts.signature(source, around)}`"
            yield Candidate(role, note, source.path, list_span(span), strength * REPEAT**place * weight)


def _list_mentioning_paths(corpus: Corpus, defined_in: str, symbol: Symbol) -> list[str]:
    """The files that name the symbol, starting with those that also name its class or module."""
    module = module_of(defined_in).rpartition("/")[2].partition("-")[0].lower()
    stem = defined_in.rpartition("/")[2].partition(".")[0].lower()
    linked = corpus.paths_with(symbol.owner.rpartition(".")[2].lower() or module)

    def order(path: str) -> tuple[bool, bool, int, str]:
        is_linked = path == defined_in or path in linked or (not symbol.owner and share_a_package(path, defined_in))
        return not is_linked, stem not in path.rpartition("/")[2].lower(), -count_shared_folders(path, defined_in), path

    paths = corpus.paths_with(symbol.name.strip("$").lower())
    return sorted((path for path in paths if may_use(corpus, path, defined_in)), key=order)


def _find_sites(corpus: Corpus, source: QuotedFile, target: _Target) -> Iterator[tuple[float, Reference]]:
    """One file's uses of the target, far enough apart that their excerpts do not overlap."""
    symbol, imports = target.symbol, source.outline.imports
    names = dict.fromkeys([symbol.name, *(imported.alias for imported in imports if imported.name == symbol.name)])
    skipped = {imported.line for imported in imports} | set(target.shown if source.path == target.defined_in else ())
    for reference in (found for name in names for found in source.references_to(name)):
        if reference.line in skipped or source.declares(reference):
            continue
        if symbol.kind == "class" and not reference.is_call:
            continue
        if target.takes is not None and source.argument_count(reference.name, reference.line) != target.takes:
            continue
        if certainty := rate_use(corpus, source, reference, target.defined_in, symbol):
            yield certainty * weigh_reference(reference, symbol), reference
            skipped.update(range(reference.line, excerpts.site_span(source, reference.line)[1] + 4))
