"""`reviewlab install`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewlab.cli.options import FOLDER, Command, format_option, with_flags
from reviewlab.cli.output import log, show
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import one_line
from reviewlab.runtime.extras import has_extra, install_command

if TYPE_CHECKING:
    from reviewlab.integrations.install.plan import InstallPlan

SCHEMA = 1


def shared_flags(command: Command) -> Command:
    """Those that `uninstall` has too."""
    option = click.option
    flags = (
        click.argument("assistant", type=click.Choice(["claude", "codex", "gemini"])),
        option("--dry-run", is_flag=True, help="Show the diff, and write nothing."),
        format_option(),
    )
    return with_flags(command, *flags)


@click.command("install", short_help="Plug reviewlab into a coding assistant, in this project.")
@shared_flags
@click.option("--to", "root", type=FOLDER, metavar="DIR", help="Write the files to DIR, in place of the project.")
@click.option("--command", "program", help="How to run reviewlab, in files that a team shares.  [default: this copy]")
def command(assistant: str, dry_run: bool, root: Path | None, form: str, program: str | None) -> None:
    """Give the assistant reviewlab's MCP server, a reviewing agent, and a hook that reviews each edit.

    Existing settings are kept. `reviewlab uninstall` takes out what this added.
    """
    from reviewlab.integrations.install.layouts import LAYOUTS
    from reviewlab.integrations.install.plan import InstallPlan, checkout_here, project_here, this_program

    plan = InstallPlan(root or project_here(), assistant)
    plan.install(this_program() if program is None else _words(program))
    if follow(plan, dry_run, form):
        layout, where = LAYOUTS[assistant], "here" if plan.root == Path.cwd() else f"in {one_line(str(plan.root))}"
        log(f"Start {layout.name} {where}, and {layout.consent}.")
    if not root and not checkout_here():
        log("This folder is not in a git repository, so the hook will have no change to review until it is.")
    if program is None and not has_extra("mcp"):
        log(f"The server will not start without the mcp extra. Install it with: {install_command('mcp')}")


def follow(plan: "InstallPlan", dry_run: bool, form: str) -> bool:
    """Whether anything was written."""
    if not dry_run:
        plan.carry_out()
    changes = plan.changes()
    if form == "json":
        files = [{"path": draft.path, "action": draft.action} for draft in changes]
        left = [{"path": each.path, "kind": each.kind} for each in plan.left]
        answer = {"schema": SCHEMA, "root": str(plan.root), "dry_run": dry_run, "files": files, "left": left}
        show(json.dumps(answer, indent=2) + "\n")
    else:
        for draft in changes:
            show(draft.diff() if dry_run else f"{draft.action.capitalize()} {_from_here(plan, draft.path)}\n")
    for each in plan.left:
        what = one_line(f"setting {each.key}" if each.kind == "setting" else each.kind)
        log(f"Left as it is: the {what} at {_from_here(plan, each.path)}, since it is not as reviewlab writes it.")
    if not changes:
        log("There is nothing to change.")
    return bool(changes) and not dry_run


def _from_here(plan: "InstallPlan", path: str) -> str:
    file = plan.root / path
    return one_line(str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file))


def _words(program: str) -> list[str]:
    try:
        if words := shlex.split(program):
            return words
    except ValueError:
        pass
    raise ReviewlabError("--command is empty, or has an unclosed quote", "Write it as --command 'uv run reviewlab'.")
