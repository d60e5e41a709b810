"""Agents for the review environment."""

from reviewlab.envs.agents.agent import BuiltinAgents
from reviewlab.envs.agents.review.baselines import BLIND
from reviewlab.envs.agents.review.heuristic import ReviewHeuristic, list_review_macros
from reviewlab.envs.agents.review.informed import INFORMED
from reviewlab.envs.agents.review.oracle import ReviewOracle
from reviewlab.envs.agents.review.prompts import choose_prompts, describe

_NAMED_TASKS = ("easy_auth_001", "medium_null_001", "hard_security_001")

AGENTS = BuiltinAgents(
    ReviewHeuristic(), list_review_macros, choose_prompts, ReviewOracle, BLIND, describe, _NAMED_TASKS, INFORMED
)
