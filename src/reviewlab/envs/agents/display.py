"""Episodes and scores for a terminal."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count, one_line
from reviewlab.core.usage import Usage
from reviewlab.envs.agents.rollouts import Rollout
from reviewlab.envs.agents.scores import AgentScores
from reviewlab.evals.bench.tables import Table

_INDENT = " " * 27


def narrate(episode: Rollout, describe: Callable[[Any], str], width: int) -> str:
    """Each step with its reward, and how the episode ended."""
    assert episode.transcript
    job, turns = episode.job, episode.transcript.turns

    def wrapped(head: str, text: str, indent: str) -> str:
        text = one_line(mask_secrets(" ".join(text.split())))
        return textwrap.fill(text, max(width, 60), initial_indent=head, subsequent_indent=indent, max_lines=4) or head

    lines = [wrapped("", f"{job.agent} on {job.task_id}: {describe(episode.transcript.start)}", "  ")]
    for number, (action, step) in enumerate(turns, 1):
        name = "(invalid)" if step.info["invalid"] else action["action_type"]
        lines.append(wrapped(f"{number:>3}  {step.reward:+.3f}  {name:<14}", describe(step.observation), _INDENT))
    if episode.score is None:
        return "\n".join([*lines, wrapped("  ", f"Unscored: {episode.failure}", "  ")]) + "\n"
    verdict = {True: ", solved", False: ", not solved", None: ""}[episode.solved]
    breakdown = turns[-1].step.info["breakdown"]
    missed = (f"Missed at {x['place']}: {x['text']}" for x in breakdown.get("labels", ()) if not x["found"])
    ending = [f"Score {episode.score:.3f}{verdict}. {breakdown.get('summary', '')}", *missed]
    return "\n".join([*lines, *(wrapped("  ", text, "  ") for text in ending)]) + "\n"


def score_tables(title: str, scores: Sequence[AgentScores], *, by_task: bool = False) -> Iterator[Table]:
    if by_task:
        rows = [
            [
                task_id,
                *(_number(each.by_task[task_id].mean_reward) if task_id in each.by_task else "-" for each in scores),
            ]
            for task_id in scores[0].by_task
        ]
        yield Table("Mean reward by task", "", ["", *(each.agent for each in scores)], rows)
    has_pairs = any(each.pairs_solved is not None for each in scores)
    header = ["", "episodes", "mean reward", "solve rate", *["pairs solved"] * has_pairs, "invalid actions"]
    note = "After ± is the standard error." if any(each.standard_error is not None for each in scores) else ""
    if ungraded := max(each.total.scored - each.total.graded for each in scores):
        note += f" The mean reward includes {count(ungraded, 'episode')} with no labels, scored for coverage alone."
    yield Table(title, note.strip(), header, [_row(each, has_pairs) for each in scores])
    if named := scores[0].named:
        rows = [[x.agent, *map(_number, x.to_dict()["named_tasks"].values())] for x in scores]
        yield Table("Named tasks", "", ["", *named], rows)
    if failures := [[x.agent, cause, f"{times:,}"] for x in scores for cause, times in x.failures.most_common(5)]:
        yield Table("Failed episodes", "They are in none of the means.", ["", "cause", "episodes"], failures, 2)
    for each in (each for each in scores if each.usage.calls):
        yield Table(each.agent, _spending(each.usage))


def _spending(usage: Usage) -> str:
    read, written = usage.input_tokens, usage.output_tokens
    tokens = "an unknown number of tokens" if read is None or written is None else count(read + written, "token")
    cost = "an unknown cost" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    return f"{count(usage.calls, 'call')} and {tokens}, at {cost}."


def _row(scores: AgentScores, has_pairs: bool) -> list[str]:
    total, error = scores.total, scores.standard_error
    reward = _number(total.mean_reward) + ("" if error is None else f" ± {error:.3f}")
    shares = ("unknown" if x is None else f"{x:.1%}" for x in [total.solve_rate, *[scores.pairs_solved] * has_pairs])
    return [scores.agent, f"{total.scored:,}", reward, *shares, f"{total.invalid_actions:,} of {total.steps:,}"]


def _number(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.3f}"
