"""Finds candidate evidence for a changed function: its body, the definitions it uses, its callers, and similar code."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal, NamedTuple

from reviewlab.analysis.languages.paths import family_of, module_of, share_a_package
from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.core.file_change import FileChange
from reviewlab.core.paths import count_shared_folders
from reviewlab.retrieval import excerpts
from reviewlab.retrieval.chunks import Outline, Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile, Reference, Span
from reviewlab.retrieval.ranking import Query
from reviewlab.retrieval.resolution import CERTAIN, NO, may_use, needs_types, rate_reference, resolve_member

Role = Literal["body", "definition", "caller", "test", "similar"]

MAX_BODY_LINES = 80  # a longer body comes in parts
BODY_PART_LINES = 40
MAX_SIMILAR = 2
MIN_SIMILARITY = 0.18  # about 40% of the query's weight, each term once
MIN_SHARED_TERMS = 4
MENTION = 0.6  # the weight of a function or type that is named but not called
REPEAT = 0.8  # the weight of each further caller, test or part, against the one before

MAX_NAMES = 24  # looked up for one changed symbol
MAX_DEFINITIONS = 6  # kept of those
MAX_DEFINING_FILES = 3  # files considered for one name
UNCHANGED_USE = 0.5  # the weight of a name that is used only on unchanged lines

# For each role, how many files are read and how many places are kept.
_LIMITS: dict[Role, tuple[int, int]] = {"caller": (4, 3), "test": (2, 2)}


@dataclass(frozen=True)
class ChangedSymbol:
    """A definition that a change edits, or None as `symbol` for lines outside any.

    `lines` are the changed ones, in the new file. It `is_redeclared` if its first line was rewritten, so that its uses
    may no longer fit.
    """

    symbol: Symbol | None
    lines: tuple[int, ...]
    is_redeclared: bool


def find_edited(file: FileChange, outline: Outline) -> list[ChangedSymbol]:
    """The definitions that a file's change edits, the most changed first."""
    lines: dict[Symbol | None, dict[int, None]] = {}
    symbols = {line: symbol for symbol in outline.symbols for line in range(symbol.start, symbol.end + 1)}
    for row in file.rows():
        if row.mark == " " or not row.text.strip():
            continue
        symbol, line = symbols.get(row.new), row.new
        # Removed lines stood above `row.new`, so they were not part of what begins there.
        if row.mark == "-" and row.new not in file.added and (symbol is None or symbol.start == row.new):
            above = symbols.get(row.new - 1)
            is_its_tail = above is not None and row.text[0].isspace() and above.kind == "function"
            symbol, line = (above if is_its_tail else None), max(row.new - 1, 1)
        elif row.mark == "+" and symbol is None and any(imported.line == line for imported in outline.imports):
            continue
        lines.setdefault(symbol, {})[line] = None
    edited = [ChangedSymbol(symbol, tuple(own), _is_redeclared(file, symbol)) for symbol, own in lines.items()]
    return sorted(edited, key=lambda changed: -len(changed.lines))


def _is_redeclared(file: FileChange, symbol: Symbol | None) -> bool:
    if symbol is None:
        return False
    heading = (file.added.get(line, "") for line in range(symbol.start, symbol.start + 3))
    return any(symbol.name in text for text in heading) and any(symbol.name in text for text in file.removed.values())


def find_removed(before: Outline, after: Outline) -> Iterator[Symbol]:
    """The outermost definitions that are gone."""
    kept = {symbol.label for symbol in after.symbols}
    removed = {symbol.label: symbol for symbol in before.symbols if symbol.label not in kept}
    return (symbol for symbol in removed.values() if symbol.owner not in removed)


class Candidate(NamedTuple):
    """A place that may be worth quoting. `strength` is from 0 to 1, and comparable within a role."""

    role: Role
    note: str
    path: str
    span: Span
    strength: float


def find_body(source: QuotedFile, changed: ChangedSymbol) -> Iterator[Candidate]:
    symbol = changed.symbol
    if symbol is None or symbol.kind == "class":
        spans = {excerpts.block_around(source.lines, line, BODY_PART_LINES) for line in changed.lines}
        for span in sorted(filter(None, spans), key=lambda span: (span[0], -span[1])):
            yield Candidate("body", "block around the change", source.path, span, 0.6)
    elif symbol.end - symbol.start < MAX_BODY_LINES:
        yield Candidate("body", f"body of `{symbol.label}`", source.path, (symbol.start, symbol.end), 1)
    else:
        for start in range(symbol.start, symbol.end + 1, BODY_PART_LINES):
            end = min(start + BODY_PART_LINES - 1, symbol.end)
            distance = min(max(start - line, line - end, 0) for line in changed.lines)
            strength = REPEAT ** (distance / BODY_PART_LINES * 2) * (1 if symbol.kind == "function" else 0.5)
            yield Candidate("body", f"part of the body of `{symbol.label}`", source.path, (start, end), strength)


def weigh_reference(reference: Reference, symbol: Symbol) -> float:
    """The weight of a reference: less for a function or type that is only mentioned."""
    is_value = symbol.kind == "statement" and symbol.end - symbol.start < 3
    return 1 if reference.is_call or is_value else MENTION


