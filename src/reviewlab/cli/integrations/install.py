"""`reviewlab install`."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewlab.cli.options import FOLDER, Command, format_option, with_flags
from reviewlab.cli.output import log, show, show_json
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import one_line
from reviewlab.runtime.extras import has_extra, install_command

if TYPE_CHECKING:
    from reviewlab.integrations.install.plan import InstallPlan


def shared_flags(command: Command) -> Command:
    """Adds the flags that `install` and `uninstall` share."""
    assistant = click.argument("assistant", type=click.Choice(["claude", "codex", "gemini"]))
    dry_run = click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
    return with_flags(command, assistant, dry_run, format_option())


@click.command("install", short_help="Plug reviewlab into a coding assistant, in this project.")
@shared_flags
@click.option("--to", "root", type=FOLDER, metavar="DIR", help="Write the files to DIR, in place of the project.")
@click.option("--command", "program", help="How to run reviewlab, in files that a team shares.  [default: this copy]")
def command(assistant: str, dry_run: bool, root: Path | None, form: str, program: str | None) -> None:
    """Give the assistant reviewlab's MCP server, a reviewing agent, and a hook that reviews each edit.

    Existing settings are kept. `reviewlab uninstall` takes out what this added.
    """
    from reviewlab.integrations.install.layouts import LAYOUTS
    from reviewlab.integrations.install.plan import InstallPlan, find_checkout, find_project, this_program

    plan = InstallPlan(root or find_project(), assistant)
    plan.install(this_program() if program is None else _split_command(program))
    if run_plan(plan, dry_run, form):
        layout, where = LAYOUTS[assistant], "here" if plan.root == Path.cwd() else f"in {one_line(str(plan.root))}"
        log(f"Start {layout.name} {where}, and {layout.next_step}.")
    if not root and not find_checkout():
        log("This folder is not in a git repository, so the hook will have no change to review until it is.")
    if program is None and not has_extra("mcp"):
        log(f"The server will not start without the mcp extra. Install it with: {install_command('mcp')}")


def run_plan(plan: "InstallPlan", dry_run: bool, form: str) -> bool:
    """Applies or previews the plan and reports it. Returns whether anything was written."""
    if not dry_run:
        plan.apply()
    changes = plan.changes()
    if form == "json":
        files = [{"path": file.path, "action": file.action} for file in changes]
        kept = [{"path": addition.path, "kind": addition.kind} for addition in plan.kept]
        answer = {"schema": 1, "root": str(plan.root), "dry_run": dry_run, "files": files, "left": kept}
        show_json(answer)
    else:
        for file in changes:
            show(file.diff() if dry_run else f"{file.action.capitalize()} {_display_path(plan, file.path)}\n")
    for addition in plan.kept:
        what = one_line(f"setting {addition.key}" if addition.kind == "setting" else addition.kind)
        where = _display_path(plan, addition.path)
        log(f"Left as it is: the {what} at {where}, since it is not as reviewlab writes it.")
    if not changes:
        log("There is nothing to change.")
    return bool(changes) and not dry_run


def _display_path(plan: "InstallPlan", path: str) -> str:
    file = plan.root / path
    return one_line(str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file))


def _split_command(program: str) -> list[str]:
    with suppress(ValueError):
        if words := shlex.split(program):
            return words
    raise ReviewlabError("--command is empty, or has an unclosed quote", "Write it as --command 'uv run reviewlab'.")
