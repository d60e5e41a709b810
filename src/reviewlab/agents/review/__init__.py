"""Agents for the review environment."""

from reviewlab.agents.cast import Cast
from reviewlab.agents.review.blind import BLIND
from reviewlab.agents.review.briefing import BRIEFING, describe
from reviewlab.agents.review.heuristic import ReviewHeuristic
from reviewlab.agents.review.macros import review_macros
from reviewlab.agents.review.oracle import ReviewOracle

_NAMED = ("easy_auth_001", "medium_null_001", "hard_security_001")

CAST = Cast(ReviewHeuristic(), review_macros, BRIEFING, ReviewOracle, BLIND, describe, _NAMED)
