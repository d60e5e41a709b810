"""Judging the words of a comment on a slip of one token, such as an injected bug.

Slips are of few kinds, so a kind alone is a guess that often pays. It counts only with the code that it is about.
"""

import re
from collections.abc import Sequence

from reviewlab.core.matching.claim import Claim
from reviewlab.core.matching.corrections import list_names
from reviewlab.core.matching.evidence import find_echo, strip_quoted_lines, weigh_evidence
from reviewlab.core.matching.faults import CONSEQUENCES
from reviewlab.core.matching.quotes import Quote, read_quotes, tokenize
from reviewlab.core.matching.reference import Reference, find_exchanged
from reviewlab.core.matching.similarity import MATCH_THRESHOLD, ClaimMatch, explain_overlap
from reviewlab.core.matching.words import to_term

_OFF_BY_ONE = re.compile(r"off.by.one", re.IGNORECASE)
_EXCHANGE = re.compile(r"swap|revers|way a?round|backwards|flip", re.IGNORECASE)
_GUESS = ClaimMatch(0.0, "it names neither the code at fault nor the right value")


def judge_slip(
    reference: Reference, claim: Claim, quotes: Sequence[Quote], comment: str, is_located: bool
) -> ClaimMatch:
    """Scores a comment that proposes no code against a reference that is exact."""
    stated, tokens = reference.corrections[0], _list_own_tokens(reference, comment)
    named = list_names([*stated.wrong, *stated.right]) & tokens
    kinds = reference.faults
    if not reference.at_stake and len(named) > 1 and _EXCHANGE.search(comment):  # "`a` and `b` are reversed"
        kinds |= {"inverted logic"}
    alleged = claim.faults - CONSEQUENCES | ({"bad index"} if _OFF_BY_ONE.search(comment) else set())
    if foreign := alleged - kinds:
        return ClaimMatch(0.0, f"it reports another fault: {', '.join(sorted(foreign))}")
    if claim.faults.isdisjoint(kinds):
        if list_names(reference.quoted).isdisjoint(tokens):
            return _GUESS
        return find_echo(reference, comment) or weigh_evidence(reference, claim, quotes)
    if reference.exchanged and reference.exchanged == find_exchanged(claim):
        return ClaimMatch(1.0, "it names the fix: the two change places")
    if not named:
        return _GUESS
    score = weigh_evidence(reference, claim, quotes).score
    if reference.code.lines and not is_located and _names_much_else(reference, claim):
        return ClaimMatch(0.0, "it names much other code, and does not point to the line")
    return ClaimMatch(max(score, MATCH_THRESHOLD), explain_overlap(reference.pooled, claim))


def _names_much_else(reference: Reference, claim: Claim) -> bool:
    """Whether most of its terms are foreign to the fault, as in a list of every name in the change."""
    own = claim.terms & (reference.pooled.terms | reference.visible)
    return len(claim.terms - own) > len(own)


def _list_own_tokens(reference: Reference, comment: str) -> set[str]:
    """The tokens that may name code. A word of the label's stock phrases, such as "value", needs backticks."""
    own = strip_quoted_lines(reference, comment)
    words = {token for token in tokenize(own) if to_term(token.lower()) not in reference.wordings[0].words}
    return words.union(*(quote.tokens for quote in read_quotes(own)))
