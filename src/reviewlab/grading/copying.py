"""Detecting the text in a comment that was copied from the pull request."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reviewlab.core.case import Case
from reviewlab.core.matching.claim import MAX_CHARACTERS

_WORD = re.compile(r"\w+")
_PHRASE_WORDS = 4


def strip_pasted(comment: str, case: Case) -> str:
    """Removes the pasted phrases from a comment that is mostly pasted. Any other is returned whole."""
    phrases = _index_phrases(case.title, case.description, case.issue_title, case.issue_body)
    start = comment[:MAX_CHARACTERS]
    words = [word.casefold() for word in _WORD.findall(start)]
    found = (index for index, phrase in enumerate(_list_ngrams(words)) if phrase in phrases)
    pasted = {index + offset for index in found for offset in range(_PHRASE_WORDS)}
    # An exact fix may well be quoted in the description too, so the words around it decide.
    is_code = [index % 2 for index, part in enumerate(start.split("`")) for _ in _WORD.findall(part)]
    prose = {index for index in range(len(words)) if not is_code[index]} or set(range(len(words)))
    if 2 * len(pasted & prose) <= len(prose):
        return comment
    numbers = iter(range(len(words)))
    return _WORD.sub(lambda word: "" if next(numbers) in pasted else word[0], start)


@lru_cache(maxsize=256)
def _index_phrases(*prose: str) -> frozenset[tuple[str, ...]]:
    return frozenset(phrase for text in prose for phrase in _list_ngrams(_WORD.findall(text.casefold())))


def _list_ngrams(words: Sequence[str]) -> list[tuple[str, ...]]:
    """Returns the word n-grams. A text that is shorter than n is one."""
    return [tuple(words[index : index + _PHRASE_WORDS]) for index in range(max(len(words) - _PHRASE_WORDS, 0) + 1)]
