"""The registry of agents: from a name given to `--agent` to an agent."""

from reviewlab.agents.agent import Agent
from reviewlab.agents.review.heuristic import ReviewHeuristic
from reviewlab.core.errors import ReviewlabError, suggest


def make_agent(name: str, environment: str = "review") -> Agent:
    if (name, environment) != ("heuristic", "review"):
        raise ReviewlabError(f"there is no agent named '{name}'", suggest(name, ["heuristic"]))
    return ReviewHeuristic()
