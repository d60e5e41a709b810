"""The bot's agent loop: six tools, called in a fixed order or as a planner model chooses."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count
from reviewlab.integrations.bot import publishing, reviewing
from reviewlab.integrations.bot.job import BotRun, describe_error
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.replies import FreeText
from reviewlab.runtime import loose_json
from reviewlab.telemetry import span

_MAX_PATHS = 40
_MAX_PATH = 120
_TOOL_KEYS = ("tool", "tool_name", "next_tool", "action", "name")
_STOPS = ("stop", "done", "finish", "none")


@dataclass(frozen=True)
class BotTool:
    """One step that the agent can take.

    `act` returns what it observed. `failure` opens the sentence that says it raised.

    `is_due`: the job is not finished without it. An `is_optional` one is given up when the steps run out.
    """

    name: str
    legacy_name: str
    purpose: str
    act: Callable[[BotRun], str]
    failure: str
    is_due: Callable[[BotRun], bool] = lambda job: True
    is_optional: bool = False
    publishes: bool = False


TOOLS = (
    BotTool(
        "inspect_diff",
        "InspectDiff",
        "read which files and lines have changed",
        reviewing.inspect_diff,
        "the pull request could not be read",
        is_due=lambda job: not job.is_superseded,
    ),
    BotTool(
        "analyse",
        "TDAnalyzeFile",
        "find the bugs, vulnerabilities and code smells in the whole change",
        reviewing.analyse,
        "the review failed",
        is_due=lambda job: job.target is not None,
    ),
    BotTool(
        "suggest_refactors",
        "TDRefactorFile",
        "write a suggestion for each finding",
        reviewing.suggest_refactors,
        "no suggestions were written",
        is_due=lambda job: bool(job.options.suggester and job.review.findings),
        is_optional=True,
    ),
    BotTool(
        "run_tests",
        "RunTests",
        "run the project's tests",
        reviewing.run_tests,
        "the tests were not run",
        is_due=lambda job: bool(job.options.tests.test_command and job.review.files),
        is_optional=True,
    ),
    BotTool(
        "post_comment",
        "PostPRComment",
        "publish the review as the one comment",
        publishing.post_comment,
        "the comment was not posted",
        is_due=lambda job: not job.pull.is_group,
        publishes=True,
    ),
    BotTool(
        "update_check",
        "CreateOrUpdateCheck",
        "create or update the check run",
        publishing.update_check,
        "the check run was not written",
        publishes=True,
    ),
)


def list_due_tools(job: BotRun) -> list[BotTool]:
    return [tool for tool in TOOLS if tool.name not in job.done and tool.is_due(job)]


def check_choice(tool: BotTool, job: BotRun) -> str:
    """Returns why the tool may not be called now, or "" if it may."""
    if tool.name in job.done:
        return f"it repeated {tool.name}"
    earlier = [other for other in list_due_tools(job) if TOOLS.index(other) < TOOLS.index(tool)]
    # The optional tools may go in either order, and so may the two that publish.
    missed = [
        other
        for other in earlier
        if not (other.is_optional and tool.is_optional) and not (other.publishes and tool.publishes)
    ]
    if missed:
        return f"it chose {tool.name} before {missed[0].name}"
    if tool.publishes and not tool.is_due(job):
        return f"it chose {tool.name}, which is not due"
    return f"it chose {tool.name} with no diff to work on" if not (tool.is_due(job) or job.target) else ""


_SYSTEM_PROMPT = (
    "You plan the steps of a pull request's review. You are given its state as JSON. Reply with JSON alone: "
    '{"tool": NAME}. Call each tool under "due" once, and publish last. With analyse you may add "files": the paths '
    "that most need a model's reading, since only some may be sent to one. The tools are:\n"
) + "\n".join(f"- {tool.name}: {tool.purpose}" for tool in TOOLS)


def _ask_planner(planner: ModelClient, job: BotRun, observations: dict[str, str]) -> tuple[BotTool, set[str]]:
    """Asks a model for the next tool, and the files to read first. It sees no code and none of the author's words.

    Raises `ReviewlabError` if the model fails, or its answer is malformed, a repetition or an early end.
    """
    state = {
        "observed": observations,
        "due": [tool.name for tool in list_due_tools(job)],
        "steps_left": job.options.max_steps - len(job.done),
    }
    if job.options.max_files and len(job.candidates) > job.options.max_files and not job.review.files:
        state["files"] = [mask_secrets(path)[-_MAX_PATH:] for path in job.candidates[:_MAX_PATHS]]
        state["files_for_a_model"] = job.options.max_files
    # A reply is taken whatever it says, since falling back is cheaper than asking again.
    answer = planner.ask(Question(_SYSTEM_PROMPT, json.dumps(state), FreeText(str)))
    if answer.failure:
        raise answer.failure
    reply = answer.items[0]
    record = loose_json.parse(reply[reply.find("{") : reply.rfind("}") + 1])
    names = [_normalize(loose_json.text_at(record, key)) for key in _TOOL_KEYS] if record else [_normalize(reply)]
    for tool in TOOLS:
        if _normalize(tool.name) in names or _normalize(tool.legacy_name) in names:
            if why := check_choice(tool, job):
                raise ReviewlabError(why)
            files = loose_json.at(record, "files")
            return tool, set(map(str, files if isinstance(files, list) else ()))
    raise ReviewlabError("it would stop early" if set(names) & set(_STOPS) else "its answer names no tool")


def _normalize(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()).replace("yze", "yse")


def run_agent_loop(job: BotRun) -> None:
    """Calls tools until none is due. When the steps run out, optional tools are dropped and the rest still run."""
    observations: dict[str, str] = {}
    planner, model = None, job.options.planner
    while tools := list_due_tools(job):
        named: set[str] = set()
        tool, has_steps = tools[0], len(job.done) < job.options.max_steps
        if model and has_steps:
            try:
                planner = planner or job.create_pool(model).clients[model]
                tool, named = _ask_planner(planner, job, observations)
            except Exception as error:
                job.warn(f"the deterministic planner took over from the model: {describe_error(error)}")
                model = None
        job.candidates.sort(key=lambda path: path not in named)
        job.done.append(tool.name)
        if tool.is_optional and not has_steps:
            job.mark_incomplete(f"{tool.failure}: the limit of {count(job.options.max_steps, 'step')} was reached")
        else:
            observations[tool.name] = _act(tool, job)
            job.log.step(f"{tool.name}: {observations[tool.name]}")


def _act(tool: BotTool, job: BotRun) -> str:
    try:
        with span(tool.name):
            return tool.act(job)
    # Whatever a tool raises, the rest must still be published.
    except Exception as error:
        if not tool.publishes:
            job.mark_incomplete(f"{tool.failure}: {describe_error(error)}")
        else:
            job.warn(f"{tool.failure}: {describe_error(error)}")
        return "failed"
