"""Runs one job for each of many tasks, in workers. If it is stopped, the same call resumes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.runtime.cache import digest
from reviewlab.runtime.checkpoint import open_cached_journal
from reviewlab.runtime.progress import ProgressBar
from reviewlab.runtime.workers.pool import Died, map_unordered

_Item = TypeVar("_Item")
_Result = dict[str, Any]


def run_batch(
    job: Callable[[_Item], _Result], items: Iterable[_Item], total: int, *, key: object, verb: str, workers: int | None
) -> Iterator[_Result | ReviewlabError]:
    """Each item's result, which is JSON, or its error, in the items' order. An error is tried again on resuming.

    An item is known by its `repr`, and the batch by `key`. Nothing is kept once the results are taken, since the same
    tests may end otherwise after the user has installed something.
    """
    with open_cached_journal("batches", (__version__, verb, key)) as journal:
        offsets = {line.record["item"]: line.offset for line in journal}
        names: list[str] = []
        errors: dict[str, ReviewlabError] = {}

        def list_pending() -> Iterator[tuple[str, _Item]]:
            for item in items:
                names.append(name := digest(repr(item)))
                if name not in offsets:
                    yield name, item

        results = map_unordered(partial(_run_one, job), list_pending(), workers=workers if total > 1 else 1)
        with ProgressBar(total) as progress, closing(results):
            for each in results:
                name, result = (each.item[0], ("its worker died twice", "")) if isinstance(each, Died) else each
                if isinstance(result, tuple):
                    errors[name] = ReviewlabError(*result)
                else:
                    offsets[name] = journal.append({"item": name, "result": result})
                done = min(len(offsets) + len(errors), total)
                progress.update(f"{verb} {done:,} of {count(total, 'task')}", done)
        for name in names:
            yield errors.get(name) or journal.read(offsets[name])["result"]
        journal.clear()


def _run_one(job: Callable[[_Item], _Result], named: tuple[str, _Item]) -> tuple[str, _Result | tuple[str, str]]:
    try:
        return named[0], job(named[1])
    except ReviewlabError as error:
        return named[0], (error.cause, error.remedy)
