"""Agents for the debugging environment."""

from reviewlab.envs.agents.agent import BuiltinAgents
from reviewlab.envs.agents.debug.baselines import BLIND, DebugOracle
from reviewlab.envs.agents.debug.heuristic import DebugHeuristic, list_debug_macros
from reviewlab.envs.agents.debug.prompts import choose_prompts, describe

AGENTS = BuiltinAgents(
    DebugHeuristic(), list_debug_macros, choose_prompts, DebugOracle, BLIND, describe, macro_kind="function"
)
