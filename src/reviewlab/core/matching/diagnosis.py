"""Whether a comment diagnoses a known fault: by its fix, its cause or its symptom."""

import re

from reviewlab.core.matching.claim import MAX_CHARACTERS, Claim, read_claim
from reviewlab.core.matching.corrections import list_names
from reviewlab.core.matching.faults import CONSEQUENCES
from reviewlab.core.matching.proposals import judge_proposals
from reviewlab.core.matching.quotes import Quote, read_quotes, tokenize
from reviewlab.core.matching.reassurance import drop_reassurance
from reviewlab.core.matching.reference import Reference
from reviewlab.core.matching.similarity import (
    MATCH_THRESHOLD,
    NO_COMPLAINT,
    ClaimMatch,
    compare_wordings,
    explain_overlap,
    score_similarity,
)
from reviewlab.core.matching.words import is_commonplace, to_term

# Fitted with benchmarks/comments.py. Among several wordings, one is more likely to be close by chance.
_BAR_FOR_STATEMENTS = 0.42
_OTHER_CODE_DISCOUNT = 0.5
_OFF_BY_ONE = re.compile(r"off.by.one", re.IGNORECASE)
_EXCHANGE = re.compile(r"swap|revers|way a?round|backwards|flip", re.IGNORECASE)
_UNANCHORED = "it names neither the code at fault nor the right value"
_SHORTEST_QUOTED_LINE = 12  # a shorter one, such as `return`, may as well be prose


def judge_diagnosis(reference: Reference, comment: str, *, is_located: bool = False) -> ClaimMatch:
    """Scores a comment against a fault. One that `is_located` at the fault is also read against the code there."""
    comment, claim = comment[:MAX_CHARACTERS], read_claim(comment)
    # Word order is all that tells an exact edit from its reverse.
    is_copy = comment in reference.texts if reference.is_exact else claim in reference.wordings
    if is_copy and (claim.words or claim.faults or reference.is_exact):
        return ClaimMatch(1.0, explain_overlap(claim, claim))
    if objection := _find_objection(claim, comment):
        return ClaimMatch(0.0, objection)
    is_one_wording = len(reference.texts) == 1 and not reference.is_exact
    if is_one_wording and not is_located:
        return compare_wordings(reference.wordings[0], claim)
    quotes = read_quotes(comment, reference.at_stake)
    if verdict := judge_proposals(reference, quotes, comment):
        return verdict
    if reference.is_exact:
        return _judge_account_of_edit(reference, claim, quotes, comment)
    if objection := _find_echo(reference, comment):
        return ClaimMatch(0.0, objection)
    if is_one_wording:
        return compare_wordings(reference.wordings[0], claim)
    return _weigh_evidence(reference, claim, quotes)


def judge_undescribed(reference: Reference, comment: str) -> ClaimMatch:
    """Scores a comment at a fault that nobody has described. It must bear on the fix, if that is known."""
    comment, claim = comment[:MAX_CHARACTERS], read_claim(comment)
    if objection := _find_objection(claim, comment):
        return ClaimMatch(0.0, objection)
    known = reference.pooled
    telling = frozenset(term for term in known.terms - reference.visible if not is_commonplace(term))
    if not (telling or known.faults or reference.corrections):
        return ClaimMatch(1.0, "only the place is known")
    # A commit's fix is one of many, so another proposal is not known to be wrong.
    if (verdict := judge_proposals(reference, read_quotes(comment), comment)) and verdict.matches:
        return verdict
    if claim.terms & telling or claim.faults & known.faults:
        return ClaimMatch(MATCH_THRESHOLD, f"it bears on the fix ({explain_overlap(known, claim)})")
    is_about_the_code = claim.terms & reference.visible and (claim.faults or claim.specifics - reference.nearby)
    if is_about_the_code and not (telling or known.faults):
        return ClaimMatch(MATCH_THRESHOLD, "it finds fault with the code that the fix changes")
    return ClaimMatch(0.0, "it says nothing that the fix or its subject bears out")