def find_similar(corpus: Corpus, path: str, symbol: Symbol, query: Query) -> Iterator[Candidate]:
    found = []
    for id_ in query.candidates(4 * MAX_SIMILAR):
        other, chunk = corpus.place(id_)[0], corpus.chunk(id_)
        terms = chunk.terms.split()
        overlaps = chunk.start <= symbol.end and symbol.start <= chunk.end
        is_itself = overlaps and corpus.files[other] == corpus.files[path]
        if is_itself or family_of(other) != family_of(path) or corpus.is_test(other) != corpus.is_test(path):
            continue
        shares_enough = len(query.weights.keys() & terms) >= MIN_SHARED_TERMS
        if shares_enough and (similarity := query.bm25(terms)) >= MIN_SIMILARITY:
            around = corpus.outline(other).symbol_at(chunk.end)
            if around and around.kind == "function":
                found.append((-similarity, other, max(chunk.start, around.start), chunk.end))
    for place, (negated, other, start, end) in enumerate(sorted(found)[:MAX_SIMILAR]):
        span = excerpts.densest_span(corpus.source(other), (start, end), query.weights)
        strength = min(-negated * 2, 1) * REPEAT**place
        yield Candidate("similar", f"code similar to `{symbol.label}`", other, span, strength)


def find_definitions(corpus: Corpus, source: QuotedFile, changed: ChangedSymbol) -> Iterator[Candidate]:
    strengths: dict[tuple[str, Symbol], float] = {}
    for reference in islice(_find_defined_names(corpus, source, changed), MAX_NAMES):
        nearness = 1 if reference.line in changed.lines else UNCHANGED_USE
        for certainty, defined_in, target in _resolve(corpus, source, reference, is_changed=nearness == 1):
            is_around = defined_in == source.path and target.start <= reference.line <= target.end
            # Of `Strings.join(...)`, it is `join` that matters.
            if not is_around and not (target.kind == "class" and reference.is_qualifier):
                strengths.setdefault((defined_in, target), certainty * nearness * weigh_reference(reference, target))
    for (defined_in, target), strength in sorted(strengths.items(), key=lambda entry: -entry[1])[:MAX_DEFINITIONS]:
        span = excerpts.definition_span(corpus.source(defined_in), target)
        yield Candidate("definition", f"definition of `{target.label}`", defined_in, span, strength)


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
            if corpus.paths_defining(_resolve_alias(source, reference)):
                yield reference


def _resolve_alias(source: QuotedFile, reference: Reference) -> str:
    """The name of what a reference means, where an import gave it another."""
    for imported in source.outline.imports if reference.qualifier is None else ():
        if imported.alias == reference.name and imported.name not in ("", "default"):
            return imported.name
    return reference.name


class _Resolved(NamedTuple):
    certainty: float
    path: str
    symbol: Symbol


def _resolve(corpus: Corpus, source: QuotedFile, reference: Reference, *, is_changed: bool) -> list[_Resolved]:
    """The likeliest definitions: none if there are many, and for a class that is called, its constructor."""

    def order(path: str) -> tuple[bool, int, str]:
        return module_of(path).rpartition("/")[2] not in source.words, -count_shared_folders(source.path, path), path

    name = _resolve_alias(source, reference)
    paths = sorted((path for path in corpus.paths_defining(name) if may_use(corpus, source.path, path)), key=order)
    found = [
        _Resolved(rate_reference(corpus, source, reference, path, symbol), path, symbol)
        for path in dict.fromkeys([source.path] * (source.path in paths) + paths[:MAX_DEFINING_FILES])
        for symbol in corpus.symbols_named(name, path)
        if not symbol.is_constructor(path)
    ]
    best = max((match.certainty for match in found), default=NO)
    is_worth_parsing = (
        best < CERTAIN and is_changed and needs_types(source, reference) and not corpus.is_test(source.path)
    )
    if is_worth_parsing and (typed := resolve_member(corpus, source, reference)) is not None:
        best, found = CERTAIN, [_Resolved(CERTAIN, path, symbol) for path, symbol in typed]
    found = _filter_overloads(corpus, source, reference, [match for match in found if match.certainty == best > NO])
    if len(found) == 1 and reference.is_call and found[0].symbol.kind == "class":
        _, path, cls = found[0]
        members = (symbol for symbol in corpus.outline(path).symbols if symbol.owner == cls.label)
        constructors = [_Resolved(best, path, member) for member in members if member.is_constructor(path)]
        return _filter_overloads(corpus, source, reference, constructors)[:1] or found
    return [match._replace(certainty=best / len(found) ** 0.5) for match in found] if len(found) <= 2 else []


def _filter_overloads(
    corpus: Corpus, source: QuotedFile, reference: Reference, found: list[_Resolved]
) -> list[_Resolved]:
    """The overloads that take as many arguments as are given."""
    if len(found) < 2:
        return found
    given = source.argument_count(reference.name, reference.line)
    counts = (corpus.source(path).argument_count(symbol.name, symbol.start) for _, path, symbol in found)
    return [match for match, count in zip(found, counts, strict=True) if count == given] or found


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
            yield Candidate(role, note, source.path, span, strength * REPEAT**place * weight)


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
        if certainty := rate_reference(corpus, source, reference, target.defined_in, symbol):
            yield certainty * weigh_reference(reference, symbol), reference
            skipped.update(range(reference.line, excerpts.site_span(source, reference.line)[1] + 4))
