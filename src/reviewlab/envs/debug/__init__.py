"""The debugging environment: fix a Python function until its hidden tests pass. See docs/debugging-environment.md."""

from reviewlab.envs.debug.environment import DebugEnvironment
from reviewlab.envs.debug.models import DebugAction, DebugObservation, DebugState
from reviewlab.envs.debug.task_set import DebugTasks

__all__ = ["DebugAction", "DebugEnvironment", "DebugObservation", "DebugState", "DebugTasks"]
