"""Keeps the search index up to date and runs queries on it, whatever state the cache is in."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from reviewlab.core.paths import suffix
from reviewlab.core.project import Tree, blob_id
from reviewlab.retrieval.chunks import Batch, IndexedFile, is_eligible, parse_batch
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.store import FORMAT, IndexDatabase
from reviewlab.runtime.folders import cache_folder

BATCH_FILES = 100  # stored together: an interrupted build loses no more, and a smaller one shows no progress
MAX_PROGRESS_LINES = 10
FILES_PER_WORKER = 300  # fewer would not repay starting one
MAX_WORKERS = 6  # one process does all the storing, and could not keep up with more

Progress = Callable[[str], None]  # given a line to show

_Result = TypeVar("_Result")


def nothing_excluded(_path: str) -> bool:
    return False


def index_file() -> Path:
    return cache_folder() / "evidence" / f"index-{FORMAT}.sqlite3"


def query_index(
    trees: Sequence[Tree],
    query: Callable[..., _Result],
    is_excluded: Callable[[str], bool] = nothing_excluded,
    progress: Progress | None = None,
) -> _Result:
    """Indexes the trees and calls `query` with a `Corpus` for each. A damaged index is rebuilt and queried again."""
    listings = [
        {
            path: _make_key(id_, path)
            for path, id_ in tree.blob_ids().items()
            if is_eligible(path) and not is_excluded(path)
        }
        for tree in trees
    ]

    def run(location: str) -> _Result:
        with closing(IndexDatabase(location)) as store:
            store.prepare()
            keyed = [(tree, dict(listing)) for tree, listing in zip(trees, listings, strict=True)]
            added = sum(_update(store, tree, keys, progress) for tree, keys in keyed)
            wanted = {key for _, keys in keyed for key in keys.values()}
            if added:
                store.prune(keep=wanted)
            store.freeze()
            if len(stored := store.files(wanted)) < len(wanted):
                raise sqlite3.OperationalError("another process pruned these files")
            corpora = [Corpus(store, tree, {path: stored[key] for path, key in keys.items()}) for tree, keys in keyed]
            return query(*corpora)

    file = index_file()
    for older in range(1, FORMAT):  # masked less thoroughly
        _discard(file.with_name(f"index-{older}.sqlite3"))
    for _ in range(2):
        try:
            # The file is its owner's alone, and SQLite gives the journal the same mode.
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Only a new file is opened: closing any descriptor would drop the locks that other threads hold on it.
            with suppress(FileExistsError):
                os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o600))
            return run(str(file))
        except OSError:
            break
        except sqlite3.Error as error:
            # A new file would cure a lost table, but not a lock or a full disk.
            code = getattr(error, "sqlite_errorcode", None)
            if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
                break
            _discard(file)
    return run(":memory:")


def _update(store: IndexDatabase, tree: Tree, keys: dict[str, str], progress: Progress | None) -> int:
    """Stores the files that are missing, and says how many. Corrects `keys` where a file is not what was listed."""
    stored = store.files(keys.values())
    store.mark_used(stored.values())
    missing = [path for path, key in keys.items() if key not in stored]
    starts = range(0, len(missing), BATCH_FILES)
    batches = (_read_missing(store, tree, keys, missing[start : start + BATCH_FILES]) for start in starts)

    def report(done: int) -> None:
        is_due = done % (len(starts) // MAX_PROGRESS_LINES + 1) == 0
        if progress and len(starts) > 1 and done < len(starts) and is_due:
            progress(f"Indexing the project: {done * BATCH_FILES:,} of {len(missing):,} files")

    added = 0
    report(0)
    with closing(_parse_batches(batches, workers=len(missing) // FILES_PER_WORKER)) as parsed:
        for done, files in enumerate(parsed, 1):
            if files:
                store.add(files)
                added += len(files)
            report(done)
    return added


def _read_missing(store: IndexDatabase, tree: Tree, keys: dict[str, str], paths: Sequence[str]) -> Batch:
    texts = {}
    for path in paths:
        listed = keys.pop(path).partition(".")[0]
        if (text := tree.read(path)) is not None:
            keys[path] = _make_key(_find_blob_id(text, listed), path)
            texts[keys[path]] = path, text
    stored = store.files(texts)
    store.mark_used(stored.values())
    return {key: file for key, file in texts.items() if key not in stored}


def _parse_batches(batches: Iterable[Batch], workers: int) -> Generator[dict[str, IndexedFile], None, None]:
    """The parsed batches, in any order. While workers parse, this process reads the next files and stores the last."""
    if workers < 2:
        yield from map(parse_batch, batches)
        return
    from reviewlab.runtime.workers.pool import Died, core_count, map_unordered

    with closing(map_unordered(parse_batch, batches, workers=min(workers, core_count(), MAX_WORKERS))) as answers:
        for answer in answers:
            yield parse_batch(answer.item) if isinstance(answer, Died) else answer


def _find_blob_id(text: str, listed: str) -> str:
    """The blob id of the text that was read. A file on disk need not be the blob that git lists for it."""
    data = text.encode(errors="replace")
    algorithm = "sha256" if len(listed) == 64 else "sha1"
    for form in (data, data.replace(b"\r\n", b"\n")):
        if hashlib.new(algorithm, b"blob %d\0" % len(form) + form, usedforsecurity=False).hexdigest() == listed:
            return listed
    return blob_id(data)


def _make_key(blob: str, path: str) -> str:
    """A file's key in the index. It includes the suffix, which chooses the parser."""
    return f"{blob}.{suffix(path)}"


def _discard(file: Path) -> None:
    for ending in ("-wal", "-shm", ""):
        with suppress(OSError):
            Path(f"{file}{ending}").unlink()
