"""Telling a comment that offers a choice of faults from one that merely contains "or"."""

import re

from reviewlab.core.matching.faults import take_faults

_LONGEST_BARE_GUESS = 6

_CODE = re.compile(r"`[^`]*`")
_SENTENCE_END = re.compile(r"[.!?](?:\s+|$)(?!or\b)")
_OR = re.compile(r"\bor\b|/")
# An "or" that starts a clause, and does not just join two nouns.
_OR_CLAUSE = re.compile(
    r"[,;.] or\b|\bor (?:else|maybe|perhaps|possibly|it|there|something|this|(?:the|an?) (?:\w+ ){1,3}(?:is|are))\b"
)
_GUESS = re.compile(
    r"\b(?:maybe|perhaps|possibly|(?:may|might|could) (?:be|have)|either (?:the|it|this|there|an?)|is it)\b"
)
_OPENS_WITH_GUESS = re.compile(r"\W*(?:(?:this|it|there) )?(?:maybe|perhaps|possibly|may be|might|could be|either)\b")
_UNDECIDED = re.compile(r"(?:not|n.t) (?:\w+ ){1,2}which\b(?:[.,]|$| one| of)|\bone of (?:these|the following)\b")
_ADVICE = re.compile(r"\b(?:consider|should|use|add|remove|make|keep|either \w+ (?:the|it|this|an?))\b")


def offers_alternatives(comment: str) -> bool:
    """Whether a comment guesses at several faults and commits to none. A choice of fixes or of inputs is no guess."""
    text = _CODE.sub("_", comment.lower())
    sentences = _SENTENCE_END.split(text)
    guesses = sum(bool(_OPENS_WITH_GUESS.match(sentence)) and not _ADVICE.search(sentence) for sentence in sentences)
    return guesses > 1 or any(map(_hedges, sentences)) or bool(_UNDECIDED.search(text) and _OR.search(text))


def _hedges(sentence: str) -> bool:
    choices = _OR.split(sentence)
    if len(choices) == 1:
        return False
    clauses, guesses = len(_OR_CLAUSE.findall(sentence)), len(_GUESS.findall(sentence))
    kinds = {take_faults(" ".join(re.findall(r"\w+", choice)))[0] for choice in choices} - {frozenset()}
    if len(kinds) > 1 and not frozenset.intersection(*kinds):
        return bool(clauses or guesses) or all(len(choice.split()) <= _LONGEST_BARE_GUESS for choice in choices)
    if _ADVICE.search(sentence):
        return False
    return clauses + guesses > 2 or (clauses > 0 and bool(_OPENS_WITH_GUESS.match(sentence)))
