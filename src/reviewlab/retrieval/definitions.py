"""The definitions that a changed function uses."""

from collections.abc import Iterator
from itertools import chain, islice

from reviewlab.analysis.symbols.modules import module_of
from reviewlab.core.paths import closeness
from reviewlab.retrieval import binding, excerpts
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.leads import Candidate, manner
from reviewlab.retrieval.source import QuotedFile, Reference
from reviewlab.retrieval.subjects import ChangedSymbol

MAX_NAMES = 24  # looked up for one subject
MAX_DEFINITIONS = 6  # kept of those
MAX_HOMES = 3  # files considered for one name
UNCHANGED_USE = 0.5  # the weight of a name that is used only on unchanged lines


def definitions(corpus: Corpus, source: QuotedFile, subject: ChangedSymbol) -> Iterator[Candidate]:
    strengths: dict[tuple[str, Symbol], float] = {}
    for reference in islice(_defined_names(corpus, source, subject), MAX_NAMES):
        nearness = 1 if reference.line in subject.lines else UNCHANGED_USE
        for certainty, home, meant in _meanings(corpus, source, reference):
            is_around = home == source.path and meant.start <= reference.line <= meant.end
            # Of `Strings.join(...)`, it is `join` that matters.
            if not is_around and not (meant.kind == "class" and reference.is_qualifier):
                strengths.setdefault((home, meant), certainty * nearness * manner(reference, meant))
    for (home, meant), strength in sorted(strengths.items(), key=lambda entry: -entry[1])[:MAX_DEFINITIONS]:
        span = excerpts.definition_span(corpus.source(home), meant)
        yield Candidate("definition", f"definition of `{meant.label}`", home, span, strength)


def _defined_names(corpus: Corpus, source: QuotedFile, subject: ChangedSymbol) -> Iterator[Reference]:
    """Those on changed lines, and then, unless this is a test, those that the rest of the function calls."""
    symbol = subject.symbol
    is_function = symbol and symbol.kind == "function" and not corpus.is_test(source.path)
    rest = range(symbol.start, symbol.end + 1) if symbol and is_function else ()
    changed = (reference for line in subject.lines for reference in source.references(line))
    called = (reference for line in rest for reference in source.references(line) if reference.is_call)
    seen = set()
    for reference in chain(changed, called):
        if len(reference.name) > 1 and (key := (reference.name, reference.qualifier)) not in seen:
            seen.add(key)
            if corpus.paths_defining(_original_name(source, reference)):
                yield reference


def _original_name(source: QuotedFile, reference: Reference) -> str:
    renamed = (
        imported.name
        for imported in source.outline.imports
        if imported.alias == reference.name and imported.name not in ("", "default")
    )
    return next(renamed, reference.name) if reference.qualifier is None else reference.name


def _meanings(corpus: Corpus, source: QuotedFile, reference: Reference) -> list[tuple[float, str, Symbol]]:
    """The likeliest definitions: none if there are many, and with a class that is called, its constructor."""
    name = _original_name(source, reference)
    homes = [home for home in corpus.paths_defining(name) if binding.may_use(corpus, source.path, home)]
    homes.sort(
        key=lambda path: (module_of(path).rpartition("/")[2] not in source.words, -closeness(source.path, path), path)
    )
    found = [
        (binding.certainty(corpus, source, reference, home, symbol), home, symbol)
        for home in dict.fromkeys([source.path] * (source.path in homes) + homes[:MAX_HOMES])
        for symbol in corpus.symbols_named(name, home)
        if not symbol.is_constructor
    ]
    best = max((certainty for certainty, _, _ in found), default=binding.NO)
    found = _fitting(corpus, source, reference, [meaning for meaning in found if meaning[0] == best > binding.NO])
    if len(found) == 1 and reference.is_call and found[0][2].kind == "class":
        _, home, symbol = found[0]
        makers = [
            (best, home, member)
            for member in corpus.outline(home).symbols
            if member.owner == symbol.label and member.is_constructor
        ]
        return _fitting(corpus, source, reference, makers)[:1] or found
    return [(best / len(found) ** 0.5, home, symbol) for _, home, symbol in found] if len(found) <= 2 else []


def _fitting(
    corpus: Corpus, source: QuotedFile, reference: Reference, found: list[tuple[float, str, Symbol]]
) -> list[tuple[float, str, Symbol]]:
    """Of overloads, those that take as many arguments as are given."""
    if len(found) < 2:
        return found
    given = source.argument_count(reference.name, reference.line)
    return [
        meaning
        for meaning in found
        if corpus.source(meaning[1]).argument_count(meaning[2].name, meaning[2].start) == given
    ] or found
