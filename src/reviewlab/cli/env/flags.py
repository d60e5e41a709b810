"""The flags that `env play`, `train` and `eval` share, and what they turn into."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.options import EXISTING_FILE, FILE, POSITIVE, Command, Names, format_option, with_flags
from reviewlab.cli.output import log
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count

if TYPE_CHECKING:
    from reviewlab.envs.agents.agent import Agent
    from reviewlab.envs.agents.rollouts import RolloutRunner


_TASK_FILES = {"review": "cases", "debug": "debug_tasks"}
_LINES_OF_PROGRESS = 10


def runner_flags(command: Command) -> Command:
    option = click.option
    return with_flags(
        command,
        option("--env", type=click.Choice(list(_TASK_FILES)), help="The environment.  [default: review]"),
        option("--task", type=Names(), metavar="ID,...|all", help="These tasks alone, or all of them."),
        option("--split", metavar="NAME", help="The tasks of this split."),
        option("--cases", type=EXISTING_FILE, help="Review these cases, not the bundled ones."),
        option("--debug-tasks", type=EXISTING_FILE, help="Debug these tasks, not the bundled ones."),
        option("--checkpoint", type=FILE, help="The learner's table.  [default: in the data folder]"),
        option("--seed", type=int, default=0, help="The same seed gives the same episodes."),
        option("--workers", type=POSITIVE, metavar="N", help="Episodes at once.  [default: all cores]"),
        option("--ray", metavar="ADDRESS", help="Play on this Ray cluster."),
        option("--no-sandbox", is_flag=True, help="Run the debugging environment's code with no isolation."),
        format_option(),
    )  # fmt: skip


def agent_flags(command: Command) -> Command:
    option, seconds = click.option, click.FloatRange(0, 86_400, min_open=True)
    agents = "heuristic, q-learning, oracle, blind, your own FILE.py, or a model such as claude or openai:MODEL."
    return with_flags(
        command,
        option("--agent", type=Names(), help=f"One or more of {agents}  [default: heuristic]"),
        option("--trajectories", type=FILE, help="Write every step of every episode here, as JSON Lines."),
        option("--timeout", type=seconds, default=300, metavar="SECONDS", help="For a model's step.  [default: 300]"),
        option("--max-cost", type=float, metavar="USD", help="Spend no more on models, in the whole run."),
        option("--max-tokens", type=int, metavar="N", help="The same, in tokens read and written."),
        option("--config", type=EXISTING_FILE, help="Take a model's settings from this file."),
    )


def take_environment(params: dict[str, Any], default: str = "review") -> tuple[str, Path | None]:
    """Its name and its file of tasks. The file is enough to say which is meant."""
    name = params["env"] or next((name for name, flag in _TASK_FILES.items() if params[flag]), default)
    for other, flag in _TASK_FILES.items():
        if params[flag] and other != name:
            raise ReviewlabError(f"--{flag.replace('_', '-')} is for the {other} environment, and this is {name}")
    return name, params[_TASK_FILES[name]]


def take_runner(params: dict[str, Any], default: str = "review") -> "RolloutRunner":
    from reviewlab.envs.agents.rollouts import RolloutRunner

    options = {flag: params[flag] for flag in ("workers", "ray", "no_sandbox")}
    return RolloutRunner.of(*take_environment(params, default), **options)


def take_agents(params: dict[str, Any]) -> tuple["RolloutRunner", dict[str, "Agent"]]:
    """A checkpoint is enough to say which agent is meant, and in which environment."""
    from reviewlab.engine.reviewers.model.options import PanelOptions
    from reviewlab.engine.reviewers.registry import is_model
    from reviewlab.envs.agents.checkpoint import read_checkpoint
    from reviewlab.envs.agents.registry import LEARNER, expand_names, make_agent
    from reviewlab.envs.registry import environment_kind
    from reviewlab.llm.budget import Budget

    checkpoint = params["checkpoint"]
    runner = take_runner(
        params, environment_kind(read_checkpoint(checkpoint).environment if checkpoint else "review").name
    )
    names = expand_names(params["agent"] or [LEARNER if checkpoint else "heuristic"], runner.environment)
    if checkpoint and LEARNER not in names:
        raise ReviewlabError("--checkpoint is for the learner", f"Add {LEARNER} to --agent.")
    limits = PanelOptions(**{flag: params[flag] for flag in ("max_tokens", "max_cost", "timeout")})  # checks them
    budget = Budget(limits.max_tokens, limits.max_cost)
    if budget.is_limited and any(map(is_model, names)):
        if runner.ray or (runner.workers or 1) > 1:
            cause = "under --max-cost or --max-tokens, episodes are played one at a time"
            raise ReviewlabError(cause, "Leave out --workers and --ray.")
        runner = replace(runner, workers=1)
    options = {flag: params[flag] for flag in ("checkpoint", "config", "timeout")}
    options.update(tasks=runner.tasks, budget=budget)
    return runner, {name: make_agent(name, runner.environment, **options) for name in names}


def take_task_ids(params: dict[str, Any]) -> tuple[str, ...]:
    return () if params["task"] == ("all",) else params["task"] or ()


def take_tasks(
    params: dict[str, Any], runner: "RolloutRunner", default_split: str | None
) -> tuple[list[list[str]], str]:
    """The families of tasks to play, and what to call them."""
    if ids := take_task_ids(params):
        if params["split"]:
            raise ReviewlabError("--task names the tasks, so --split would do nothing", "Give only one of them.")
        return runner.group_twins([runner.tasks[task_id] for task_id in ids]), ", ".join(ids)
    splits = runner.tasks.splits
    split = params["split"] or (splits[0] if len(splits) == 1 else default_split)
    if not params["split"] and split not in (None, *splits):
        raise ReviewlabError(f"the tasks have no {split} split", f"Give --split, with one of: {', '.join(splits)}.")
    tasks = runner.tasks.in_split(split)
    name = f"the {split} split" if split else "every split"
    return runner.group_twins(tasks), f"{name} ({count(len(tasks), 'task')})"


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int, str], None]]:
    """Gives a function of how many are done, and a remark. A terminal gets a bar, and a log a few lines."""
    if sys.stderr.isatty():
        with click.progressbar(
            map(str, range(total)), total, label, show_pos=True, item_show_func=lambda remark: remark, file=sys.stderr
        ) as bar:
            yield lambda done, remark: bar.update(done - bar.pos, remark)
        return
    told = 0

    def report(done: int, remark: str) -> None:
        nonlocal told
        if (tenths := done * _LINES_OF_PROGRESS // total) > told:
            told = tenths
            log(f"{label} [{'#' * tenths:-<{_LINES_OF_PROGRESS}}] {done:,}/{total:,}  {remark}".rstrip())

    yield report
