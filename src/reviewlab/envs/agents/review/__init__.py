"""Agents for the review environment."""

from reviewlab.envs.agents.cast import EnvironmentAgents
from reviewlab.envs.agents.review.blind import BLIND
from reviewlab.envs.agents.review.briefing import BRIEFING, describe
from reviewlab.envs.agents.review.heuristic import ReviewHeuristic
from reviewlab.envs.agents.review.macros import review_macros
from reviewlab.envs.agents.review.oracle import ReviewOracle

_NAMED = ("easy_auth_001", "medium_null_001", "hard_security_001")

CAST = EnvironmentAgents(ReviewHeuristic(), review_macros, BRIEFING, ReviewOracle, BLIND, describe, _NAMED)
