"""Reading a comment: which code it names, and what it says about that code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from reviewlab.core.matching.faults import take_faults
from reviewlab.core.matching.reassurance import complaints
from reviewlab.core.matching.words import is_commonplace, is_grammar, term
from reviewlab.core.text import split_words

# A claim comes early in a comment, and reading no further bounds the work.
MAX_CHARACTERS = 2000

_MOST_BARE_FAULTS = 2
_WORDS_PER_FAULT = 2
_LONGEST_HEADLINE = 14
# Keeps a phrase such as "without a `lock` timeout" whole, and is no term itself.
_IN_PLACE_OF_CODE = "_"

_TOKEN = re.compile(r"`[^`\n]*`|(?:\w+/)*\w+(?:\.\w+)+|\w+(?:\(\))?|[.,;:]")
_CODE = re.compile(r"[`_(]|\w\.\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_NULL_LITERAL = re.compile(r"`(null|nil|none|undefined)`", re.IGNORECASE)
_THROWN = re.compile(
    r"\b((?i:throw|rais|caus|trigger|possible|potential|leads? to|fails? with|crashe?s? with)\w* (?:an? )?)"
    r"`?([A-Z]\w+(?:Error|Exception))\b`?"
    r"|\b([A-Z]\w+(?:Error|Exception))`?(?= (?:when|if|because|on|at) )"
)
_OPERATORS = {
    "&&": "conjunction",
    "AND": "conjunction",
    "||": "disjunction",
    "OR": "disjunction",
    "==": "equality",
    "===": "equality",
}
_OPERATOR = re.compile(r"(?<![^\s(])`?(&&|\|\||===?|AND|OR)`?(?![^\s),.])")
_CONTRACTION = re.compile(r"(?:(?<=can)|(?<!ca)n)['\u2019]t\b")


@dataclass(frozen=True)
class Claim:
    """`names` are the terms within identifiers, `words` those of the prose, and `faults` the kinds it alleges."""

    names: frozenset[str]
    words: frozenset[str]
    faults: frozenset[str]
    is_stuffed: bool

    @property
    def terms(self) -> frozenset[str]:
        return self.names | self.words

    @property
    def specifics(self) -> frozenset[str]:
        """The words that neither spell out an identifier nor could be said of most code."""
        return frozenset(word for word in self.words - self.names if not is_commonplace(word))


def read_claim(comment: str) -> Claim:
    tokens = _TOKEN.findall(_in_plain_words(complaints(_CONTRACTION.sub(" not", comment[:MAX_CHARACTERS]))))
    names = _terms(word for token in tokens if _CODE.search(token) for word in split_words(token))
    prose = [_IN_PLACE_OF_CODE if _CODE.search(token) else token.lower() for token in tokens]
    faults, rest = take_faults(" ".join(prose))
    words = _terms(rest.split())
    return Claim(names, words, faults, is_stuffed=_lists_faults(faults, words) or _lacks_grammar(prose))


def _lists_faults(faults: frozenset[str], words: frozenset[str]) -> bool:
    """A real comment that alleges several faults spends some words on each."""
    return len(faults) > _MOST_BARE_FAULTS and len(words) < _WORDS_PER_FAULT * len(faults)


def _lacks_grammar(prose: list[str]) -> bool:
    words = [word for word in prose if word.isalpha()]
    return len(words) > _LONGEST_HEADLINE and not any(map(is_grammar, words))


def _in_plain_words(comment: str) -> str:
    """A null literal, or an exception that is said to be thrown, states a fault although it is written as code."""
    comment = _NULL_LITERAL.sub(r"\1", comment)
    comment = _OPERATOR.sub(lambda found: f" {_OPERATORS[found[1]]} ", comment)
    return _THROWN.sub(lambda found: (found[1] or "") + " ".join(split_words(found[2] or found[3])), comment)


def _terms(words: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(term, words)))
