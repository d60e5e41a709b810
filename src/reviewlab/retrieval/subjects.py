"""What a file's change is about: the definitions that it edits or removes."""

from collections.abc import Iterator
from dataclasses import dataclass

from reviewlab.core.change import FileChange
from reviewlab.retrieval.chunks import Outline, Symbol


@dataclass(frozen=True)
class ChangedSymbol:
    """`symbol` is None for lines outside any definition. `lines` are the changed ones, in the new file.

    A subject `is_redeclared` when its first line was rewritten, so that its users may no longer fit it.
    """

    symbol: Symbol | None
    lines: tuple[int, ...]
    is_redeclared: bool


def edited(file: FileChange, outline: Outline) -> list[ChangedSymbol]:
    """The most changed first."""
    lines: dict[Symbol | None, dict[int, None]] = {}
    symbols = _by_line(outline)
    for row in file.rows():
        if row.mark == " " or not row.text.strip():
            continue
        symbol, line = symbols.get(row.new), row.new
        # Removed lines stood above `row.new`, so they were not part of what begins there.
        if row.mark == "-" and row.new not in file.added and (symbol is None or symbol.start == row.new):
            above = symbols.get(row.new - 1)
            is_its_tail = above is not None and row.text[0].isspace() and above.kind == "function"
            symbol, line = (above if is_its_tail else None), max(row.new - 1, 1)
        elif row.mark == "+" and symbol is None and _is_import(outline, line):
            continue
        lines.setdefault(symbol, {})[line] = None
    subjects = [ChangedSymbol(symbol, tuple(own), _is_redeclared(file, symbol)) for symbol, own in lines.items()]
    return sorted(subjects, key=lambda subject: -len(subject.lines))


def removed(before: Outline, after: Outline) -> Iterator[Symbol]:
    """The outermost definitions that are gone."""
    kept = {symbol.label for symbol in after.symbols}
    gone = {symbol.label: symbol for symbol in before.symbols if symbol.label not in kept}
    return (symbol for symbol in gone.values() if symbol.owner not in gone)


def _by_line(outline: Outline) -> dict[int, Symbol]:
    return {line: symbol for symbol in outline.symbols for line in range(symbol.start, symbol.end + 1)}


def _is_import(outline: Outline, line: int) -> bool:
    return any(imported.line == line for imported in outline.imports)


def _is_redeclared(file: FileChange, symbol: Symbol | None) -> bool:
    if symbol is None:
        return False
    heading = (file.added.get(line, "") for line in range(symbol.start, symbol.start + 3))
    return any(symbol.name in text for text in heading) and any(symbol.name in text for text in file.removed.values())
