"""Agents for the debugging environment."""

from reviewlab.agents.cast import Cast
from reviewlab.agents.debug.baselines import BLIND, DebugOracle
from reviewlab.agents.debug.briefing import BRIEFING, describe
from reviewlab.agents.debug.search import DebugHeuristic, debug_macros

CAST = Cast(DebugHeuristic(), debug_macros, BRIEFING, DebugOracle, BLIND, describe)
