"""`reviewlab env`."""

import itertools
import json
import shlex
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.env import package
from reviewlab.cli.env.flags import (
    agent_flags,
    progress,
    runner_flags,
    take_agents,
    take_runner,
    take_task_ids,
    take_tasks,
)
from reviewlab.cli.options import FILE, POSITIVE
from reviewlab.cli.output import log, print_error, screen, show
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.runtime.extras import has_extra, install_command, require_extra
from reviewlab.runtime.outputs import check_output

if TYPE_CHECKING:
    from reviewlab.envs.agents.checkpoint import Checkpoint
    from reviewlab.envs.agents.evaluation import Evaluation

INCOMPLETE = 3
_PLOT_FORMATS = (".png", ".svg", ".pdf")


@click.group("env", short_help="Play, train and measure agents in the environments.")
def command() -> None:
    """Play, train and measure agents in the review and debugging environments."""


command.add_command(package.command)


@command.command("play", short_help="Watch an agent play, step by step.")
@agent_flags
@click.option("--episodes", type=POSITIVE, metavar="N", help="How many.  [default: one for each task named, or 1]")
@runner_flags
def play(episodes: int | None, seed: int, form: str, trajectories: Path | None, **params: Any) -> int:
    """Show each step of an agent's episodes, with its reward. Without --task, the seed chooses the tasks."""
    from reviewlab.envs.agents.display import format_rollout
    from reviewlab.envs.agents.evaluation import Evaluation
    from reviewlab.envs.agents.registry import load_builtin_agents
    from reviewlab.envs.agents.rollouts import Rollout

    runner, agents = take_agents(params)
    groups, name = take_tasks(params, runner, None)
    if not params["task"]:
        ids = [task_id for group in groups for task_id in group]
        groups, episodes = [[task_id] for task_id in Random(seed).sample(ids, len(ids))], episodes or 1
    evaluation = Evaluation(runner, agents, groups, episodes=episodes, seed=seed)

    def watch(episode: Rollout) -> None:
        if form == "json":
            show(json.dumps(episode.trajectory(runner.environment)) + "\n")
        else:
            show(format_rollout(episode, load_builtin_agents(runner.environment).describe, screen().width) + "\n")

    evaluation.run(watch, trajectories, record=True)
    if form == "text" and len(evaluation.jobs) > 1:
        _show_scores(evaluation, f"The {runner.environment} environment: {name}")
    return _report_failures(evaluation)


@command.command("eval", short_help="Measure agents on held-out tasks.")
@agent_flags
@click.option("--episodes", type=POSITIVE, metavar="N", help="How many for each agent.  [default: each task once]")
@runner_flags
def evaluate(episodes: int | None, seed: int, form: str, trajectories: Path | None, **params: Any) -> int:
    """Report mean reward, solve rate and invalid actions: on the test split, unless --task or --split is given."""
    from reviewlab.envs.agents.evaluation import Evaluation
    from reviewlab.envs.agents.registry import load_builtin_agents

    runner, agents = take_agents(params)
    groups, name = take_tasks(params, runner, None if params["task"] else "test")
    named = () if take_task_ids(params) else load_builtin_agents(runner.environment).named
    evaluation = Evaluation(runner, agents, groups, episodes=episodes, seed=seed, named=named)
    with progress("Playing", len(evaluation.jobs)) as report:
        done = itertools.count(1)
        evaluation.run(lambda _: report(next(done), ""), trajectories)
    if form == "json":
        show(json.dumps(evaluation.to_dict(), indent=2) + "\n")
    else:
        _show_scores(evaluation, f"The {runner.environment} environment: {name}", by_task=bool(take_task_ids(params)))
    return _report_failures(evaluation)


