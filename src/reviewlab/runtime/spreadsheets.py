"""CSV files as spreadsheets save them: any usual separator and encoding, and title rows above the header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode, one_line
from reviewlab.runtime.inputs import read_input

MAX_BYTES = 200_000_000
MAX_TITLE_ROWS = 50

_SEPARATORS = (",", ";", "\t", "|")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SNIFFED_CHARACTERS = 200_000
# What a spreadsheet would evaluate, which a plain number is not. Apostrophes count, so that the guard can be undone.
_FORMULA = re.compile(r"'*\s*(?![-+]\d+(\.\d+)?\Z)[-=+@\uff1d\uff0b\uff0d\uff20]")


@dataclass(frozen=True)
class CsvRow:
    """One row: the line where it begins, and the stripped text of every named column."""

    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]


def read_rows(path: Path, columns: Sequence[str], optional: Sequence[str] = ()) -> list[CsvRow]:
    """The rows under the first header that has all of `columns`.

    Headers match whatever their case, spaces, hyphens and underscores. A column in `columns` or `optional` is keyed
    as it was asked for, and any other as the file spells it. An optional column that is absent has no key.
    """
    data = read_input(path, MAX_BYTES)
    if data.startswith(_WORKBOOK_MARKS):
        raise ReviewlabError(f"{path} is a workbook or a ZIP file", "Save the sheet as CSV.")
    text = decode(data, legacy="cp1252")  # what Excel writes on Windows
    declared = _DECLARED.match(text)
    separators = (declared[1],) if declared else _SEPARATORS
    text = text[declared.end() :] if declared else text
    limit = csv.field_size_limit(MAX_BYTES)
    try:
        separator, header_line, header = _find_header(path, text, separators, columns)
        spelling = {_normalise(name): name for name in (*columns, *optional)}
        names = [spelling.get(_normalise(cell), cell) for cell in header]
        for name in (*columns, *optional):
            if names.count(name) > 1:
                raise ReviewlabError(f"{path} has more than one column named {name!r}", "Rename or remove the others.")
        rows = []
        for line, record in _read_records(path, text, separator, is_strict=True):
            cells = _trim_cells(record)
            if line <= header_line or cells == _trim_cells(header):  # joined files repeat their header
                continue
            if 1 < len(names) < len(cells):
                cause = f"{path}, line {line}: the row has {len(cells)} cells, and the header has {len(names)}"
                raise ReviewlabError(cause, f"Put quotes around any cell that holds {separator!r}.")
            rows.append(CsvRow(line, {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}))
        return rows
    finally:
        csv.field_size_limit(limit)


def write_rows(rows: Iterable[Iterable[str]]) -> bytes:
    """CSV in which no cell is a formula: each such cell gets an apostrophe, which `read_rows` takes off again."""
    text = io.StringIO()
    for row in rows:
        cells = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in row]
        # Where the usual separator is another, a spreadsheet would begin a cell after it.
        has_separator = any(re.search("[;\t]", cell) for cell in cells)
        csv.writer(text, quoting=csv.QUOTE_ALL if has_separator else csv.QUOTE_MINIMAL).writerow(cells)
    return text.getvalue().encode(errors="replace")


def _read_records(path: Path, text: str, separator: str, *, is_strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything. A quote left open would swallow every later row, so it is refused."""
    end = "\0end of the file"
    reader = csv.reader(io.StringIO(f"{text}\n{end}", newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        if cells and cells[-1].endswith(end):
            if cells != [end] and is_strict:
                raise ReviewlabError(f"{path}, line {line}: a quote is never closed", "Close or remove it.")
            return
        if any(cleaned := [cell.strip().strip("\ufeff\u200b") for cell in cells]):
            unguarded = (cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cleaned)
            yield line, [re.sub("\r\n?", "\n", cell) for cell in unguarded]
        line = reader.line_num + 1


def _find_header(
    path: Path, text: str, separators: Sequence[str], columns: Sequence[str]
) -> tuple[str, int, list[str]]:
    """The earliest row that names the columns; with a lone column, the separator that a sheet would quote."""
    wanted = {_normalise(name) for name in columns}
    heads = {
        separator: list(islice(_read_records(path, text[:_SNIFFED_CHARACTERS], separator), MAX_TITLE_ROWS))
        for separator in separators
    }
    rows = [(separator, line, cells) for separator, head in heads.items() for line, cells in head]
    if not rows:
        raise ReviewlabError(f"{path} is empty", f"It needs a header row with: {', '.join(columns)}.")
    if found := [row for row in rows if wanted <= {_normalise(cell) for cell in row[2]}]:
        return min(found, key=lambda row: (row[1], -len(row[2])))
    _, _, likeliest = max(
        rows, key=lambda row: (len(wanted & {_normalise(cell) for cell in row[2]}), len(row[2]), -row[1])
    )
    missing = " or ".join(repr(name) for name in columns if _normalise(name) not in map(_normalise, likeliest))
    seen = one_line(", ".join(filter(None, likeliest)))[:300]
    raise ReviewlabError(f"{path} has no column named {missing}", f"Add it to the header row, which now has: {seen}")


def _trim_cells(cells: list[str]) -> list[str]:
    return cells[: max(at for at, cell in enumerate(cells) if cell) + 1]


def _normalise(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()
