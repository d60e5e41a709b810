"""What the `reviewlab env` commands do."""

import itertools
import json
import shlex
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import Any

from reviewlab.cli.output import log, print_error, screen, show, show_json
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import is_saved
from reviewlab.core.text import count
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.envs.adapters.space import MANIFEST, render_manifest, write_space
from reviewlab.envs.agents import training
from reviewlab.envs.agents.agent import CHOOSE_AGENT, Agent, can_play
from reviewlab.envs.agents.checkpoint import (
    back_up_if_longer,
    default_checkpoint,
    open_checkpoint,
    read_checkpoint,
)
from reviewlab.envs.agents.display import build_score_tables, draw_curve, format_rollout
from reviewlab.envs.agents.evaluation import Evaluation
from reviewlab.envs.agents.registry import LEARNER, expand_names, load_builtin_agents, make_agent
from reviewlab.envs.agents.rollouts import Rollout, RolloutRunner
from reviewlab.envs.registry import load_debug_tasks, load_environment
from reviewlab.envs.review.tasks import ReviewTasks
from reviewlab.evals.bench.rendering import render_tables
from reviewlab.evals.bench.tables import format_usage, tabulate_judge
from reviewlab.evals.cases.fix_tests import FixTests
from reviewlab.llm.budget import Budget
from reviewlab.llm.failures import ModelError
from reviewlab.runtime.extras import has_extra, install_command, require_extra
from reviewlab.runtime.outputs import check_output, write_output
from reviewlab.runtime.progress import ProgressBar

INCOMPLETE = 3
_PLOT_FORMATS = (".png", ".svg", ".pdf")
_TASK_FILES = {"review": "cases", "debug": "debug_tasks"}


def play(episodes: int | None, seed: int, form: str, trajectories: Path | None, **params: Any) -> int:
    runner, agents, groups, name = _prepare_run(params, None)
    if not params["task"]:
        ids = [task_id for group in groups for task_id in group]
        groups, episodes = [[task_id] for task_id in Random(seed).sample(ids, len(ids))], episodes or 1
    evaluation = Evaluation(runner, agents, groups, episodes=episodes, seed=seed)

    def show_rollout(rollout: Rollout) -> None:
        if form == "json":
            show(json.dumps(rollout.to_trajectory(runner)) + "\n")
        else:
            show(format_rollout(rollout, load_builtin_agents(runner.environment).describe, screen().width) + "\n")

    evaluation.run(show_rollout, trajectories, params["predictions"], record=True)
    if form == "text" and len(evaluation.jobs) > 1:
        _show_scores(evaluation, runner, name)
    elif runner.judge:
        log(f"The judge {runner.judge.name}: {format_usage(evaluation.judge_usage)}")
    return _report_failures(evaluation)


def evaluate(episodes: int | None, seed: int, form: str, trajectories: Path | None, **params: Any) -> int:
    runner, agents, groups, name = _prepare_run(params, None if params["task"] else "test")
    named = () if _get_task_ids(params) else load_builtin_agents(runner.environment).named
    evaluation = Evaluation(runner, agents, groups, episodes=episodes, seed=seed, named=named)
    with ProgressBar(total := len(evaluation.jobs)) as bar:
        numbers = itertools.count(1)
        evaluation.run(
            lambda _: bar.update(f"{(done := next(numbers)):,} of {total:,} episodes", done),
            trajectories,
            params["predictions"],
        )
    if form == "json":
        show_json(evaluation.to_dict())
    else:
        _show_scores(evaluation, runner, name, by_task=bool(_get_task_ids(params)))
    return _report_failures(evaluation)


