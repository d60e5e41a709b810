"""The list of repositories, as a spreadsheet or a search engine saves it."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.runtime.progress import log
from reviewlab.runtime.spreadsheets import CsvRow, read_rows

VERDICT_COLUMN = "good_repo_for_crab"

_NAME = r"(?P<owner>\w[\w.-]*)/(?P<name>(?!\.\.?(?:\.git)?(?:/|$))[\w.-]+?)(?:\.git)?"
_SPELLINGS = (
    rf"{_NAME}/?",
    rf"(?:[a-z+]+://[^/]+|(?:[\w-]+\.)+[a-z]+)/(?:(?:api/v3/)?repos/(?=[^/]+/[^/]))?{_NAME}(?:[/?#].*)?",
    rf"[\w.-]+@[\w.-]+:{_NAME}/?",
)
_LOCAL_DATE = re.compile(
    r"\d\d?([./-])\d\d?\1\d\d(\d\d)?\b|(\d\d?[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?),?[ -]\d{2,4}\b"
)
_GROUPED_DIGITS = re.compile(r"-?\d{1,3}([,.'\s]\d{3})+")


def repo_name(text: str) -> str | None:
    """`owner/name`, from that or from any address of the repository."""
    found = next(filter(None, (re.fullmatch(spelling, text.strip(), re.ASCII | re.I) for spelling in _SPELLINGS)), None)
    return found and f"{found['owner']}/{found['name']}"


def read_repos(path: Path, sort_by: str | None = None) -> dict[str, CsvRow]:
    """Each repository's row, by its name. A row that names none is logged and skipped."""
    rows = read_rows(path, ["name", *([sort_by] if sort_by else [])], [VERDICT_COLUMN])
    if bad := [row for row in rows if not repo_name(row["name"])]:
        for row in bad[:10]:
            log(f"{path}, line {row.line}: {row['name']!r:.100} is not owner/name or a repository's address.")
        log(f"Passed over {len(bad):,} of the {len(rows):,} rows.")
    named: dict[str, tuple[str, CsvRow]] = {}
    for row in _sort_descending(rows, sort_by) if sort_by else rows:
        if name := repo_name(row["name"]):
            named.setdefault(name.lower(), (name, row))
    if not named:
        raise ReviewlabError(f"{path} names no repository", "Put owner/name in each row, under the header 'name'.")
    return dict(named.values())


def is_ruled_out(cells: Mapping[str, str]) -> bool:
    """Whether `mine repos`, or whoever edited its table, marked the repository as unfit."""
    return cells.get(VERDICT_COLUMN, "").lower() in ("false", "no", "0")


def choose_repos(path: Path, sort_by: str | None, only: str | None) -> list[str]:
    rows = read_repos(path, sort_by)
    if only is not None:
        if not (wanted := repo_name(only)):
            raise ReviewlabError(f"{only!r} is not the name of a repository", "Give it as owner/name.")
        if found := [name for name in rows if name.lower() == wanted.lower()]:
            return found
        remedy = suggest(wanted, list(rows))
        raise ReviewlabError(f"{wanted} is not in the list", remedy if len(remedy) < 300 else "Add it there.")
    if not (fit := [name for name, row in rows.items() if not is_ruled_out(row.cells)]):
        raise ReviewlabError(f"every repository in {path} failed its screening", "Take one anyway with --only-repo.")
    if len(fit) < len(rows):
        log(f"Passing over the {len(rows) - len(fit):,} that failed their screening.")
    return fit


def _sort_descending(rows: Sequence[CsvRow], column: str) -> list[CsvRow]:
    """Sorts numbers first, by size; then text, which orders ISO dates too; and empty cells last."""
    if dated := next((row for row in rows if _LOCAL_DATE.match(row[column])), None):
        cause = f"cannot sort by {column!r}: line {dated.line} has the date {dated[column]!r:.40}"
        raise ReviewlabError(cause, "Save the column's dates year first, as in 2024-01-31.")
    cells = [row[column] for row in rows]
    # 1.200 is a thousand and more only if nothing else in the column has decimals.
    is_whole = not any(re.search(r"\d[.,]\d", cell) and not _GROUPED_DIGITS.fullmatch(cell) for cell in cells)
    return sorted(rows, key=lambda row: (_parse_number(row[column], is_whole), row[column]), reverse=True)


def _parse_number(cell: str, is_whole: bool) -> float:
    plain = re.sub(r"[,.'\s]" if is_whole else r"['\s]|[,.](?=\d{3}[,.])", "", cell).replace(",", ".")
    try:
        number = float(plain)
    except ValueError:
        return -math.inf
    return -math.inf if math.isnan(number) else number
