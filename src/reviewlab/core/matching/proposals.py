"""Reading the code in a comment as the fix, as a wrong fix, or as neither."""

import re
from collections.abc import Sequence
from itertools import pairwise

from reviewlab.core.matching.corrections import Correction, list_names, list_operands
from reviewlab.core.matching.quotes import Quote, list_spelled_tokens
from reviewlab.core.matching.reference import Reference
from reviewlab.core.matching.similarity import ClaimMatch

_NAME = re.compile(r"@?[\w.]+(?:\(\))?")
_MOST_OTHER_TOKENS = 2  # as in "true when it should be false"


def judge_proposals(reference: Reference, quotes: Sequence[Quote], comment: str) -> ClaimMatch | None:
    """The verdict that a comment's quotes settle, or None if they leave it to the comment's words."""
    if not reference.corrections:
        return None
    judge = _judge_exactly if reference.is_exact else _judge_loosely
    fix, mistake = judge(reference, quotes)
    if mistake:
        verb = "rejects" if mistake.role == "rejected" else "proposes"
        return ClaimMatch(0.0, f"it {verb} `{mistake.text}`, which does not mend the fault")
    if fix and reference.is_exact and _lists_edits(reference, quotes, comment, fix):
        return ClaimMatch(0.0, "it lists many edits at once")
    return ClaimMatch(1.0, f"it names the fix: `{fix.text}`") if fix else None


def _judge_exactly(reference: Reference, quotes: Sequence[Quote]) -> tuple[Quote | None, Quote | None]:
    """The quote that gives the one right edit, and any that gives another."""
    corrections, stated = reference.corrections, reference.corrections[0]
    fixes = [quote for quote in quotes if any(correction.is_made_by(quote) for correction in corrections)]
    others = [quote for quote in quotes if quote not in fixes]
    # A lone `0` or `<` in passing is no fix, unless it is set against what the code has.
    is_contrasted = any(not stated.removed.isdisjoint(quote.tokens) for quote in others)
    telling = (q for q in fixes if q.role != "mentioned" or is_contrasted or q.tokens[1:] or list_names(q.tokens))
    fix = next(telling, None)
    # "`a` should be `b`" is wrong if either half is.
    for pair in pairwise(quotes):
        roles = {quote.role: quote for quote in pair}
        if (old := roles.get("rejected")) and (new := roles.get("proposed")):
            if not fix and new in others:
                return None, new
            if new == fix and len(new.tokens) == 1 and stated.removed and stated.removed.isdisjoint(old.tokens):
                return None, old
    rivals = [quote for quote in others if all(correction.is_rivalled_by(quote) for correction in corrections)]
    for quote in others:
        if stated.is_undone_by(quote) or (quote.role == "proposed" and quote in rivals):
            return None, quote
    return fix, None


def _lists_edits(reference: Reference, quotes: Sequence[Quote], comment: str, fix: Quote) -> bool:
    """Whether the right edit is one of several on show, as it would be in a list of all the likely ones."""
    corrections = reference.corrections
    rivals = {
        q.tokens for q in quotes if q != fix and all(c.is_rivalled_by(q) and not c.is_made_by(q) for c in corrections)
    }
    if sum(not all(map(str.isalnum, tokens)) for tokens in rivals) > 1:
        return True
    named = list_spelled_tokens(comment).union(*rivals) - {*corrections[0].wrong, *corrections[0].right}
    return not list_names(fix.tokens) and sum(not token.isdigit() for token in named) > _MOST_OTHER_TOKENS


def _judge_loosely(reference: Reference, quotes: Sequence[Quote]) -> tuple[Quote | None, Quote | None]:
    """The proposal that is one of the known fixes, and any that rewrites the faulty code in some other way."""
    proposals = [quote for quote in quotes if quote.role == "proposed"]
    # A name alone may be there for any reason, but a whole expression from the right code is its fix.
    offered = proposals + [quote for quote in quotes if quote.role == "mentioned" and not _NAME.fullmatch(quote.text)]
    fixes = [quote for quote in offered if any(_mends(reference, fix, quote) for fix in reference.corrections)]
    for quote in proposals:
        is_rival = all(correction.is_rivalled_by(quote) for correction in reference.corrections)
        if quote not in fixes and (is_rival or not (fixes or list_operands(quote.tokens) <= reference.tokens)):
            return None, quote
    return next(iter(fixes), None), None


def _mends(reference: Reference, correction: Correction, quote: Quote) -> bool:
    # A fix may tidy other code too. Where the label quotes part of it, that is the part that matters.
    telling = list_names(correction.added) & reference.quoted
    if telling and telling.isdisjoint(quote.tokens):
        return False
    return correction.is_made_by(quote) or (quote.role == "proposed" and correction.is_approached_by(quote))
