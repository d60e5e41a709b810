"""Plan, act, observe, until no tool is due."""

import re

from reviewlab.core.text import count
from reviewlab.forges.github.errors import Forbidden
from reviewlab.integrations.bot.job import BotRun
from reviewlab.integrations.bot.log import describe
from reviewlab.integrations.bot.planner import ModelPlanner, ToolChoice
from reviewlab.integrations.bot.tools import BotTool, due
from reviewlab.telemetry import span

_READ_ONLY = "A fork's token is read-only; any other needs `pull-requests: write` and `checks: write`."
_NOT_AN_APP = "A personal token cannot write checks. Use the workflow's own token, or a GitHub App's."


def work(job: BotRun) -> None:
    """When the steps run out the optional tools are given up, but the change is still analysed and published."""
    observations: dict[str, str] = {}
    planner, model = None, job.options.planner
    while tools := due(job):
        choice, has_steps = ToolChoice(tools[0]), len(job.done) < job.options.max_steps
        if model and has_steps:
            try:
                planner = planner or ModelPlanner(job, model)
                choice = planner.choose(observations)
            except Exception as error:
                job.report_mishap(f"the deterministic planner took over from the model: {describe(error)}")
                model = None
        tool, named = choice.tool, set(choice.files)
        job.candidates.sort(key=lambda path: path not in named)
        job.done.append(tool.name)
        if tool.is_optional and not has_steps:
            job.fall_short(f"{tool.failure}: the limit of {count(job.options.max_steps, 'step')} was reached")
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
            job.fall_short(f"{tool.failure}: {describe(error)}")
        elif isinstance(error, Forbidden):
            is_personal = re.search("/check-runs.*(via a GitHub App|personal access token)", error.cause)
            job.report_mishap(f"{tool.failure}: {error.cause}. {_NOT_AN_APP if is_personal else _READ_ONLY}")
        else:
            job.report_mishap(f"{tool.failure}: {describe(error)}")
        return "failed"
