"""The registry of agents: from a name given to `--agent` to an agent."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.prompt_files import is_saved
from reviewlab.envs.agents.agent import Agent, BuiltinAgents
from reviewlab.envs.agents.checkpoint import default_checkpoint, read_checkpoint_for
from reviewlab.envs.agents.custom import CustomAgent
from reviewlab.envs.agents.model import ModelAgent
from reviewlab.envs.agents.qlearning import QLearningAgent
from reviewlab.envs.registry import load_environment
from reviewlab.envs.selection import TaskSet
from reviewlab.llm.budget import Budget
from reviewlab.llm.registry import PROVIDERS
from reviewlab.settings import files

LEARNER = "q-learning"
STEP_SECONDS = 300

_ALIASES = {"rl": LEARNER}


def load_builtin_agents(environment: str) -> BuiltinAgents:
    builtin: BuiltinAgents = import_module(f"reviewlab.envs.agents.{load_environment(environment).name}").AGENTS
    return builtin


def expand_names(names: Iterable[str], environment: str) -> list[str]:
    """Resolves aliases and drops duplicates. `blind` expands to every baseline that ignores the code."""
    builtin = load_builtin_agents(environment)
    groups = ([*builtin.blind, *builtin.informed] if name == "blind" else [_ALIASES.get(name, name)] for name in names)
    return list(dict.fromkeys(name for group in groups for name in group))


def make_agent(
    name: str,
    environment: str = "review",
    *,
    tasks: TaskSet[Any] | None = None,
    checkpoint: Path | None = None,
    config: Path | None = None,
    timeout: float = STEP_SECONDS,
    budget: Budget | None = None,
) -> Agent:
    """Creates the named agent. `tasks` is for baselines, `checkpoint` for Q-learning, and the rest for a model."""
    builtin, provider = load_builtin_agents(environment), name.partition(":")[0]
    if name == "heuristic":
        return builtin.restrict(name, builtin.heuristic)
    if name in builtin.blind:
        return builtin.blind[name]
    if make := {"oracle": builtin.oracle, **builtin.informed}.get(name):
        return make(tasks or load_environment(environment).load_tasks(None))
    if _ALIASES.get(name, name) == LEARNER:
        table = read_checkpoint_for(environment, checkpoint or default_checkpoint(environment)).table
        return builtin.restrict(LEARNER, QLearningAgent(table, builtin.macros))
    models = [known for known in PROVIDERS if not is_saved(known)]  # an episode cannot wait for a saved reply
    if provider in models:
        settings = files.merge_settings(files.read_user_file(), files.read_named_file(config) if config else None)
        return ModelAgent(name, settings.models.of(name), builtin.prompts, timeout, budget)
    if name.endswith(".py"):
        return CustomAgent.read(Path(name))
    known = ("heuristic", LEARNER, "oracle", "blind", *models, *builtin.blind, *builtin.informed)
    remedy = f"{suggest(provider, known)} An agent of your own is a file that ends in .py."
    raise ReviewlabError(f"the {environment} environment has no agent named {name!r:.80}", remedy)
