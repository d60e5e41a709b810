"""Detecting the text in a comment that was copied from the pull request."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reviewlab.core.matching.claim import MAX_CHARACTERS, Claim, read_claim
from reviewlab.core.matching.words import to_term
from reviewlab.core.text import split_lines, split_words

_WORD = re.compile(r"\w+")
_PHRASE_WORDS = 4
_MIN_QUOTE_LENGTH = 12  # a shorter line, such as `return`, may as well be prose
_MIN_ECHOED = 4  # a comment may need all of fewer terms to say what is wrong


class CopyDetector:
    """An index of what can be copied: the pull request's prose and the changed files."""

    def __init__(self, prose: Iterable[str], code: Iterable[str]) -> None:
        self._ngrams = {phrase for text in prose for phrase in _list_ngrams(_WORD.findall(text.casefold()))}
        lines = {line.strip() for text in code for line in split_lines(text)}
        quotable = (line for line in lines if len(line) >= _MIN_QUOTE_LENGTH)
        self._lines = sorted(quotable, key=lambda line: (-len(line), line))
        terms = {frozenset(filter(None, map(to_term, split_words(line)))) for line in self._lines}
        self._line_terms = [line_terms for line_terms in terms if len(line_terms) >= _MIN_ECHOED]

    def strip_prose(self, comment: str) -> str:
        """Removes the pasted phrases from a comment that is mostly pasted. Any other is returned whole."""
        start = comment[:MAX_CHARACTERS]
        words = [word.casefold() for word in _WORD.findall(start)]
        found = (index for index, phrase in enumerate(_list_ngrams(words)) if phrase in self._ngrams)
        pasted = {index + offset for index in found for offset in range(_PHRASE_WORDS)}
        if 2 * len(pasted) <= len(words):
            return comment
        numbers = iter(range(len(words)))
        return _WORD.sub(lambda word: "" if next(numbers) in pasted else word[0], start)

    def strip_code(self, comment: str) -> Claim:
        """Returns the comment's claim without any whole line of code that it quotes or spells out."""
        comment = comment[:MAX_CHARACTERS]
        for line in self._lines:
            comment = comment.replace(line, " ")
        claim = read_claim(comment)
        echoed = frozenset[str]().union(*filter(claim.terms.issuperset, self._line_terms))
        return replace(claim, names=claim.names - echoed, words=claim.words - echoed)


def _list_ngrams(words: Sequence[str]) -> list[tuple[str, ...]]:
    """Returns the word n-grams. A text that is shorter than n is one."""
    return [tuple(words[index : index + _PHRASE_WORDS]) for index in range(max(len(words) - _PHRASE_WORDS, 0) + 1)]
