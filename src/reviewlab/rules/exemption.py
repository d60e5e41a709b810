"""Exemptions: the named reasons for which a rule withholds a hit."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from reviewlab.core.records import record
from reviewlab.rules.example import Example

Candidate = TypeVar("Candidate", contravariant=True)


@record
class Exemption(Generic[Candidate]):
    """A reason not to report what a rule has found. The finding stays in the review, as withheld.

    `why` ends the sentence "It is not reported because ...". `near_miss` is a change that only this exemption
    silences: the tests switch it off and expect a finding.
    """

    name: str
    why: str
    applies: Callable[[Candidate], object]
    near_miss: Example


def find_exemption(exemptions: Iterable[Exemption[Candidate]], candidate: Candidate) -> str:
    """The name and reason of the first exemption that applies, for `Hit.exemption`. Empty if none does."""
    return next((f"{exemption.name}: {exemption.why}" for exemption in exemptions if exemption.applies(candidate)), "")