@command.command("train", short_help="Train the tabular learner.")
@click.option("--agent", default="q-learning", metavar="NAME", help="The agent to train.  [default: q-learning]")
@click.option("--episodes", type=POSITIVE, default=1500, metavar="N", help="How many in all.  [default: 1500]")
@click.option("--resume", is_flag=True, help="Go on from the checkpoint, with its own seed.")
@click.option("--plot", type=FILE, help="The learning curve's picture.  [default: a PNG beside the checkpoint]")
@runner_flags
def train(agent: str, episodes: int, resume: bool, plot: Path | None, seed: int, form: str, **params: Any) -> None:
    """Train Q-learning over macro actions: on the train split, unless --task names tasks or --split another."""
    from reviewlab.envs.agents import training
    from reviewlab.envs.agents.checkpoint import default_checkpoint, open_checkpoint
    from reviewlab.envs.agents.registry import LEARNER, expand_names

    runner = take_runner(params)
    if expand_names([agent], runner.environment) != [LEARNER]:
        remedy = f"Only {LEARNER} learns here. A language model is trained with TRL."
        raise ReviewlabError(f"the agent '{agent}' cannot be trained", remedy)
    if plot:
        require_extra("bench", "--plot")
        if plot.suffix.lower() not in _PLOT_FORMATS:
            raise ReviewlabError(f"cannot draw to {plot}", f"End its name in one of {', '.join(_PLOT_FORMATS)}.")
    groups, name = take_tasks(params, runner, "train")
    path = params["checkpoint"] or default_checkpoint(runner.environment)
    checkpoint = open_checkpoint(runner.environment, path, seed, resume=resume)
    plot = plot or path.with_name(f"{path.stem}-curve.png")
    if plot.resolve() == path.resolve():
        raise ReviewlabError(f"{path} is named twice, and would be overwritten", "Name another file for --plot.")
    if has_extra("bench"):
        check_output(plot, "env train")
    if checkpoint.episodes >= episodes:
        cause = f"{path} has already been trained for {checkpoint.episodes:,} episodes"
        raise ReviewlabError(cause, "To train it further, give a larger --episodes.")
    try:
        with progress("Training", episodes) as report:
            for point in training.train(runner, checkpoint, groups, episodes):
                checkpoint.save(path)
                report(point.episodes, f"reward {point.reward:.3f}, solved {point.solve_rate:.0%}")
    except KeyboardInterrupt:
        if checkpoint.episodes:
            log(f"{path} has the rounds that were finished. To go on, run the same command with --resume.")
        raise
    _show_training(checkpoint, path, _plot_curve(checkpoint, plot), name, form)
    log(f"Measure it with: {_suggest_eval_command(path, params)}")


def _suggest_eval_command(checkpoint: Path, params: dict[str, Any]) -> str:
    files = {"--checkpoint": checkpoint, "--cases": params["cases"], "--debug-tasks": params["debug_tasks"]}
    flags = (f"{flag} {shlex.quote(str(path))}" for flag, path in files.items() if path)
    return f"reviewlab env eval --agent q-learning,heuristic {' '.join(flags)}"


def _plot_curve(checkpoint: "Checkpoint", path: Path) -> Path | None:
    if not has_extra("bench"):
        log(f"The learning curve was not drawn, since that needs the bench extra: {install_command('bench')}")
        return None
    from reviewlab.envs.agents.curve import draw_curve

    draw_curve(checkpoint, path)
    return path


def _show_training(checkpoint: "Checkpoint", path: Path, plot: Path | None, tasks: str, form: str) -> None:
    first, last = checkpoint.curve[0], checkpoint.curve[-1]
    if form == "json":
        files = {"checkpoint": str(path), "plot": plot and str(plot)}
        curve = [point.model_dump() for point in checkpoint.curve]
        show(json.dumps({"schema": 1, "episodes": last.episodes, **files, "curve": curve}, indent=2) + "\n")
        return
    show(f"Trained for {last.episodes:,} episodes on {tasks}. ")
    show(f"Mean reward went from {first.reward:.3f} in the first round to {last.reward:.3f} in the last.\n")
    show(f"Checkpoint: {path}\n" + (f"Learning curve: {plot}\n" if plot else ""))


def _show_scores(evaluation: "Evaluation", title: str, *, by_task: bool = False) -> None:
    from reviewlab.envs.agents.display import build_score_tables
    from reviewlab.evals.bench.rendering import tables_as_text

    tables = build_score_tables(title, list(evaluation.scores.values()), by_task=by_task)
    show("".join(tables_as_text(list(tables), screen())))


def _report_failures(evaluation: "Evaluation") -> int:
    if isinstance(evaluation.stopped_by, KeyboardInterrupt):
        raise evaluation.stopped_by
    if error := evaluation.stopped_by:
        print_error(f"the run is incomplete: {error.cause}", error.remedy)
        return INCOMPLETE
    if failed := sum(score.failures.total() for score in evaluation.scores.values()):
        cause = next(cause for score in evaluation.scores.values() for cause in score.failures)
        print_error(
            f"{failed:,} of {count(len(evaluation.jobs), 'episode')} went unscored", f"The first cause: {cause}"
        )
        return INCOMPLETE
    return 0
