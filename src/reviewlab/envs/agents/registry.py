"""The registry of agents: from a name given to `--agent` to an agent."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.envs.agents.agent import Agent
from reviewlab.envs.agents.cast import EnvironmentAgents
from reviewlab.envs.agents.checkpoint import default_checkpoint, read_checkpoint_for
from reviewlab.envs.agents.model import ModelAgent
from reviewlab.envs.agents.own import OwnAgent
from reviewlab.envs.agents.qlearning import Learner
from reviewlab.envs.registry import environment_kind
from reviewlab.envs.selection import TaskSet
from reviewlab.llm import PROVIDERS
from reviewlab.llm.budget import Budget
from reviewlab.settings import files

LEARNER = "q-learning"
STEP_SECONDS = 300

_ALIASES = {"rl": LEARNER}


def cast_of(environment: str) -> EnvironmentAgents:
    cast: EnvironmentAgents = import_module(f"reviewlab.envs.agents.{environment_kind(environment).name}").CAST
    return cast


def spelled_out(names: Iterable[str], environment: str) -> list[str]:
    """Each agent once, by its own name. `blind` stands for every agent that ignores the code."""
    groups = (cast_of(environment).blind if name == "blind" else [_ALIASES.get(name, name)] for name in names)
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
    """`tasks` is for the oracle, and `checkpoint` for the learner. The rest are for a model."""
    cast, provider = cast_of(environment), name.partition(":")[0]
    if name == "heuristic":
        return cast.heuristic
    if name in cast.blind:
        return cast.blind[name]
    if name == "oracle":
        return cast.oracle(tasks or environment_kind(environment).load_tasks(None))
    if _ALIASES.get(name, name) == LEARNER:
        table = read_checkpoint_for(environment, checkpoint or default_checkpoint(environment)).table
        return Learner(table, cast.macros)
    if provider in PROVIDERS:
        settings = files.layer(files.read_user_file(), files.read_named_file(config) if config else None)
        return ModelAgent(name, settings.models.of(provider), cast.briefing, timeout, budget)
    if name.endswith(".py"):
        return OwnAgent.read(Path(name))
    known = ("heuristic", LEARNER, "oracle", "blind", *PROVIDERS, *cast.blind)
    remedy = f"{suggest(provider, known)} An agent of your own is a file that ends in .py."
    raise ReviewlabError(f"the {environment} environment has no agent named {name!r:.80}", remedy)
