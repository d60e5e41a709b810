"""Showing episodes and scores in a terminal, and plotting learning curves."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count, one_line, printable, split_lines
from reviewlab.envs.agents.checkpoint import Checkpoint
from reviewlab.envs.agents.evaluation import AgentScores
from reviewlab.envs.agents.rollouts import Rollout
from reviewlab.evals.bench.tables import Table, format_usage
from reviewlab.runtime.outputs import write_output

_MAX_QUOTED_LINES = 30


def format_rollout(rollout: Rollout, describe: Callable[[Any], str], width: int) -> str:
    """Formats each step with its reward, and how the episode ended."""
    assert rollout.transcript
    job, turns = rollout.job, rollout.transcript.turns

    def wrap(head: str, text: str, indent: str) -> str:
        text = one_line(mask_secrets(" ".join(text.split())))
        return textwrap.fill(text, max(width, 60), initial_indent=head, subsequent_indent=indent, max_lines=4) or head

    start = rollout.transcript.start
    if rollout.patch is None:
        lines = [wrap("", f"{job.agent} on {job.task_id}: {describe(start)}", "  ")]
    else:
        lines = [one_line(f"{job.agent} on {job.task_id}:"), *_quote_start(start.description)]
    for number, (action, step) in enumerate(turns, 1):
        name = "(invalid)" if step.info["invalid"] else action["action_type"]
        command = f"`{textwrap.shorten(mask_secrets(action['command']), 100)}`: " if name == "run" else ""
        lines.append(
            wrap(f"{number:>3}  {step.reward:+.3f}  {name:<14}", command + describe(step.observation), " " * 27)
        )
    if rollout.patch:
        lines += _quote_start(rollout.transcript.observation.diff)
    if rollout.score is None:
        return "\n".join([*lines, wrap("  ", f"Unscored: {rollout.failure}", "  ")]) + "\n"
    verdict = {True: ", solved", False: ", not solved", None: ""}[rollout.solved]
    breakdown = turns[-1].step.info["breakdown"]
    labels = breakdown.get("labels", ())
    missed = (f"Missed at {label['place']}: {label['text']}" for label in labels if not label["found"])
    ending = [f"Score {rollout.score:.3f}{verdict}. {breakdown.get('summary', '')}", *missed]
    return "\n".join([*lines, *(wrap("  ", text, "  ") for text in ending)]) + "\n"


def _quote_start(text: str) -> list[str]:
    lines = split_lines(printable(mask_secrets(text)).rstrip())
    more = [f"[and {count(len(lines) - _MAX_QUOTED_LINES, 'more line')}]"] * (len(lines) > _MAX_QUOTED_LINES)
    return [f"     {line}".rstrip() for line in [*lines[:_MAX_QUOTED_LINES], *more]]


def build_score_tables(title: str, scores: Sequence[AgentScores], *, by_task: bool = False) -> Iterator[Table]:
    if by_task:
        rows = []
        for task_id in dict.fromkeys(task_id for score in scores for task_id in score.by_task):
            cells = (score.by_task.get(task_id) for score in scores)
            rows.append([task_id, *(_format_number(totals.mean_reward) if totals else "-" for totals in cells)])
        yield Table("Mean reward by task", "", ["", *(score.agent for score in scores)], rows)
    has_pairs = any(score.pairs_solved is not None for score in scores)
    header = ["", "episodes", "mean reward", "solve rate", *["pairs solved"] * has_pairs, "invalid actions"]
    note = "After ± is the standard error." if any(score.standard_error is not None for score in scores) else ""
    if len({frozenset(chain(*score.groups)) for score in scores}) > 1:
        note += " The agents played different tasks, since some play only one kind."
    if ungraded := max(score.total.scored - score.total.graded for score in scores):
        note += f" The mean reward includes {count(ungraded, 'episode')} with no labels, scored for coverage alone."
    yield Table(title, note.strip(), header, [_format_row(score, has_pairs) for score in scores])
    if named := scores[0].named:
        rows = [[score.agent, *map(_format_number, score.to_dict()["named_tasks"].values())] for score in scores]
        yield Table("Named tasks", "", ["", *named], rows)
    if failures := [
        [score.agent, cause, f"{times:,}"] for score in scores for cause, times in score.failures.most_common(5)
    ]:
        yield Table("Failed episodes", "They are in none of the means.", ["", "cause", "episodes"], failures, 2)
    for spender in (score for score in scores if score.usage.calls):
        yield Table(spender.agent, format_usage(spender.usage))


def _format_row(scores: AgentScores, has_pairs: bool) -> list[str]:
    total, error = scores.total, scores.standard_error
    reward = _format_number(total.mean_reward) + ("" if error is None else f" ± {error:.3f}")
    rates = [total.solve_rate, *[scores.pairs_solved] * has_pairs]
    shares = ("unknown" if rate is None else f"{rate:.1%}" for rate in rates)
    return [scores.agent, f"{total.scored:,}", reward, *shares, f"{total.invalid_actions:,} of {total.steps:,}"]


def _format_number(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.3f}"


def draw_curve(checkpoint: Checkpoint, path: Path) -> None:
    """Plots the learning curve, in the format of the file's suffix. This needs the `bench` extra."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    curve = checkpoint.curve
    episodes = [point.episodes for point in curve]
    figure = Figure(figsize=(6.4, 5.2), layout="constrained")
    reward, rates = figure.subplots(2, sharex=True)
    reward.set_title(f"Q-learning in the {checkpoint.environment} environment, seed {checkpoint.seed}", loc="left")
    reward.plot(episodes, [point.reward for point in curve], ".-")
    reward.set(ylabel="mean reward")
    if checkpoint.judge:
        reward.set_xlabel(f"judged by {checkpoint.judge}", parse_math=False)
    rates.plot(episodes, [point.solve_rate for point in curve], ".-", label="episodes solved")
    rates.plot(episodes, [point.exploration for point in curve], "--", color="0.55", label="macros chosen at random")
    rates.set(xlabel="episodes", xlim=(0, None), ylim=(0, 1))
    rates.yaxis.set_major_formatter(PercentFormatter(1))
    rates.legend(frameon=False, ncols=2, loc="upper left")
    for axes in (reward, rates):
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
    figure.savefig(picture := BytesIO(), format=path.suffix[1:].lower(), dpi=130)
    write_output(path, picture.getvalue())
