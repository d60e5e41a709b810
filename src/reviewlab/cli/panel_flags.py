"""The flags that govern a review by models."""

from dataclasses import fields
from typing import Any

import click

from reviewlab.cli.options import FOLDER, Command, Names, with_flags
from reviewlab.cli.output import log
from reviewlab.engine.reviewers.model.options import EFFORTS, FOCUSES, PanelOptions

write_prompts_flag = click.option(
    "--write-prompts", "prompts", type=FOLDER, metavar="DIR", help="Write the prompts for replies:DIR; send nothing."
)


def panel_flags(command: Command) -> Command:
    usual, option = PanelOptions(), click.option
    return with_flags(
        command,
        option("--focus", type=Names(FOCUSES), default=(), help=f"What models focus on: {', '.join(FOCUSES)}."),
        option("--effort", type=click.Choice(list(EFFORTS)), help=f"How thorough.  [default: {usual.effort}]"),
        option("--debate/--no-debate", default=None, help="Have another model challenge uncertain findings."),
        option("--rounds", type=int, metavar="N", help="Rounds of debate.  [default: 0, 1 or 2, by effort]"),
        option("--max-cost", type=float, metavar="USD", help="Cost limit. Files left unread escalate."),
        option("--max-tokens", type=int, metavar="N", help="Limit on input plus output tokens."),
        option("--timeout", type=float, metavar="SECONDS", help=f"Time per model.  [default: {usual.timeout}]"),
        option("--concurrency", type=int, metavar="N", help=f"Parallel calls/model.  [default: {usual.concurrency}]"),
        option("--offline", is_flag=True, help="Replay cached replies, and call no model."),
        option("--no-cache", "cache", flag_value=False, default=True, help="Neither use nor keep cached replies."),
    )  # fmt: skip


def take_panel_options(given: dict[str, Any]) -> PanelOptions:
    """Removes what `panel_flags` added from a command's arguments."""
    own = {field.name: given.pop(field.name, None) for field in fields(PanelOptions)}
    return PanelOptions(**{name: value for name, value in own.items() if value is not None}, progress=log)
