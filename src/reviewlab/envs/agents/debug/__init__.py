"""Agents for the debugging environment."""

from reviewlab.envs.agents.cast import EnvironmentAgents
from reviewlab.envs.agents.debug.baselines import BLIND, DebugOracle
from reviewlab.envs.agents.debug.briefing import BRIEFING, describe
from reviewlab.envs.agents.debug.search import DebugHeuristic, debug_macros

CAST = EnvironmentAgents(DebugHeuristic(), debug_macros, BRIEFING, DebugOracle, BLIND, describe)
