"""Work that is done but not yet in the output file: one transaction for each item, so that a kill loses none."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.atomic import remove_leftovers
from reviewlab.runtime.outputs import check_writable

_FORMAT = 1


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.is_spent = False

    def record(self, key: str, value: Any) -> None:
        self._database.execute("INSERT OR REPLACE INTO done VALUES (?, ?)", (key, json.dumps(value)))

    def values(self) -> Iterator[Any]:
        return (json.loads(value) for (value,) in self._database.execute("SELECT value FROM done"))


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    """It lies beside the output, and keeps a second run out. It is removed if the block leaves it `is_spent`."""
    check_writable(output)
    path = output.with_name(f".{output.name}.journal")
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
        _prepare(database, path, output)
        remove_leftovers(output)
        journal = Journal(database)
        try:
            yield journal
        finally:
            if journal.is_spent:
                path.unlink()


def _prepare(database: sqlite3.Connection, path: Path, output: Path) -> None:
    try:
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        if (found := database.execute("PRAGMA user_version").fetchone()[0]) not in (0, _FORMAT):
            cause = f"the format of {path} is {found}, and this reviewlab reads {_FORMAT}"
            raise ReviewlabError(cause, "Upgrade reviewlab, or delete it to do its work again.")
        database.executescript(
            f"PRAGMA user_version = {_FORMAT}; CREATE TABLE IF NOT EXISTS done (key PRIMARY KEY, value)"
        )
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise ReviewlabError(f"another run is writing {output}", "Wait for it, or name another output.") from error
        raise ReviewlabError(f"{path} cannot be read ({error})", "Delete it, and its work is done again.") from error
