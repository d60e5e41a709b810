"""`reviewlab env`."""

import itertools
import json
import shlex
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.env import package
from reviewlab.cli.env.flags import agent_flags, arena_flags, named_tasks, progress, take_agents, take_arena, take_tasks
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
_PICTURES = (".png", ".svg", ".pdf")


@click.group("env", short_help="Play, train and measure agents in the environments.")
def command() -> None:
    """Play, train and measure agents in the review and debugging environments."""


command.add_command(package.command)


@command.command("play", short_help="Watch an agent play, step by step.")
@agent_flags
@click.option("--episodes", type=POSITIVE, metavar="N", help="How many.  [default: one for each task named, or 1]")
@arena_flags
def play(episodes: int | None, seed: int, form: str, trajectories: Path | None, **given: Any) -> int:
    """Show each step of an agent's episodes, with its reward. Without --task, the seed chooses the tasks."""
    from reviewlab.envs.agents.display import narrate
    from reviewlab.envs.agents.evaluation import Evaluation
    from reviewlab.envs.agents.registry import cast_of
    from reviewlab.envs.agents.rollouts import Rollout

    arena, agents = take_agents(given)
    families, name = take_tasks(given, arena, None)
    if not given["task"]:
        ids = [each for family in families for each in family]
        families, episodes = [[each] for each in Random(seed).sample(ids, len(ids))], episodes or 1
    evaluation = Evaluation(arena, agents, families, episodes=episodes, seed=seed)

    def watch(episode: Rollout) -> None:
        if form == "json":
            show(json.dumps(episode.trajectory(arena.environment)) + "\n")
        else:
            show(narrate(episode, cast_of(arena.environment).describe, screen().width) + "\n")

    evaluation.run(watch, trajectories, record=True)
    if form == "text" and len(evaluation.jobs) > 1:
        _show_scores(evaluation, f"The {arena.environment} environment: {name}")
    return _exit_code(evaluation)


@command.command("eval", short_help="Measure agents on held-out tasks.")
@agent_flags
@click.option("--episodes", type=POSITIVE, metavar="N", help="How many for each agent.  [default: each task once]")
@arena_flags
def evaluate(episodes: int | None, seed: int, form: str, trajectories: Path | None, **given: Any) -> int:
    """Report mean reward, solve rate and invalid actions: on the test split, unless --task or --split is given."""
    from reviewlab.envs.agents.evaluation import Evaluation
    from reviewlab.envs.agents.registry import cast_of

    arena, agents = take_agents(given)
    families, name = take_tasks(given, arena, None if given["task"] else "test")
    named = () if named_tasks(given) else cast_of(arena.environment).named
    evaluation = Evaluation(arena, agents, families, episodes=episodes, seed=seed, named=named)
    with progress("Playing", len(evaluation.jobs)) as report:
        done = itertools.count(1)
        evaluation.run(lambda _: report(next(done), ""), trajectories)
    if form == "json":
        show(json.dumps(evaluation.to_dict(), indent=2) + "\n")
    else:
        _show_scores(evaluation, f"The {arena.environment} environment: {name}", by_task=bool(named_tasks(given)))
    return _exit_code(evaluation)


@command.command("train", short_help="Train the tabular learner.")
@click.option("--agent", default="q-learning", metavar="NAME", help="The agent to train.  [default: q-learning]")
@click.option("--episodes", type=POSITIVE, default=1500, metavar="N", help="How many in all.  [default: 1500]")
@click.option("--resume", is_flag=True, help="Go on from the checkpoint, with its own seed.")
@click.option("--plot", type=FILE, help="The learning curve's picture.  [default: a PNG beside the checkpoint]")
@arena_flags
def train(agent: str, episodes: int, resume: bool, plot: Path | None, seed: int, form: str, **given: Any) -> None:
    """Train Q-learning over macro actions: on the train split, unless --task names tasks or --split another."""
    from reviewlab.envs.agents import training
    from reviewlab.envs.agents.checkpoint import default_checkpoint, open_checkpoint
    from reviewlab.envs.agents.registry import LEARNER, spelled_out

    arena = take_arena(given)
    if spelled_out([agent], arena.environment) != [LEARNER]:
        remedy = f"Only {LEARNER} learns here. A language model is trained with TRL."
        raise ReviewlabError(f"the agent '{agent}' cannot be trained", remedy)
    if plot:
        require_extra("bench", "--plot")
        if plot.suffix.lower() not in _PICTURES:
            raise ReviewlabError(f"cannot draw to {plot}", f"End its name in one of {', '.join(_PICTURES)}.")
    families, name = take_tasks(given, arena, "train")
    path = given["checkpoint"] or default_checkpoint(arena.environment)
    checkpoint = open_checkpoint(arena.environment, path, seed, resume=resume)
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
            for point in training.train(arena, checkpoint, families, episodes):
                checkpoint.save(path)
                report(point.episodes, f"reward {point.reward:.3f}, solved {point.solve_rate:.0%}")
    except KeyboardInterrupt:
        if checkpoint.episodes:
            log(f"{path} has the rounds that were finished. To go on, run the same command with --resume.")
        raise
    _show_training(checkpoint, path, _draw(checkpoint, plot), name, form)
    log(f"Measure it with: {_command_to_measure(path, given)}")


def _command_to_measure(checkpoint: Path, given: dict[str, Any]) -> str:
    files = {"--checkpoint": checkpoint, "--cases": given["cases"], "--debug-tasks": given["debug_tasks"]}
    flags = (f"{flag} {shlex.quote(str(path))}" for flag, path in files.items() if path)
    return f"reviewlab env eval --agent q-learning,heuristic {' '.join(flags)}"


def _draw(checkpoint: "Checkpoint", path: Path) -> Path | None:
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
    from reviewlab.envs.agents.display import score_tables
    from reviewlab.evals.bench.rendering import tables_as_text

    tables = score_tables(title, list(evaluation.scores.values()), by_task=by_task)
    show("".join(tables_as_text(list(tables), screen())))


def _exit_code(evaluation: "Evaluation") -> int:
    if isinstance(evaluation.stopped_by, KeyboardInterrupt):
        raise evaluation.stopped_by
    if error := evaluation.stopped_by:
        print_error(f"the run is incomplete: {error.cause}", error.remedy)
        return INCOMPLETE
    if failed := sum(each.failures.total() for each in evaluation.scores.values()):
        cause = next(cause for each in evaluation.scores.values() for cause in each.failures)
        print_error(
            f"{failed:,} of {count(len(evaluation.jobs), 'episode')} went unscored", f"The first cause: {cause}"
        )
        return INCOMPLETE
    return 0
