"""Agents for the debugging environment."""

from reviewlab.envs.agents.agent import BuiltinAgents
from reviewlab.envs.agents.debug.baselines import BLIND, DebugOracle
from reviewlab.envs.agents.debug.heuristic import DebugHeuristic, list_debug_macros
from reviewlab.envs.agents.debug.prompts import PROMPTS, describe

AGENTS = BuiltinAgents(DebugHeuristic(), list_debug_macros, PROMPTS, DebugOracle, BLIND, describe)
