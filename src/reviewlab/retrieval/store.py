"""The index's tables. A file is stored once under its key, whichever trees and paths hold it."""

import json
import re
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from reviewlab.analysis.syntax.language import Import
from reviewlab.retrieval.chunks import MAX_CHUNKS, Chunk, IndexedFile, Outline, Symbol

FORMAT = 3  # raise it whenever the same file would be stored differently: tables, terms, outlines or masking
MAX_STORED_CHUNKS = 250_000  # about three million lines
MAX_IDLE_DAYS = 30
LOCK_WAIT_SECONDS = 3.0

# A chunk's id is its file's id times MAX_CHUNKS, plus its place in the file.
# Large pages and rare merges of FTS5's segments take two fifths off the time that storing takes.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, key TEXT UNIQUE, chunks INT, terms INT, used INT);
CREATE TABLE IF NOT EXISTS outlines (id INTEGER PRIMARY KEY, outline TEXT);
CREATE TABLE IF NOT EXISTS chunks (id INTEGER PRIMARY KEY, start INT, end INT, terms TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(
    terms, content=chunks, content_rowid=id, detail=none, columnsize=0, tokenize="ascii tokenchars '_:$#'"
);
INSERT INTO search (search, rank) VALUES ('automerge', 16), ('crisismerge', 64), ('pgsz', 16000);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_NOT_IN_A_TERM = re.compile(r"[\x00-\x22%-/;-@[-^`{-\x7f\ud800-\udfff]")  # FTS5 would take it for a phrase
_LISTED = "(SELECT value FROM json_each(?))"


class StoredFile(NamedTuple):
    """A file's row in the index."""

    id: int
    chunks: int
    terms: int
    used: int  # a day's number


class IndexDatabase:
    """The SQLite database behind the index. Every method may raise `sqlite3.Error`."""

    def __init__(self, location: str) -> None:
        self._db = sqlite3.connect(location, timeout=LOCK_WAIT_SECONDS, isolation_level=None)

    def prepare(self) -> None:
        self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -32000;")
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            self._db.executescript(f"PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; {_SCHEMA}")
        elif version != FORMAT:
            raise sqlite3.DatabaseError(f"the index has format {version}")

    def close(self) -> None:
        self._db.close()

    def files(self, keys: Iterable[str]) -> dict[str, StoredFile]:
        query = f"SELECT key, id, chunks, terms, used FROM files WHERE key IN {_LISTED}"
        return {row[0]: StoredFile(*row[1:]) for row in self._db.execute(query, [json.dumps(list(keys))])}

    def add(self, files: Mapping[str, IndexedFile]) -> None:
        """Stores the files in one transaction. Another process may have stored some of them meanwhile."""
        with self._transaction():
            rows: list[tuple[int, int, int, str]] = []
            for key, (outline, chunks) in files.items():
                about = key, len(chunks), sum(chunk.terms.count(" ") for chunk in chunks), _count_days()
                added = self._db.execute("INSERT OR IGNORE INTO files VALUES (NULL, ?, ?, ?, ?)", about)
                if added.rowcount and (id_ := added.lastrowid):
                    encoded = json.dumps(outline, check_circular=False)
                    self._db.execute("INSERT INTO outlines VALUES (?, ?)", (id_, encoded))
                    rows += [(id_ * MAX_CHUNKS + place, *chunk) for place, chunk in enumerate(chunks)]
            self._db.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?)", rows)
            self._db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", [(row[0], row[3]) for row in rows])

    def mark_used(self, files: Iterable[StoredFile]) -> None:
        """Records that the files were used today. Counting in days means that most runs write nothing."""
        today = _count_days()
        if stale := [file.id for file in files if file.used != today]:
            self._db.execute(f"UPDATE files SET used = ? WHERE id IN {_LISTED}", (today, json.dumps(stale)))

    def prune(self, keep: Collection[str]) -> None:
        """Drops files that have long been idle, and then the least recently used until the rest fit."""
        with self._transaction():
            total, oldest = self._db.execute("SELECT total(chunks), coalesce(min(used), 0) FROM files").fetchone()
            cutoff = _count_days() - MAX_IDLE_DAYS
            if total <= MAX_STORED_CHUNKS and oldest >= cutoff:
                return
            listing = self._db.execute("SELECT id, key, chunks, used FROM files ORDER BY used, id").fetchall()
            for id_, key, chunks, used in listing:
                if key not in keep and (total > MAX_STORED_CHUNKS or used < cutoff):
                    self._remove(id_)
                    total -= chunks

    def _remove(self, id_: int) -> None:
        own, span = "FROM chunks WHERE id >= ? AND id < ?", (id_ * MAX_CHUNKS, (id_ + 1) * MAX_CHUNKS)
        self._db.execute(f"INSERT INTO search (search, rowid, terms) SELECT 'delete', id, terms {own}", span)
        self._db.execute(f"DELETE {own}", span)
        self._db.execute("DELETE FROM outlines WHERE id = ?", [id_])
        self._db.execute("DELETE FROM files WHERE id = ?", [id_])

    def freeze(self) -> None:
        """Starts a snapshot, so that later reads do not see what other processes add or prune."""
        self._db.execute("BEGIN")

    def scope(self, ids: Iterable[int]) -> str:
        """Names a set of files for `matching`."""
        name = f"scope{self._db.execute('SELECT count(*) FROM sqlite_temp_master').fetchone()[0]}"
        self._db.execute(f"CREATE TEMP TABLE {name} (id INTEGER PRIMARY KEY)")
        self._db.execute(f"INSERT INTO {name} SELECT value FROM json_each(?)", [json.dumps(list(ids))])
        return name

    def matching(self, term: str, scope: str, limit: int = -1) -> list[int]:
        """The ids of the chunks that hold `term`."""
        if not term or _NOT_IN_A_TERM.search(term):
            return []
        found = f"SELECT rowid AS id FROM search WHERE search MATCH ? AND rowid / {MAX_CHUNKS} IN {scope} LIMIT ?"
        row = self._db.execute(f"SELECT json_group_array(id) FROM ({found})", (f'"{term}"', limit)).fetchone()
        ids: list[int] = json.loads(row[0])
        return ids

    def chunk(self, id_: int) -> Chunk:
        return Chunk(*self._fetch_row("SELECT start, end, terms FROM chunks WHERE id = ?", id_))

    def outline(self, id_: int) -> Outline:
        try:
            symbols, imports = json.loads(self._fetch_row("SELECT outline FROM outlines WHERE id = ?", id_)[0])
            return Outline(list(map(Symbol._make, symbols)), list(map(Import._make, imports)))
        except (ValueError, TypeError) as error:
            raise sqlite3.DatabaseError("an outline is damaged") from error

    def _fetch_row(self, query: str, id_: int) -> sqlite3.Row:
        row: sqlite3.Row | None = self._db.execute(query, [id_]).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a row is missing")
        return row

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield


def _count_days() -> int:
    return int(time.time() // 86_400)
