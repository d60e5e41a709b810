"""How far a comment's own words are borne out by the statements of a fault."""

import re
from collections.abc import Sequence

from reviewlab.core.matching.claim import Claim, read_claim
from reviewlab.core.matching.corrections import list_names
from reviewlab.core.matching.quotes import Quote, tokenize
from reviewlab.core.matching.reference import Reference
from reviewlab.core.matching.similarity import (
    MATCH_THRESHOLD,
    NO_COMPLAINT,
    ClaimMatch,
    explain_overlap,
    score_similarity,
    share_complaint,
)

# Fitted with benchmarks/comments.py. Among several statements, one is more likely to be close by chance.
_THRESHOLD_FOR_STATEMENTS = 0.39
_OTHER_CODE_DISCOUNT = 0.5
_ABOUT_A_FLOW = frozenset({"injection", "cross-site scripting", "path traversal", "request forgery"})
_SHORTEST_QUOTED_LINE = 12  # a shorter one, such as `return`, may as well be prose

_IDENTIFIER = re.compile(r"(?=.*[._(A-Z])@?[\w.]+(?:\(.*\))?")
_FILE_TYPE = re.compile(r"\.(?:py|java|[jt]sx?|go|cs|php)$")


def weigh_evidence(reference: Reference, claim: Claim, quotes: Sequence[Quote]) -> ClaimMatch:
    """The mean of the comment's likeness to the nearest statement, and the share of it that any statement has."""
    pooled = reference.pooled
    if not (claim.specifics & pooled.terms or share_complaint(pooled, claim)):
        return ClaimMatch(0.0, NO_COMPLAINT)
    nearest = max(score_similarity(wording, claim) for wording in reference.wordings)
    score = (nearest + len(claim.terms & pooled.terms) / (len(claim.terms) + 1)) / 2
    explanation = explain_overlap(pooled, claim)
    # A comment on a flow names its source or its sink, which the label need not. Only a variable can be the wrong one.
    is_flow = bool(claim.faults & reference.wordings[0].faults & _ABOUT_A_FLOW)
    is_setting = is_flow and any("." in quote.text for quote in quotes)
    if not is_setting and _names_other_code(reference, claim, quotes):
        score, explanation = score * _OTHER_CODE_DISCOUNT, f"{explanation}; it names other code"
    return ClaimMatch(min(score * MATCH_THRESHOLD / _THRESHOLD_FOR_STATEMENTS, 1.0), explanation)


def find_echo(reference: Reference, comment: str) -> ClaimMatch | None:
    """Refuses a comment that shares nothing with the label but what the code around it spells."""
    own, pooled = read_claim(strip_quoted_lines(reference, comment)), reference.pooled
    shares_words = (own.terms & pooled.terms) - reference.nearby
    if shares_words or own.faults & reference.faults or own.thrown & pooled.exceptions:
        return None
    return ClaimMatch(0.0, "it only quotes the code" if read_claim(comment).terms & reference.visible else NO_COMPLAINT)


def strip_quoted_lines(reference: Reference, comment: str) -> str:
    """The comment without the whole lines that it quotes. Its place says as much as they do."""
    for line in map(str.strip, reference.code.nearby.splitlines()):
        if len(line) >= _SHORTEST_QUOTED_LINE:
            comment = comment.replace(line, " ")
    return comment


def _names_other_code(reference: Reference, claim: Claim, quotes: Sequence[Quote]) -> bool:
    """Whether each piece of code in a comment is unknown to the label, or is a neighbour of what the label names."""
    existing = set(tokenize(reference.code.nearby)) | reference.quoted
    named = []
    for quote in quotes:
        names = list_names(tokenize(_FILE_TYPE.sub("", quote.text))) - claim.exceptions
        if names and (names <= existing or _IDENTIFIER.fullmatch(quote.text)):  # the rest may be sample data
            named.append(names)
    is_known = any(names & reference.quoted and names & existing <= reference.quoted for names in named)
    return bool(named and reference.quoted) and not is_known
