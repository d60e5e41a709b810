"""Choosing the few lines of a file that are worth showing."""

from collections.abc import Mapping, Sequence

from reviewlab.retrieval.chunks import Symbol, preamble_start
from reviewlab.retrieval.source import QuotedFile
from reviewlab.retrieval.terms import terms

MAX_DEFINITION_LINES = 30
MAX_CLASS_LINES = 16
MAX_PREAMBLE_LINES = 6
MAX_SITE_LINES = 14
MAX_SIMILAR_LINES = 20
MAX_SIGNATURE_LINES = 8
MAX_SIGNATURE_LENGTH = 160

Span = tuple[int, int]

_CLOSERS = (")", "}", "]")


def definition_span(source: QuotedFile, symbol: Symbol) -> Span:
    """With its comment, if that is short. Of a long one, the beginning; of a long class, what precedes its methods."""
    start = preamble_start(source.lines, min(symbol.start, len(source.lines)))
    start = start if symbol.start - start <= MAX_PREAMBLE_LINES else symbol.start
    if symbol.kind == "class" and symbol.end - symbol.start >= MAX_CLASS_LINES:
        methods = [
            member for member in source.outline.symbols if member.owner == symbol.label and member.kind == "function"
        ]
        end = preamble_start(source.lines, min(methods[0].start, len(source.lines))) - 1 if methods else symbol.end
        return trimmed(source.lines, start, max(min(end, symbol.start + MAX_CLASS_LINES - 1), symbol.start))
    is_short = symbol.end - symbol.start < MAX_DEFINITION_LINES
    return trimmed(source.lines, start, symbol.end if is_short else symbol.start + MAX_DEFINITION_LINES // 2)


def site_span(source: QuotedFile, line: int) -> Span:
    """The function around a line, if it is short, and otherwise the line with what leads to it and follows it."""
    symbol = source.outline.symbol_at(line)
    if symbol and symbol.kind != "class":
        first, last = symbol.start, symbol.end
    else:
        first, last = block_around(source.lines, line, MAX_SITE_LINES) or (1, len(source.lines))
    if last - first < MAX_SITE_LINES:
        return trimmed(source.lines, first, last)
    return trimmed(source.lines, max(first, line - 3), min(last, line + 5))


def densest_span(source: QuotedFile, span: Span, weights: Mapping[str, float]) -> Span:
    """The stretch of a span whose lines hold the greatest weight of terms."""
    start, end = span
    lines = source.lines[start - 1 : end]
    scores = [sum(weights.get(term, 0) for term in terms(line)) for line in lines]
    offsets = range(max(len(lines) - MAX_SIMILAR_LINES, 0) + 1)
    start += max(offsets, key=lambda at: sum(scores[at : at + MAX_SIMILAR_LINES]))
    return trimmed(source.lines, start, min(start + MAX_SIMILAR_LINES - 1, end))


def block_around(lines: Sequence[str], line: int, limit: int) -> Span | None:
    """The widest indented block of at most `limit` lines, with its heading. Tests in callbacks have no outline."""
    found, depth = None, _indent(lines[line - 1]) if line <= len(lines) else 0
    for start in range(min(line, len(lines)) - 1, max(line - limit, 0), -1):
        heading = lines[start - 1]
        if heading.strip() and _indent(heading) < depth and not heading.lstrip().startswith(_CLOSERS):
            depth = _indent(heading)
            end = _block_end(lines, line, depth, start + limit)
            if end - start >= limit:
                break
            found = trimmed(lines, start, end)
    return found


def signature(source: QuotedFile, symbol: Symbol) -> str:
    """On one line, masked."""
    lines = source.quote(symbol.start, min(symbol.end, symbol.start + MAX_SIGNATURE_LINES)).text.split("\n")
    first = next((at for at, line in enumerate(lines) if symbol.name in line and line.lstrip()[:1] != "@"), 0)
    written = ""
    for line in lines[first:]:
        written += f" {line}"
        if written.count("(") <= written.count(")"):
            break
    return " ".join(written.split()).rstrip(" {:")[:MAX_SIGNATURE_LENGTH]


def trimmed(lines: Sequence[str], start: int, end: int) -> Span:
    """Without blank lines at either end."""
    end = min(end, len(lines))
    while start < end and not lines[start - 1].strip():
        start += 1
    while start < end and not lines[end - 1].strip():
        end -= 1
    return start, end


def _block_end(lines: Sequence[str], line: int, depth: int, limit: int) -> int:
    for number in range(line + 1, min(limit, len(lines)) + 1):
        text = lines[number - 1]
        if text.strip() and _indent(text) <= depth:
            return number if text.lstrip().startswith(_CLOSERS) else number - 1
    return min(limit, len(lines))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