def train(agent: str, episodes: int, resume: bool, plot: Path | None, seed: int, form: str, **params: Any) -> None:
    runner, _ = _make_runner(params)
    if expand_names([agent], runner.environment) != [LEARNER]:
        remedy = f"Only {LEARNER} learns here. A language model is trained with TRL."
        raise ReviewlabError(f"the agent '{agent}' cannot be trained", remedy)
    if plot:
        require_extra("bench", "--plot")
        if plot.suffix.lower() not in _PLOT_FORMATS:
            raise ReviewlabError(f"cannot draw to {plot}", f"End its name in one of {', '.join(_PLOT_FORMATS)}.")
    groups, name = _select_tasks(params, runner, "train")
    path = params["checkpoint"] or default_checkpoint(runner.environment)
    setup = {"judge": params["judge"], "repo": runner.tasks.has_trees}
    checkpoint = open_checkpoint(runner.environment, path, seed, resume=resume, **setup)
    plot = plot or path.with_name(f"{path.stem}-curve.png")
    if plot.resolve() == path.resolve():
        raise ReviewlabError(f"{path} is named twice, and would be overwritten", "Name another file for --plot.")
    if has_extra("bench"):
        check_output(plot, "env train")
    if checkpoint.episodes >= episodes:
        cause = f"{path} has already been trained for {checkpoint.episodes:,} episodes"
        raise ReviewlabError(cause, "To train it further, give a larger --episodes.")
    try:
        with ProgressBar(episodes) as bar:
            for point in training.train(runner, checkpoint, groups, episodes):
                if len(checkpoint.curve) == 1 and (backup := back_up_if_longer(path, point.episodes)):
                    log(f"The earlier training in {path} is kept as {backup}.")
                checkpoint.save(path)
                scores = f"reward {point.reward:.3f}, solved {point.solve_rate:.0%}"
                bar.update(f"{point.episodes:,} of {episodes:,} episodes: {scores}", point.episodes)
    except (KeyboardInterrupt, ModelError):
        if checkpoint.episodes:
            log(f"{path} holds the finished rounds. To continue, run the same command with --resume.")
        raise
    if has_extra("bench"):
        draw_curve(checkpoint, plot)
    else:
        log(f"The learning curve was not drawn, since that needs the bench extra: {install_command('bench')}")
    first, last, drawn = checkpoint.curve[0], checkpoint.curve[-1], str(plot) if has_extra("bench") else None
    if form == "json":
        curve = [point.model_dump() for point in checkpoint.curve]
        judged = {"judge": checkpoint.judge, "judge_usage": asdict(checkpoint.judge_usage)} if checkpoint.judge else {}
        show_json(
            {"schema": 1, "episodes": last.episodes, "checkpoint": str(path), "plot": drawn, "curve": curve} | judged
        )
    else:
        show(f"Trained for {last.episodes:,} episodes on {name}. ")
        show(f"Mean reward went from {first.reward:.3f} in the first round to {last.reward:.3f} in the last.\n")
        if checkpoint.judge:
            show(f"Judged by {checkpoint.judge}: {format_usage(checkpoint.judge_usage)}\n")
        show(f"Checkpoint: {path}\n" + (f"Learning curve: {drawn}\n" if drawn else ""))
    files = {"--checkpoint": path, "--cases": params["cases"], "--debug-tasks": params["debug_tasks"]}
    given = [*files.items(), *(("--repo", clone) for clone in params["clones"]), ("--judge", params["judge"])]
    given.append(("--since", params["since"]))
    flags = " ".join(f"{flag} {shlex.quote(str(value))}" for flag, value in given if value)
    log(f"Measure it with: reviewlab env eval --agent q-learning,heuristic {flags}")


def package(folder: Path, manifest_only: bool, **params: Any) -> None:
    name, tasks = _choose_environment(params)
    if manifest_only:
        check_output(folder / MANIFEST, "env package")
        write_output(folder / MANIFEST, render_manifest(load_environment(name), tasks).encode())
        log(f"Wrote {folder / MANIFEST}")
        return
    write_space(load_environment(name), folder, tasks)
    log(f"Wrote the {name} environment to {folder}. It holds the tasks' answers, which a public Space would show.")
    log(f"Publish it to a Docker Space with: hf upload OWNER/SPACE {folder} . --repo-type space")


def _choose_environment(params: dict[str, Any], default: str = "review") -> tuple[str, Path | None]:
    """Returns the environment's name and its task file. A task file implies its environment."""
    name = params["env"] or next((name for name, flag in _TASK_FILES.items() if params[flag]), default)
    for other, flag in _TASK_FILES.items():
        if params[flag] and other != name:
            raise ReviewlabError(f"--{flag.replace('_', '-')} is for the {other} environment, and this is {name}")
    return name, params[_TASK_FILES[name]]


