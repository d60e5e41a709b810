"""A task and its outcome as bytes, which is how they travel between processes and machines."""

import gc
import pickle
import traceback
from functools import lru_cache
from typing import Any

_is_worker = False
_load_function = lru_cache(maxsize=1)(pickle.loads)


def is_worker() -> bool:
    return _is_worker


def become_worker() -> None:
    global _is_worker
    _is_worker = True
    gc.set_threshold(200_000)  # as the command line does


def perform(function: bytes, item: bytes) -> bytes:
    """Runs one task, and returns its pickled result or exception."""
    try:
        return pack_result(_load_function(function)(pickle.loads(item)))
    except Exception as error:
        return pack_error(error)


def pack_result(result: object) -> bytes:
    return pickle.dumps((result, None))


def pack_error(error: Exception) -> bytes:
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(f"In a worker:\n{trace}")
    return pickle.dumps((None, error))


def unpack_outcome(answer: bytes) -> Any:
    """Returns what the task returned, or raises what it raised."""
    result, error = pickle.loads(answer)
    if error is not None:
        raise error
    return result
