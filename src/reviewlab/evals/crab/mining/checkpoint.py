"""The checkpoint of `mine github` and `mine repos`: results that are not yet in the output file."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.runtime.atomic import remove_leftovers
from reviewlab.runtime.checkpoint import Journal, open_journal
from reviewlab.runtime.outputs import check_writable

_FORMAT = 2
_SQLITE_FORMAT = 1


@contextmanager
def open_checkpoint(output: Path) -> Iterator[Journal]:
    """Opens the journal beside `output`, which keeps a second run out. Clear it once the output holds its results."""
    check_writable(output)
    busy = ReviewlabError(f"another run is writing {output}", "Wait for it, or name another output.")
    with open_journal(output.with_name(f".{output.name}.checkpoint"), busy=busy, fsync=True) as journal:
        if (database := output.with_name(f".{output.name}.journal")).exists():
            _migrate(database, journal, busy)
        remove_leftovers(output)
        yield journal


def save_result(journal: Journal, result: object) -> None:
    journal.append({"format": _FORMAT, "result": result})


def read_results(journal: Journal) -> Iterator[Any]:
    """Oldest first, so a later result for the same item replaces an earlier one."""
    for number, _, record in journal:
        found = record.get("format") if isinstance(record, dict) else None
        check_format_version(found, _FORMAT, f"{journal.path}, line {number}")
        yield record.get("result")


def _migrate(path: Path, journal: Journal, busy: ReviewlabError) -> None:
    """Moves the results of a format 1 checkpoint, which is an SQLite database, into the journal."""
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            check_format_version(database.execute("PRAGMA user_version").fetchone()[0] or 1, _SQLITE_FORMAT, path)
            if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'done'").fetchone():
                for (result,) in database.execute("SELECT value FROM done"):
                    save_result(journal, json.loads(result))
    except (sqlite3.DatabaseError, ValueError) as error:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
            raise busy from error
        raise ReviewlabError(f"{path} cannot be read ({error})", "Delete it, and its work is done again.") from error
    path.unlink()
