"""Places that may be worth quoting, and two kinds of them: a changed function's body, and code that resembles it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from reviewlab.analysis.symbols.modules import family
from reviewlab.retrieval import excerpts
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import Span
from reviewlab.retrieval.ranking import Query
from reviewlab.retrieval.source import QuotedFile, Reference
from reviewlab.retrieval.subjects import ChangedSymbol

Role = Literal["body", "definition", "caller", "test", "similar"]

MAX_BODY_LINES = 80  # a longer body comes in parts
BODY_PART_LINES = 40
MAX_SIMILAR = 2
MIN_LIKENESS = 0.18  # about 40% of the query's weight, each term once
MIN_SHARED_TERMS = 4
MENTION = 0.6  # the weight of a function or type that is named but not called
REPEAT = 0.8  # the weight of each further caller, test or part, against the one before


class Candidate(NamedTuple):
    """`strength` is from 0 to 1, and comparable within a role."""

    role: Role
    note: str
    path: str
    span: Span
    strength: float


def body(source: QuotedFile, subject: ChangedSymbol) -> Iterator[Candidate]:
    symbol = subject.symbol
    if symbol is None or symbol.kind == "class":
        spans = {excerpts.block_around(source.lines, line, BODY_PART_LINES) for line in subject.lines}
        for span in sorted(filter(None, spans), key=lambda span: (span[0], -span[1])):
            yield Candidate("body", "block around the change", source.path, span, 0.6)
    elif symbol.end - symbol.start < MAX_BODY_LINES:
        yield Candidate("body", f"body of `{symbol.label}`", source.path, (symbol.start, symbol.end), 1)
    else:
        for start in range(symbol.start, symbol.end + 1, BODY_PART_LINES):
            end = min(start + BODY_PART_LINES - 1, symbol.end)
            distance = min(max(start - line, line - end, 0) for line in subject.lines)
            strength = REPEAT ** (distance / BODY_PART_LINES * 2) * (1 if symbol.kind == "function" else 0.5)
            yield Candidate("body", f"part of the body of `{symbol.label}`", source.path, (start, end), strength)


def manner(reference: Reference, symbol: Symbol) -> float:
    is_value = symbol.kind == "statement" and symbol.end - symbol.start < 3
    return 1 if reference.is_call or is_value else MENTION


def similar(corpus: Corpus, path: str, symbol: Symbol, query: Query) -> Iterator[Candidate]:
    found = []
    for id_ in query.candidates(4 * MAX_SIMILAR):
        other, chunk = corpus.place(id_)[0], corpus.chunk(id_)
        terms = chunk.terms.split()
        is_itself = (
            corpus.files[other] == corpus.files[path] and chunk.start <= symbol.end and symbol.start <= chunk.end
        )
        if is_itself or family(other) != family(path) or corpus.is_test(other) != corpus.is_test(path):
            continue
        if len(query.weights.keys() & terms) >= MIN_SHARED_TERMS and (likeness := query.bm25(terms)) >= MIN_LIKENESS:
            around = corpus.outline(other).symbol_at(chunk.end)
            if around and around.kind == "function":
                found.append((-likeness, other, max(chunk.start, around.start), chunk.end))
    for place, (unlikeness, other, start, end) in enumerate(sorted(found)[:MAX_SIMILAR]):
        span = excerpts.densest_span(corpus.source(other), (start, end), query.weights)
        strength = min(-unlikeness * 2, 1) * REPEAT**place
        yield Candidate("similar", f"code similar to `{symbol.label}`", other, span, strength)
