"""A repository task as text: prompts for a model, and summaries for the terminal."""

import re
from typing import Any

from pydantic import Field, create_model

from reviewlab.engine.reviewers.model.prompts import quote_text
from reviewlab.envs.agents.agent import AgentPrompts
from reviewlab.envs.debug import DebugAction, DebugObservation

# Each call pays for the whole prompt again, and old file views mislead once the files have changed.
_MAX_TOKENS = 32_000
_MAX_DIFF = 6000

_RULES = """You fix a bug in a repository, an action at a time. Paths are from its root.

- view lists the folder at `path`, or shows a file with numbered lines, from `line` to `end_line`.
- search lists the lines that hold `text`, in any case, under `path` if you give one. It takes no pattern.
- edit replaces `old_text`, which must occur exactly once in the file at `path`, with `new_text`. Copy it exactly, \
without the line numbers. With `code` it writes a whole file, and with `delete` it removes one.
- run runs a shell `command` at the root. Only files last from one command to the next. There is no git history.
- analyze runs the tests that are known to fail, and shows their tracebacks.
- test runs the `tests` or test files that you name, or else every visible test.
- fix checks your changes against the hidden tests too. Failing costs 0.2, and there are five attempts.
- submit ends the episode. It earns 1.0 if the failing tests now pass, hidden ones too, and you broke no other.

Reproduce the failure, find its cause, make the smallest change that is right in general, test it, and submit. \
Changes to tests and their configuration are undone before grading, and special-casing a test fails a hidden one.
The output of older steps is dropped, so write what you have learned, and what you will do next, in `thought`."""

# Models write diffs badly, so they are offered no `patch`.
_FIELDS: dict[str, Any] = {
    name: (field.annotation, field) for name, field in DebugAction.model_fields.items() if name != "patch"
}
_Action = create_model("_Action", thought=(str, Field(description="Your reasoning, in a few sentences.")), **_FIELDS)


def describe(observation: DebugObservation) -> str:
    return " ".join([observation.feedback, *observation.errors[:1]])


def _format_task(start: DebugObservation) -> str:
    parts = {
        "The problem": start.description,
        "Tests that are known to fail": "\n".join(start.failing_tests),
        "The test command": start.test_command,
        "Files": start.output,
    }
    return "\n".join(f"# {title}\n{quote_text(text.rstrip())}" for title, text in parts.items() if text)


def _format_result(observation: DebugObservation) -> str:
    parts = (observation.feedback, observation.error, *observation.errors, observation.output)
    # A numbered line is marked as the task's material already.
    return "Result:\n" + re.sub(r"(?m)^\|(?=\d+\|)", "", quote_text("\n".join(filter(None, parts))))


def _summarize_result(observation: DebugObservation) -> str:
    return "Result, shortened:\n" + quote_text(describe(observation))


def _format_status(observation: DebugObservation) -> str:
    diff = observation.diff if len(observation.diff) <= _MAX_DIFF else "\n".join(observation.changed_files)
    changes = f"# Your changes so far\n{quote_text(diff)}" if diff else "You have changed nothing so far."
    return f"{changes}\n\nAttempts left for fix: {observation.attempts_left}."


PROMPTS = AgentPrompts(_RULES, _Action, _format_task, _format_result, _summarize_result, _format_status, _MAX_TOKENS)