def _find_objection(claim: Claim, comment: str) -> str:
    if claim.is_stuffed:
        return "it lists many faults or keywords at once"
    if claim.is_hedged:
        return "it offers alternatives and commits to none"
    is_praise = not claim.stems and any(map(str.isalpha, comment)) and not drop_reassurance(comment)
    return "it says that the code is fine" if is_praise else ""


def _judge_account_of_edit(reference: Reference, claim: Claim, quotes: list[Quote], comment: str) -> ClaimMatch:
    """Judges the words of a comment on a one-token slip. Such slips are of few kinds, so a kind alone is a guess."""
    pooled, stated = reference.pooled, reference.corrections[0]
    # A word of the label's stock phrases, such as "value", names the code only in backticks.
    own = _strip_lines(reference, comment)
    words = {token for token in tokenize(own) if to_term(token) not in reference.wordings[0].words}
    words.update(token for quote in read_quotes(own) for token in quote.tokens)
    named = list_names([*stated.wrong, *stated.right]) & words
    is_exchange = not reference.at_stake and len(named) > 1 and _EXCHANGE.search(comment)
    kinds = pooled.faults | ({"inverted logic"} if is_exchange else set())
    slips = claim.faults - CONSEQUENCES | ({"bad index"} if _OFF_BY_ONE.search(comment) else set())
    if foreign := slips - kinds:
        return ClaimMatch(0.0, f"it reports another fault: {', '.join(sorted(foreign))}")
    if claim.faults & kinds - {"null value"}:
        if reference.exchanged and reference.exchanged in claim.spellings:
            return ClaimMatch(1.0, "it names the fix: the two are to change places")
        if named:
            match = _weigh_evidence(reference, claim, quotes)
            return ClaimMatch(max(match.score, MATCH_THRESHOLD), match.explanation)
        return ClaimMatch(0.0, _UNANCHORED)
    if list_names(reference.quoted).isdisjoint(words):
        return ClaimMatch(0.0, _UNANCHORED)
    objection = _find_echo(reference, comment)
    return ClaimMatch(0.0, objection) if objection else _weigh_evidence(reference, claim, quotes)


def _find_echo(reference: Reference, comment: str) -> str:
    """Objects to a comment that shares nothing with the label but what the code around it spells."""
    whole, pooled = read_claim(comment), reference.pooled
    own = read_claim(_strip_lines(reference, comment))
    faults = pooled.faults - {"null value"} if reference.is_exact else pooled.faults  # there, the code spells it
    if own.terms & pooled.terms - reference.nearby or own.faults & faults or own.thrown & pooled.exceptions:
        return ""
    return "it only quotes the code" if whole.terms & reference.visible else NO_COMPLAINT


def _strip_lines(reference: Reference, comment: str) -> str:
    """The comment without the whole lines that it quotes. Its place says as much as they do."""
    for line in map(str.strip, reference.code.nearby.splitlines()):
        comment = comment.replace(line, " ") if len(line) >= _SHORTEST_QUOTED_LINE else comment
    return comment


def _weigh_evidence(reference: Reference, claim: Claim, quotes: list[Quote]) -> ClaimMatch:
    """The mean of the comment's likeness to the nearest wording, and the share of it that any wording bears out."""
    pooled = reference.pooled
    shared = claim.terms & pooled.terms
    nearest = max(score_similarity(wording, claim) for wording in reference.wordings)
    score = (nearest + len(shared) / (len(claim.terms) + 1)) / 2
    explanation = explain_overlap(pooled, claim)
    named = list_names(token for quote in quotes for token in quote.tokens)
    if named and reference.quoted and named.isdisjoint(reference.quoted):
        score, explanation = score * _OTHER_CODE_DISCOUNT, f"{explanation}; it names other code"
    return ClaimMatch(min(score * MATCH_THRESHOLD / _BAR_FOR_STATEMENTS, 1.0), explanation)
