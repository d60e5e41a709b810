"""The definitions that a change edits, and the simplest candidates for evidence: their bodies, and similar code."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reviewlab.analysis.languages.paths import family_of
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.file_change import FileChange
from reviewlab.retrieval import excerpts
from reviewlab.retrieval.chunks import Outline, Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile, Reference, Span
from reviewlab.retrieval.ranking import Query

Role = Literal["body", "definition", "caller", "attribute", "switch", "endpoint", "sibling", "test", "similar"]

MAX_BODY_LINES = 80  # a longer body comes in parts
BODY_PART_LINES = 40
MAX_SIMILAR = 2
MIN_SIMILARITY = 0.18  # about 40% of the query's weight, each term once
MIN_SHARED_TERMS = 4
MENTION = 0.6  # the weight of a function or type that is named but not called
REPEAT = 0.8  # the weight of each further caller, test or part, against the one before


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
    lines: Collection[int]
    strength: float


def list_span(span: Span) -> range:
    return range(span[0], span[1] + 1)


def find_code(file: FileSymbols, changed: ChangedSymbol) -> Iterator[n.Node]:
    """The functions and statements that hold the changed lines, in the neutral tree."""
    held = dict.fromkeys(map(file.document.definition_at, changed.lines))
    return filter(None, (file.lower(one.source) for one in held if one and one.kind != "class"))


def find_body(source: QuotedFile, changed: ChangedSymbol) -> Iterator[Candidate]:
    symbol = changed.symbol
    if symbol is None or symbol.kind == "class":
        spans = {excerpts.block_around(source.lines, line, BODY_PART_LINES) for line in changed.lines}
        for span in sorted(filter(None, spans), key=lambda span: (span[0], -span[1])):
            yield Candidate("body", "block around the change", source.path, list_span(span), 0.6)
    elif symbol.end - symbol.start < MAX_BODY_LINES:
        yield Candidate("body", f"body of `{symbol.label}`", source.path, range(symbol.start, symbol.end + 1), 1)
    else:
        for start in range(symbol.start, symbol.end + 1, BODY_PART_LINES):
            end = min(start + BODY_PART_LINES - 1, symbol.end)
            distance = min(max(start - line, line - end, 0) for line in changed.lines)
            strength = REPEAT ** (distance / BODY_PART_LINES * 2) * (1 if symbol.kind == "function" else 0.5)
            note = f"part of the body of `{symbol.label}`"
            yield Candidate("body", note, source.path, range(start, end + 1), strength)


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
        yield Candidate("similar", f"code similar to `{symbol.label}`", other, list_span(span), strength)
