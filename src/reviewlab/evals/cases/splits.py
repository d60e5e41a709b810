"""Which split a family of cases is in."""

from hashlib import sha256

_ONE_TEST_FAMILY_IN = 5


def split_of(family: str) -> str:
    """`train` or `test`, from the name alone: no seed, order or other case can move a family."""
    digest = sha256(family.casefold().encode(errors="replace")).digest()
    return "test" if int.from_bytes(digest[:8]) % _ONE_TEST_FAMILY_IN == 0 else "train"