def _make_runner(params: dict[str, Any], default: str = "review") -> tuple[RolloutRunner, Budget]:
    """Creates the runner, and the budget that its judge shares with the agents."""
    options = {flag: params[flag] for flag in ("workers", "ray", "no_sandbox")}
    name, file = _choose_environment(params, default)
    clones, command, config = params["clones"], params["test_command"], params["config"]
    if name == "debug":
        runner = RolloutRunner(name, load_debug_tasks(file, clones, command, config), **options)
    else:
        tests = FixTests.choose(command, params["no_sandbox"], config, clones)
        runner = RolloutRunner.of(name, file, clones, tests, **options)
    if params["since"]:
        if not isinstance(runner.tasks, ReviewTasks):
            raise ReviewlabError(f"--since is for the review environment, and this is {runner.environment}")
        runner = replace(runner, tasks=runner.tasks.since(params["since"]))
    limits = PanelOptions(**{flag: params[flag] for flag in ("max_tokens", "max_cost", "timeout")})  # checks them
    budget = Budget(limits.max_tokens, limits.max_cost)
    if params["judge"] is not None:
        from reviewlab.grading.judge import Judge

        load_environment(runner.environment).check_takes_judge()
        if runner.ray and is_saved(params["judge"]):
            raise ReviewlabError("a Ray cluster cannot reach a folder of prompts on this machine", "Leave out --ray.")
        runner = replace(runner, judge=Judge(params["judge"], limits, config=params["config"], budget=budget))
    if budget.is_limited and (runner.judge or any(map(is_model, params.get("agent") or ()))):
        if runner.ray or (runner.workers or 1) > 1:
            cause = "under --max-cost or --max-tokens, episodes are played one at a time"
            raise ReviewlabError(cause, "Leave out --workers and --ray.")
        runner = replace(runner, workers=1)
    return runner, budget


def _prepare_run(
    params: dict[str, Any], default_split: str | None
) -> tuple[RolloutRunner, dict[str, Agent], list[list[str]], str]:
    """Creates the runner and the agents, and selects the tasks.

    A checkpoint implies the Q-learning agent and its environment. `blind` gives the policies that can play a task.
    """
    checkpoint = params["checkpoint"]
    default = load_environment(read_checkpoint(checkpoint).environment).name if checkpoint else "review"
    runner, budget = _make_runner(params, default)
    names = expand_names(params["agent"] or [LEARNER if checkpoint else "heuristic"], runner.environment)
    if checkpoint and LEARNER not in names:
        raise ReviewlabError("--checkpoint is for the learner", f"Add {LEARNER} to --agent.")
    options = {flag: params[flag] for flag in ("checkpoint", "config", "timeout")}
    options.update(tasks=runner.tasks, budget=budget)
    agents = {name: make_agent(name, runner.environment, **options) for name in names}
    groups, title = _select_tasks(params, runner, default_split)
    if not (params["agent"] or checkpoint or any(can_play(agents[names[0]], runner.tasks[ids[0]]) for ids in groups)):
        raise ReviewlabError("repository tasks have no default agent", CHOOSE_AGENT)
    if "blind" in (given := params["agent"] or ()):
        for name in set(expand_names(["blind"], runner.environment)).difference(given):
            if not any(can_play(agents[name], runner.tasks[ids[0]]) for ids in groups):
                del agents[name]
    return runner, agents, groups, title


def _get_task_ids(params: dict[str, Any]) -> tuple[str, ...]:
    return () if params["task"] == ("all",) else params["task"] or ()


def _select_tasks(
    params: dict[str, Any], runner: RolloutRunner, default_split: str | None
) -> tuple[list[list[str]], str]:
    """Returns the task ids to play, with twins grouped, and a title for them."""
    if ids := _get_task_ids(params):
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


def _show_scores(evaluation: Evaluation, runner: RolloutRunner, tasks: str, *, by_task: bool = False) -> None:
    title = f"The {runner.environment} environment: {tasks}" + ", with --repo" * runner.tasks.has_trees
    title += " and tests" * runner.tasks.has_tests
    tables = list(build_score_tables(title, list(evaluation.scores.values()), by_task=by_task))
    if runner.judge:
        tables.append(tabulate_judge(runner.judge.name, evaluation.judge_usage))
    show("".join(render_tables(tables, screen())))


def _report_failures(evaluation: Evaluation) -> int:
    if isinstance(evaluation.stopped_by, KeyboardInterrupt):
        raise evaluation.stopped_by
    if error := evaluation.stopped_by:
        print_error(f"the run is incomplete: {error.cause}", error.remedy)
        return INCOMPLETE
    if failed := sum(score.failures.total() for score in evaluation.scores.values()):
        cause = next(cause for score in evaluation.scores.values() for cause in score.failures)
        episodes = count(len(evaluation.jobs), "episode")
        print_error(f"{failed:,} of {episodes} went unscored", f"The first cause: {cause}")
        return INCOMPLETE
    return 0
