"""Noticing a comment that uses a label's words to say the opposite."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reviewlab.core.matching.words import to_term

_CODE = re.compile(r"`[^`]*`")
_CLAUSE_END = re.compile(r"[.,;:!?]|\b(?:and|but|so|because|since|which|while|though|instead of|rather than)\b")
_DENIAL = re.compile(r"(?:\b(?:not|never|no|nothing|none|nobody|without|cannot)|n['\u2019]t)\b((?: \w+){1,4})")
_PASSIVE = re.compile(
    r"\b(?:is|are|gets?|be)((?: (?:also|already|always|still|now|\w+ly))*) (\w+ed|sent|kept|shown|set)\b"
)
# What follows one of these is a condition or a wish, and states nothing.
_UNASSERTED = re.compile(r"\b(?:if|when|unless|until|before|after|once|whether|only|should|must|to|sure|ensure)\b")
_DIRECTIONS = (
    (r"too (?:high|large|big|many|much|long|far)", r"too (?:low|small|few|little|short)"),
    (r"too (?:strict|restrictive|tight)|overly (?:strict|restrictive)", r"too (?:lax|loose|permissive|broad)"),
    (r"too (?:early|soon)|(?:one|an?) \w+ earl(?:y|ier)(?! \w)", r"too late|(?:one|an?) \w+ later?(?! \w)"),
)
_REPEATED = re.compile(r"\b(?:twice|double[d-]\w*|duplicat\w+|second time)\b(?<!double-check)", re.IGNORECASE)
_OVERDONE = re.compile(r"\b(?:too|overly) (?!lax|loose|permissive|broad|weak)(\w+)", re.IGNORECASE)
_DIRECTION_PATTERNS = [re.compile(rf"\b(?:{side})\b") for pair in _DIRECTIONS for side in pair]


class Stance(NamedTuple):
    """The terms that a text says happen, those it says do not, and the directions of error that it gives."""

    affirmed: frozenset[str]
    denied: frozenset[str]
    directions: frozenset[int]


def read_stance(text: str) -> Stance:
    prose = _CODE.sub("_", text.lower())
    affirmed: list[str] = []
    denied: list[str] = []
    for clause in _CLAUSE_END.split(prose):
        stated = _UNASSERTED.split(clause)[0]
        if denial := _DENIAL.search(stated):
            denied += denial[1].split()
        else:
            affirmed += [passive[2] for passive in _PASSIVE.finditer(stated)]
    directions = frozenset(index for index, pattern in enumerate(_DIRECTION_PATTERNS) if pattern.search(prose))
    return Stance(_to_terms(affirmed), _to_terms(denied), directions)


def contradicts(label: Stance, comment: Stance) -> bool:
    """Whether a comment says that something happens which the label says does not, or errs the other way."""
    if (comment.affirmed - comment.denied) & (label.denied - label.affirmed):
        return True
    opposed = {index ^ 1 for index in comment.directions - label.directions}
    return bool(opposed & label.directions - comment.directions)


def find_excess(statements: str, comment: str) -> str | None:
    """The words in which a comment says that the code does too much, if none of the statements does."""
    known = set(re.findall(r"\w+", statements.lower()))
    if (repeated := _REPEATED.search(comment)) and not _REPEATED.search(statements):
        return repeated[0]
    return next((found[0] for found in _OVERDONE.finditer(comment) if found[1].lower() not in known), None)


def _to_terms(words: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(to_term, words)))
