"""Reading a comment: which code it names, and what it says about that code."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from reviewlab.core.matching.faults import take_faults
from reviewlab.core.matching.hedging import offers_alternatives
from reviewlab.core.matching.payloads import find_attacks
from reviewlab.core.matching.reassurance import drop_reassurance
from reviewlab.core.matching.words import is_commonplace, is_grammar, stem_words, to_term
from reviewlab.core.text import split_words

# A claim comes early in a comment, and reading no further bounds the work.
MAX_CHARACTERS = 2000

_MOST_FAULTS = 4
_MOST_BARE_FAULTS = 2
_WORDS_PER_FAULT = 2
_LONGEST_HEADLINE = 14
# Keeps a phrase such as "without a `lock` timeout" whole, and is no term itself.
_IN_PLACE_OF_CODE = "_"

_TOKEN = re.compile(r"`[^`\n]*`|\w+(?:\.\w+)+|\w+(?:\(\))?|[.,;:]")
_CODE = re.compile(r"[`_(]|\w\.\w|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
_NULL_LITERAL = re.compile(r"`(null|nil|none|undefined)`", re.IGNORECASE)
_EXCEPTION = re.compile(r"\b[A-Z]\w+(?:Error|Exception)\b")
_THROWN = re.compile(
    r"\b(?i:(?:throw|rais|caus|trigger|possible|potential)\w*|leads? to|results? in|with|an?) "
    rf"`?({_EXCEPTION.pattern})|({_EXCEPTION.pattern})`? (?:when|if|because|is thrown|is raised)\b"
)
_LOCATION = re.compile(r"(?<![\w./-])[\w./-]*/(?=[\w-]+\.\w)|(?:\blines? |#L|(?<=[a-z]):)\d+(?:-L?\d+)?")
_OPERATORS = {
    "&&": "conjunction",
    "AND": "conjunction",
    "||": "disjunction",
    "OR": "disjunction",
    "==": "equality",
    "===": "equality",
}
_OPERATOR = re.compile(r"(?<![^\s(])`?(&&|\|\||===?|AND|OR)`?(?![^\s),.])")
_CONTRAST = re.compile(r"\b(?:instead|rather than|not|cannot|never|without|no longer|should)\b")
_CLITIC = re.compile(r"(?<=\w)['\u2019](?:ve|ll|re|d|m)\b")
_CONTRACTION = re.compile(r"(?:(?<=can)|\bwon|(?<!ca)n)['\u2019]t\b")


@dataclass(frozen=True)
class Claim:
    """What a review comment says, as sets of terms to compare.

    `names` are the terms within identifiers, `words` those of the prose, and `faults` the kinds it alleges.
    Of the `exceptions` that it names, `thrown` are those that it says occur. `stems` are all its words as written.
    `contrasts` are the identifiers that it sets against each other, as in "reads `start` instead of `end`".
    `spellings` has the word that each term was first written as.
    """

    names: frozenset[str]
    words: frozenset[str]
    faults: frozenset[str]
    exceptions: frozenset[str]
    thrown: frozenset[str]
    stems: frozenset[str]
    contrasts: frozenset[frozenset[str]]
    is_stuffed: bool
    is_hedged: bool
    spellings: Mapping[str, str] = field(compare=False)

    @property
    def terms(self) -> frozenset[str]:
        return self.names | self.words

    @property
    def specifics(self) -> frozenset[str]:
        """The words that neither spell out an identifier nor could be said of most code."""
        return frozenset(word for word in self.words - self.names if not is_commonplace(word))

    def spell(self, terms: Iterable[str]) -> str:
        """Lists some of its terms, in the comment's own words."""
        return ", ".join(sorted(self.spellings.get(term, term) for term in terms))


def read_claim(comment: str) -> Claim:
    return _read(comment[:MAX_CHARACTERS])


@lru_cache(maxsize=1024)  # a label is read for every comment that is held against it
def _read(comment: str) -> Claim:
    # Folders and line numbers go, and code that states a fault (null, an operator) is spelled as prose.
    text = _CONTRACTION.sub(" not", _NULL_LITERAL.sub(r"\1", _LOCATION.sub("", _CLITIC.sub("", comment))))
    text = drop_reassurance(_OPERATOR.sub(lambda found: f" {_OPERATORS[found[1]]} ", text))
    tokens = _TOKEN.findall(text)
    prose = [_IN_PLACE_OF_CODE if _CODE.search(token) else token.lower() for token in tokens]
    thrown = frozenset(before or after for before, after in _THROWN.findall(text))
    faults, rest = take_faults(" ".join(prose))
    words = _to_terms(rest.split())
    # A real comment that alleges several faults spends some words on each.
    lists_faults = len(faults) > (_MOST_FAULTS if len(words) >= _WORDS_PER_FAULT * len(faults) else _MOST_BARE_FAULTS)
    plain = [word for word in prose if word.isalpha()]
    lacks_grammar = len(plain) > _LONGEST_HEADLINE and not any(map(is_grammar, plain))
    written = [word for token in tokens for word in split_words(token)]
    faults |= take_faults(" . ".join(" ".join(split_words(name)) for name in sorted(thrown)))[0]
    spellings = {term: word for word in reversed([*written, *rest.split()]) if (term := to_term(word))}
    spellings |= {term: f"`{sign}`" for sign in _OPERATOR.findall(comment) if (term := to_term(_OPERATORS[sign]))}
    return Claim(
        names=_to_terms(word for token in tokens if _CODE.search(token) for word in split_words(token)),
        words=words,
        faults=faults | find_attacks(comment),
        exceptions=frozenset(_EXCEPTION.findall(text)),
        thrown=thrown,
        stems=stem_words(written),
        contrasts=_group_identifiers(tokens) if _CONTRAST.search(text) else frozenset(),
        is_stuffed=lists_faults or lacks_grammar,
        is_hedged=offers_alternatives(comment),
        spellings=spellings,
    )


def _group_identifiers(tokens: list[str]) -> frozenset[frozenset[str]]:
    """The terms of each list of identifiers. Only a word that says something ends a list."""
    meaningful = (token for token in tokens if _CODE.search(token) or to_term(token.lower()))
    runs = groupby(meaningful, lambda token: bool(_CODE.search(token)))
    return frozenset(_to_terms(split_words(" ".join(run))) for is_code, run in runs if is_code)


def _to_terms(words: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(to_term, words)))
