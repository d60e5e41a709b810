"""`reviewlab env`: the commands and their flags. The handlers are imported late, so that `--help` stays quick."""

from typing import Any

import click

from reviewlab.cli.options import (
    EXISTING_FILE,
    FILE,
    FOLDER,
    POSITIVE,
    Command,
    Names,
    clones_option,
    format_option,
    judge_option,
    since_option,
    task_tests_option,
    with_flags,
)
from reviewlab.envs.registry import ENVIRONMENTS


def runner_flags(command: Command) -> Command:
    option, seconds = click.option, click.FloatRange(0, 86_400, min_open=True)
    timeout = "Time limit for each model call.  [default: 300]"
    return with_flags(
        command,
        option("--env", type=click.Choice(ENVIRONMENTS), help="The environment.  [default: review]"),
        option("--task", type=Names(), metavar="ID,...|all", help="Only these tasks, or all of them."),
        option("--split", metavar="NAME", help="The tasks of this split."),
        since_option,
        option("--cases", type=EXISTING_FILE, help="Review these cases, not the bundled ones."),
        clones_option,
        task_tests_option,
        option("--debug-tasks", type=EXISTING_FILE, help="Debug these tasks, which may be whole repositories."),
        option("--checkpoint", type=FILE, help="The Q-learning checkpoint.  [default: in the data folder]"),
        option("--seed", type=int, default=0, help="The same seed gives the same episodes."),
        option("--workers", type=POSITIVE, metavar="N", help="Episodes at once.  [default: all cores]"),
        option("--ray", metavar="ADDRESS", help="Play on this Ray cluster."),
        option("--no-sandbox", is_flag=True, help="Run agents' code with no isolation."),
        judge_option,
        option("--timeout", type=seconds, default=300, metavar="SECONDS", help=timeout),
        option("--max-cost", type=float, metavar="USD", help="Cost limit for the whole run."),
        option("--max-tokens", type=int, metavar="N", help="Token limit for the whole run, input plus output."),
        option("--config", type=EXISTING_FILE, help="Take the settings of models and tests from this file."),
        format_option(),
    )  # fmt: skip


def agent_flags(command: Command) -> Command:
    option = click.option
    agents = "heuristic, q-learning, oracle, blind, your own FILE.py, or a model such as claude or openai:MODEL."
    return with_flags(
        command,
        option("--agent", type=Names(), help=f"One or more of {agents}  [default: heuristic]"),
        option("--trajectories", type=FILE, help="Write every step of every episode here, as JSON Lines."),
        option(
            "--predictions", type=FILE, help="Write each repository task's final patch here, in SWE-bench's format."
        ),
    )


@click.group("env", short_help="Play, train and measure agents in the environments.")
def command() -> None:
    """Play, train and measure agents in the review and debugging environments."""


@command.command("play", short_help="Watch an agent play, step by step.")
@agent_flags
@click.option("--episodes", type=POSITIVE, metavar="N", help="How many.  [default: one for each task named, or 1]")
@runner_flags
def play(**params: Any) -> int:
    """Show each step of an agent's episodes, with its reward. Without --task, the seed chooses the tasks."""
    from reviewlab.cli.env import handlers

    return handlers.play(**params)


@command.command("eval", short_help="Measure agents on held-out tasks.")
@agent_flags
@click.option("--episodes", type=POSITIVE, metavar="N", help="How many for each agent.  [default: each task once]")
@runner_flags
def evaluate(**params: Any) -> int:
    """Report mean reward, solve rate and invalid actions: on the test split, unless --task or --split is given."""
    from reviewlab.cli.env import handlers

    return handlers.evaluate(**params)


@command.command("train", short_help="Train the Q-learning agent.")
@click.option("--agent", default="q-learning", metavar="NAME", help="The agent to train.  [default: q-learning]")
@click.option("--episodes", type=POSITIVE, default=1500, metavar="N", help="How many in all.  [default: 1500]")
@click.option("--resume", is_flag=True, help="Continue from the checkpoint, with its seed.")
@click.option("--plot", type=FILE, help="Where to plot the learning curve.  [default: a PNG beside the checkpoint]")
@runner_flags
def train(**params: Any) -> None:
    """Train Q-learning over macro actions: on the train split, unless --task names tasks or --split another."""
    from reviewlab.cli.env import handlers

    handlers.train(**params)


@command.command("package", short_help="Write a folder that is ready for a Hugging Face Docker Space.")
@click.argument("folder", type=FOLDER)
@click.option("--env", type=click.Choice(ENVIRONMENTS), help="The environment.  [default: review]")
@click.option("--cases", type=EXISTING_FILE, help="Package these cases, not the bundled ones.")
@click.option("--debug-tasks", type=EXISTING_FILE, help="Package these debugging tasks, not the bundled ones.")
@click.option("--manifest-only", is_flag=True, help="Write or replace only openenv.yaml.")
def package(**params: Any) -> None:
    """Write an environment to FOLDER with its OpenEnv manifest, client, server and Dockerfile."""
    from reviewlab.cli.env import handlers

    handlers.package(**params)
