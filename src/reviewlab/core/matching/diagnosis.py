"""Whether a comment diagnoses a known fault: by its fix, its cause or its symptom."""

from reviewlab.core.matching.claim import MAX_CHARACTERS, Claim, read_claim
from reviewlab.core.matching.evidence import find_echo, weigh_evidence
from reviewlab.core.matching.faults import CONSEQUENCES
from reviewlab.core.matching.opposites import contradicts, find_excess, read_stance
from reviewlab.core.matching.proposals import judge_proposals
from reviewlab.core.matching.quotes import read_quotes
from reviewlab.core.matching.reassurance import drop_reassurance
from reviewlab.core.matching.reference import Reference
from reviewlab.core.matching.similarity import MATCH_THRESHOLD, ClaimMatch, compare_wordings, explain_overlap
from reviewlab.core.matching.slips import judge_slip
from reviewlab.core.matching.words import is_commonplace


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
    quotes = [] if is_one_wording and not is_located else read_quotes(comment, reference.at_stake)
    if verdict := judge_proposals(reference, quotes, comment):
        return verdict
    if contradicts(reference.stance, read_stance(comment)):
        return ClaimMatch(0.0, "it states the opposite")
    if reference.is_exact:
        return judge_slip(reference, claim, quotes, comment, is_located)
    if (is_located or not is_one_wording) and (echo := find_echo(reference, comment)):
        return echo
    if is_one_wording:
        return compare_wordings(reference.wordings[0], claim)
    # Several statements leave little unsaid, so what none of them has is another fault.
    if (others := claim.faults - CONSEQUENCES) and claim.faults.isdisjoint(reference.faults):
        return ClaimMatch(0.0, f"it reports another fault: {', '.join(sorted(others))}")
    if excess := find_excess(" ".join(reference.texts), comment):
        return ClaimMatch(0.0, f"it reports another fault: {excess}")
    return weigh_evidence(reference, claim, quotes)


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
    # A word of the fix that the code around it spells may just be copied, and one of a subject may only be its topic.
    subject = reference.wordings[0].terms
    shared = claim.terms & telling - (reference.nearby - subject)
    is_borne_out = len(shared) > 1 or shared - subject or shared == telling
    if (shared and is_borne_out) or claim.faults & known.faults:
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
