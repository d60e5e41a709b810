"""The digests by which a run knows that a case is still the one that it answered."""

from collections.abc import Iterable
from hashlib import sha256

from reviewlab.core.case import Case


def digest_case(case: Case, saved: bytes = b"", commit: str = "") -> str:
    """Hashes everything that an answer depends on, with another tool's `saved` result and the tree's `commit`."""
    return _digest(saved, (case.title, case.description, *_list_code(case)), commit)


def digest_code(case: Case) -> str:
    return _digest(b"", _list_code(case), "")


def _list_code(case: Case) -> list[str | None]:
    files = (part for path, texts in sorted(case.files.items()) for part in (path, texts.before, texts.after))
    return [*files, None, *(part for entry in sorted(case.context.items()) for part in entry)]


def _digest(start: bytes, parts: Iterable[str | None], end: str) -> str:
    digest = sha256(start)
    for part in parts:
        digest.update(b"\1" if part is None else b"\0" + part.encode(errors="backslashreplace"))
    digest.update(end.encode())
    return digest.hexdigest()[:16]
