"""The debugging environment as text: prompts for a model, and summaries for the terminal."""

from pydantic import BaseModel, Field

from reviewlab.core.hunks import make_hunks
from reviewlab.core.text import split_lines
from reviewlab.engine.reviewers.model.prompts import quote_name, quote_text
from reviewlab.envs.agents.agent import AgentPrompts
from reviewlab.envs.agents.debug import repository_prompts
from reviewlab.envs.debug import DebugObservation
from reviewlab.envs.debug.models import FunctionActionType

_RULES = """You fix one Python program, an action at a time. Hidden tests check it against its description.

- analyze runs the visible tests and explains each failure. The first time earns 0.1.
- test runs the visible tests on `code`, and costs nothing.
- fix runs every test on `code`. Passing earns 1.0, failing costs 0.2 to 0.5, and there are five attempts.
- submit ends the episode, and costs 1.0 unless the code is fixed.

`code` is always the whole program, without the leading `|` that it is shown with."""


class _Action(BaseModel):
    action_type: FunctionActionType
    code: str | None = Field(description="The whole program. `fix` needs it, and the other actions may have it.")


def describe(observation: DebugObservation) -> str:
    if observation.error:
        return f"{observation.feedback} {observation.error}"
    if observation.kind == "repository":
        return repository_prompts.describe(observation)
    hunks = make_hunks(split_lines(observation.buggy_code), split_lines(observation.current_code))
    added = [row for hunk in hunks for row in hunk.rows() if row.mark == "+"]
    first_edit = [f"With line {row.new} as `{row.text.strip()}`:" for row in added[:1]]
    return " ".join([*first_edit, observation.feedback.partition("\n")[0], *observation.errors[:1]])


def _format_task(start: DebugObservation) -> str:
    parts = {"Description": start.description, "Program": start.buggy_code, "Visible tests": start.expected_output}
    sections = (f"# {title}\n{quote_text(text.rstrip())}" for title, text in parts.items())
    return "\n".join([*sections, f"The tests call {quote_name(start.entry_point)}."])


def _format_result(observation: DebugObservation) -> str:
    errors = [
        error for error in (observation.error, *observation.errors) if error and error not in observation.feedback
    ]
    return "Result:\n" + quote_text("\n".join([observation.feedback, *errors]))


def choose_prompts(start: DebugObservation) -> AgentPrompts:
    if start.kind == "repository":
        return repository_prompts.PROMPTS
    return AgentPrompts(_RULES, _Action, _format_task, _format_result)
