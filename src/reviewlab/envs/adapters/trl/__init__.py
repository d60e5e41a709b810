"""The environments for TRL's `GRPOTrainer`: as tools for a model that calls them, or as rollouts for any chat model."""

from reviewlab.envs.adapters.trl.debug_tools import DebugTools, RepositoryTools
from reviewlab.envs.adapters.trl.rollouts import Rollouts, episode_score
from reviewlab.envs.adapters.trl.tools import ReviewTools, task_rows

__all__ = ["DebugTools", "RepositoryTools", "ReviewTools", "Rollouts", "episode_score", "task_rows"]
