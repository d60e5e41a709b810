"""A model that picks the next tool. It is shown counts and paths, and never code or the author's words."""

import json
import re
from typing import NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import mask_secrets
from reviewlab.integrations.bot.job import BotRun
from reviewlab.integrations.bot.tools import TOOLS, BotTool, due, objection
from reviewlab.llm import loose_json
from reviewlab.llm.client import Question
from reviewlab.llm.replies import FreeText

_MAX_PATHS = 40
_MAX_PATH = 120
_TOOL_KEYS = ("tool", "tool_name", "next_tool", "action", "name")
_STOPS = ("stop", "done", "finish", "none")
_SYSTEM = (
    "You plan the steps of a pull request's review. You are given its state as JSON. Reply with JSON alone: "
    '{"tool": NAME}. Call each tool under "due" once, and publish last. With analyse you may add "files": the paths '
    "that most need a model's reading, since only some may be sent to one. The tools are:\n"
) + "\n".join(f"- {tool.name}: {tool.purpose}" for tool in TOOLS)


class ToolChoice(NamedTuple):
    tool: BotTool
    files: tuple[str, ...] = ()


class Overruled(ReviewlabError):
    """The model's answer cannot be followed."""


class ModelPlanner:
    def __init__(self, job: BotRun, model: str) -> None:
        self._job = job
        self._asker = job.hire(model).askers[model]

    def choose(self, observations: dict[str, str]) -> ToolChoice:
        """Raises `ReviewlabError` if the model fails, or its answer is malformed, a repetition or an early end."""
        # A reply is taken whatever it says, since falling back is cheaper than asking again.
        answer = self._asker.ask(Question(_SYSTEM, self._summary(observations), FreeText(str)))
        if answer.failure:
            raise answer.failure
        choice = _read_choice(answer.items[0])
        if why := objection(choice.tool, self._job):
            raise Overruled(why)
        return choice

    def _summary(self, observations: dict[str, str]) -> str:
        job = self._job
        state = {
            "observed": observations,
            "due": [tool.name for tool in due(job)],
            "steps_left": job.options.max_steps - len(job.done),
        }
        if job.options.max_files and len(job.candidates) > job.options.max_files and not job.review.files:
            state["files"] = [mask_secrets(path)[-_MAX_PATH:] for path in job.candidates[:_MAX_PATHS]]
            state["files_for_a_model"] = job.options.max_files
        return json.dumps(state)


def _read_choice(reply: str) -> ToolChoice:
    record = loose_json.parse(reply[reply.find("{") : reply.rfind("}") + 1])
    names = [_plain(loose_json.text_at(record, key)) for key in _TOOL_KEYS] if record else [_plain(reply)]
    for tool in TOOLS:
        if _plain(tool.name) in names or _plain(tool.former_name) in names:
            files = loose_json.at(record, "files")
            return ToolChoice(tool, tuple(map(str, files)) if isinstance(files, list) else ())
    raise Overruled("it would stop early" if set(names) & set(_STOPS) else "its answer names no tool")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()).replace("yze", "yse")
