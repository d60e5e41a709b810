"""Tests that expect an exception. A call reports its exception's class and bases, each by its qualified name."""

import builtins
from collections.abc import Sequence

from reviewlab.sandbox.warm.guest.child import PROGRAM_MODULE

_OWN = f"{PROGRAM_MODULE}."


def resolve_class(name: str, raised: Sequence[str]) -> str:
    """The qualified name of the class that a test means, among those that its solution raised; or else `name`.

    A test may say `IOError` for `OSError`, and `JSONDecodeError` or `json.JSONDecodeError` for one of `json.decoder`.
    """
    if (builtin := getattr(getattr(builtins, name, None), "__name__", name)) in raised:
        return builtin
    module, _, last = name.rpartition(".")
    package = f"{module.partition('.')[0]}." if module else ""
    return next(
        (each for each in raised if each.endswith(f".{last}") and each.startswith((package, _OWN + package))), name
    )


def format_class(qualified: str) -> str:
    return qualified.removeprefix(_OWN)


def has_namesake(raised: Sequence[str], expected: str) -> bool:
    """Whether a call raised another class of the expected one's name, so that its error looks right."""
    return expected not in raised and any(each.split(".")[-1] == expected.split(".")[-1] for each in raised[:1])
