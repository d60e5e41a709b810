"""Finds the code that bears on a changed definition: its body, what it uses, what uses it, and what resembles it."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from reviewlab.core.paths import is_test
from reviewlab.evidence import binding, excerpts
from reviewlab.evidence.chunks import Symbol
from reviewlab.evidence.corpus import Corpus
from reviewlab.evidence.excerpts import Span
from reviewlab.evidence.modules import closeness, family, module_of, share_a_package
from reviewlab.evidence.ranking import Query
from reviewlab.evidence.source import Reference, Source
from reviewlab.evidence.subjects import Subject

Role = Literal["body", "definition", "caller", "test", "similar"]

MAX_BODY_LINES = 80  # a longer body comes in parts
BODY_PART_LINES = 40
MAX_NAMES = 40  # looked up for one subject
MAX_HOMES = 4  # files considered for one name
MAX_CALLING_FILES, MAX_TEST_FILES = 5, 2
MAX_CALLERS, MAX_TESTS, MAX_SIMILAR = 4, 2, 2
MIN_LIKENESS = 0.3
MIN_SHARED_TERMS = 4
UNCHANGED_USE = 0.5  # the weight of a name that is used only on unchanged lines
REPEAT = 0.8  # the weight of each further caller, test or part, against the one before

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor")


class Lead(NamedTuple):
    """`strength` is from 0 to 1, and comparable within a role."""

    role: Role
    note: str
    path: str
    span: Span
    strength: float


def body(source: Source, subject: Subject) -> Iterator[Lead]:
    symbol = subject.symbol
    if symbol is None or symbol.kind == "class":
        spans = {excerpts.block_around(source.lines, line, BODY_PART_LINES) for line in subject.lines}
        for span in sorted(filter(None, spans), key=lambda each: (each[0], -each[1])):
            yield Lead("body", "block around the change", source.path, span, 0.6)
    elif symbol.end - symbol.start < MAX_BODY_LINES:
        yield Lead("body", f"body of `{symbol.label}`", source.path, (symbol.start, symbol.end), 1)
    else:
        for start in range(symbol.start, symbol.end + 1, BODY_PART_LINES):
            end = min(start + BODY_PART_LINES - 1, symbol.end)
            distance = min(max(start - line, line - end, 0) for line in subject.lines)
            strength = REPEAT ** (distance / BODY_PART_LINES * 2) * (1 if symbol.kind == "function" else 0.5)
            yield Lead("body", f"part of the body of `{symbol.label}`", source.path, (start, end), strength)


def definitions(corpus: Corpus, source: Source, subject: Subject) -> Iterator[Lead]:
    symbol = subject.symbol
    rest = range(symbol.start, symbol.end + 1) if symbol and symbol.kind == "function" else ()
    references: dict[tuple[str, str | None], Reference] = {}
    for line in (*subject.lines, *rest):
        for reference in source.references(line):
            if len(reference.name) > 1 and corpus.paths_defining(_original_name(source, reference)):
                references.setdefault((reference.name, reference.qualifier), reference)
        if len(references) >= MAX_NAMES:
            break
    for reference in references.values():
        weight = (1 if reference.line in subject.lines else UNCHANGED_USE) * (1 if reference.is_call else REPEAT)
        for certainty, home, meant in _meanings(corpus, source, reference):
            if (home, meant) != (source.path, symbol):
                span = excerpts.definition_span(corpus.source(home), meant)
                yield Lead("definition", f"definition of `{meant.label}`", home, span, certainty * weight)


def _original_name(source: Source, reference: Reference) -> str:
    renamed = (x.name for x in source.outline.imports if x.alias == reference.name and x.name not in ("", "default"))
    return next(renamed, reference.name) if reference.qualifier is None else reference.name


def _meanings(corpus: Corpus, source: Source, reference: Reference) -> list[tuple[float, str, Symbol]]:
    """The likeliest definitions: none if there are many, and with a class that is called, its constructor."""
    name = _original_name(source, reference)
    homes = [home for home in corpus.paths_defining(name) if binding.may_use(source.path, home)]
    homes.sort(key=lambda x: (module_of(x).rpartition("/")[2] not in source.words, -closeness(source.path, x), x))
    found = [
        (binding.certainty(corpus, source, reference, home, symbol), home, symbol)
        for home in dict.fromkeys([source.path] * (source.path in homes) + homes[:MAX_HOMES])
        for symbol in corpus.symbols_named(name, home)
        if not _is_constructor(symbol)
    ]
    best = max((certainty for certainty, _, _ in found), default=binding.NO)
    found = _fitting(corpus, source, reference, [each for each in found if each[0] == best > binding.NO])
    if len(found) == 1 and reference.is_call and found[0][2].kind == "class":
        _, home, symbol = found[0]
        makers = [
            (best, home, x) for x in corpus.outline(home).symbols if x.owner == symbol.label and _is_constructor(x)
        ]
        return _fitting(corpus, source, reference, makers)[:1] or found
    return [(best / len(found) ** 0.5, home, symbol) for _, home, symbol in found] if len(found) <= 2 else []


def _fitting(
    corpus: Corpus, source: Source, reference: Reference, found: list[tuple[float, str, Symbol]]
) -> list[tuple[float, str, Symbol]]:
    """Of overloads, those that take as many arguments as are given."""
    if len(found) < 2:
        return found
    given = source.argument_count(reference.name, reference.line)
    return [x for x in found if corpus.source(x[1]).argument_count(x[2].name, x[2].start) == given] or found


def _is_constructor(symbol: Symbol) -> bool:
    return symbol.kind == "function" and symbol.name in (*_CONSTRUCTORS, symbol.owner.rpartition(".")[2])


def users(corpus: Corpus, home: str, symbol: Symbol, shown: Collection[int], *, gone: bool = False) -> Iterator[Lead]:
    """Its callers and its tests, apart from those on the lines of `home` that are `shown` already."""
    overloaded = not gone and sum(x.label == symbol.label for x in corpus.outline(home).symbols) > 1
    takes = corpus.source(home).argument_count(symbol.name, symbol.start) if overloaded else None
    if _is_constructor(symbol):
        owner, _, name = symbol.owner.rpartition(".")
        target, calls_only = symbol._replace(kind="class", name=name, owner=owner), True
    else:
        target, calls_only = symbol, False
    paths = _paths_mentioning(corpus, home, target)
    kinds: tuple[tuple[Role, int, int], ...] = (
        ("caller", MAX_CALLING_FILES, MAX_CALLERS),
        ("test", MAX_TEST_FILES, MAX_TESTS),
    )
    for role, max_files, max_leads in kinds:
        sites = [
            (turn, -certainty, rank, source, reference)
            for rank, source in enumerate(
                map(corpus.source, [x for x in paths if is_test(x) == (role == "test")][:max_files])
            )
            for turn, (certainty, reference) in enumerate(
                _sites(corpus, source, home, target, shown, calls_only, takes)
            )
        ]
        for place, (_, doubt, _, source, reference) in enumerate(sorted(sites, key=lambda x: x[:3])[:max_leads]):
            what = "test" if role == "test" else "caller" if reference.is_call else "use"
            span = excerpts.site_span(source, reference.line)
            note = f"{what} of {'the removed ' * gone}`{symbol.label}`{_whereabouts(source, reference.line, span)}"
            yield Lead(role, note, source.path, span, -doubt * REPEAT**place)


def _paths_mentioning(corpus: Corpus, home: str, symbol: Symbol) -> list[str]:
    """The likeliest first: those that also name its class or module."""
    module = module_of(home).rpartition("/")[2].lower()
    stem = home.rpartition("/")[2].partition(".")[0].lower()
    linked = corpus.paths_with(symbol.owner.rpartition(".")[2].lower() or module)

    def order(path: str) -> tuple[bool, bool, int, str]:
        is_linked = path == home or path in linked or (not symbol.owner and share_a_package(path, home))
        return not is_linked, stem not in path.rpartition("/")[2].lower(), -closeness(path, home), path

    return sorted((x for x in corpus.paths_with(symbol.name.lower()) if binding.may_use(x, home)), key=order)


def _sites(
    corpus: Corpus,
    source: Source,
    home: str,
    symbol: Symbol,
    shown: Collection[int],
    calls_only: bool,
    takes: int | None,
) -> Iterator[tuple[float, Reference]]:
    """The first few references in a file, no two of them close together."""
    imports = source.outline.imports
    names = dict.fromkeys([symbol.name, *(each.alias for each in imports if each.name == symbol.name)])
    skipped = {each.line for each in imports} | set(shown if source.path == home else ())
    found = 0
    for reference in (each for name in names for each in source.references_to(name)):
        if reference.line in skipped or (calls_only and not reference.is_call) or source.declares(reference):
            continue
        if takes is not None and source.argument_count(reference.name, reference.line) != takes:
            continue
        if certainty := binding.certainty(corpus, source, reference, home, symbol):
            yield certainty, reference
            skipped.update(range(reference.line, excerpts.site_span(source, reference.line)[1] + 4))
            if (found := found + 1) == MAX_CALLERS:
                return


def _whereabouts(source: Source, line: int, span: Span) -> str:
    """The signature of the function around a line, where the lines shown do not reach it."""
    around = source.outline.symbol_at(line)
    if around and around.kind == "function" and around.start < span[0]:
        return f", in `{excerpts.signature(source, around)}`"
    return ""


def similar(corpus: Corpus, path: str, symbol: Symbol, query: Query) -> Iterator[Lead]:
    found = []
    for id_ in query.candidates(4 * MAX_SIMILAR):
        other, chunk = corpus.place(id_)[0], corpus.chunk(id_)
        terms = chunk.terms.split()
        is_itself = (
            corpus.files[other] == corpus.files[path] and chunk.start <= symbol.end and symbol.start <= chunk.end
        )
        if is_itself or family(other) != family(path) or is_test(other) != is_test(path):
            continue
        if len(query.weights.keys() & terms) >= MIN_SHARED_TERMS and (likeness := query.bm25(terms)) >= MIN_LIKENESS:
            found.append((-likeness, other, chunk.start, chunk.end))
    for place, (unlikeness, other, start, end) in enumerate(sorted(found)[:MAX_SIMILAR]):
        span = excerpts.densest_span(corpus.source(other), (start, end), query.weights)
        strength = min(-unlikeness * 2, 1) * REPEAT**place
        yield Lead("similar", f"code similar to `{symbol.label}`", other, span, strength)
