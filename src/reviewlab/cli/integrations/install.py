"""`reviewlab install`."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewlab.cli.options import FOLDER, Command, format_option, with_flags
from reviewlab.cli.output import log, show, show_json
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import SEVERITIES
from reviewlab.core.text import one_line
from reviewlab.runtime.extras import has_extra, install_command

if TYPE_CHECKING:
    from reviewlab.integrations.install.plan import InstallPlan

_ASSISTANTS = ("claude", "codex", "gemini")
_FORGES = ("github", "gitlab")
_TARGETS_OF_FLAGS = {
    "program": _ASSISTANTS,
    "source": (*_FORGES, "pre-commit"),
    "panel": _FORGES,
    "fail_on": _FORGES,
    "test_command": _FORGES,
    "setup_command": _FORGES,
    "pipeline": ("gitlab",),
}


def shared_flags(command: Command) -> Command:
    """Adds the flags that `install` and `uninstall` share."""
    target = click.argument("target", type=click.Choice([*_ASSISTANTS, *_FORGES, "pre-commit"]))
    dry_run = click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
    return with_flags(command, target, dry_run, format_option())


@click.command("install", short_help="Plug reviewlab into CI, pre-commit or a coding assistant.")
@shared_flags
@click.option("--to", "root", type=FOLDER, metavar="DIR", help="Write the files to DIR, in place of the project.")
@click.option("--command", "program", help="How to run reviewlab, in files that a team shares.  [default: this copy]")
@click.option("--source", metavar="URL[@REV]", help="Where CI or pre-commit gets reviewlab.  [default: as this copy]")
@click.option("--with", "panel", metavar="NAMES", help="The whole panel in CI, such as builtin,anthropic:MODEL.")
@click.option("--fail-on", type=click.Choice([*SEVERITIES, "policy", "never"]), help="What fails.  [default: policy]")
@click.option("--test-command", metavar="COMMAND", help="Have CI run these tests in the sandbox.")
@click.option("--setup-command", metavar="COMMAND", help="What installs the tests' dependencies in CI.")
@click.option("--pipeline", type=click.Choice(["merge-request", "branch"]),
              help="GitLab's kind of pipeline.  [default: the kind that the project has]")  # fmt: skip
def command(target: str, dry_run: bool, root: Path | None, form: str, **given: str | None) -> None:
    """Have this project reviewed on GitHub, on GitLab, before each commit, or by a coding assistant.

    An assistant gets reviewlab's MCP server, a reviewing agent, and a hook that reviews each edit.
    Existing settings are kept. `reviewlab uninstall` takes out what this added.
    """
    from reviewlab.integrations.install.plan import InstallPlan, find_checkout, find_project

    for flag in command.params:
        if given.get(flag.name or "") is not None and target not in (targets := _TARGETS_OF_FLAGS[flag.name or ""]):
            raise ReviewlabError(f"{flag.opts[0]} is not for {target}", f"It is for: {', '.join(targets)}.")
    plan = InstallPlan(root or find_project(), target)
    if target not in _ASSISTANTS:
        return _install_in_ci(plan, target, dry_run, form, {name: value for name, value in given.items() if value})
    _install_in_assistant(plan, target, dry_run, form, given["program"])
    if not root and not find_checkout():
        log("This folder is not in a git repository, so the hook will have no change to review until it is.")
    if given["program"] is None and not has_extra("mcp"):
        log(f"The server will not start without the mcp extra. Install it with: {install_command('mcp')}")
    return None


def _install_in_assistant(plan: "InstallPlan", target: str, dry_run: bool, form: str, program: str | None) -> None:
    from reviewlab.integrations.install.layouts import LAYOUTS
    from reviewlab.integrations.install.plan import this_program

    layout, where = LAYOUTS[target], "here" if plan.root == Path.cwd() else f"in {one_line(str(plan.root))}"
    plan.install(layout.additions(this_program() if program is None else _split_command(program)))
    if run_plan(plan, dry_run, form):
        log(f"Start {layout.name} {where}, and {layout.next_step}.")


def _install_in_ci(plan: "InstallPlan", target: str, dry_run: bool, form: str, given: dict[str, str]) -> None:
    from reviewlab.integrations.install.ci_layouts import CI_LAYOUTS
    from reviewlab.integrations.install.gitlab_ci import explain_pipeline
    from reviewlab.integrations.install.setup import Setup
    from reviewlab.integrations.install.source import find_source

    if "setup_command" in given and "test_command" not in given:
        raise ReviewlabError("--setup-command prepares for tests", "Give --test-command too.")
    layout, source, fail_on = CI_LAYOUTS[target], find_source(given.pop("source", None)), given.pop("fail_on", "policy")
    setup = Setup(plan.root, source, "" if fail_on == "never" else fail_on, **given)
    plan.install(layout.additions(setup))
    if run_plan(plan, dry_run, form) and not plan.kept:
        log(f"Commit these files, and {layout.next_step}.")
    for vendor in setup.vendors:
        store = "the repository's secrets" if target == "github" else "the CI/CD variables, masked but not protected"
        log(f"Add {vendor.key_variable} to {store}.")
    if "test_command" in given and "setup_command" not in given:
        log("The tests run with no network. If they have dependencies, give --setup-command to install those first.")
    for warning in filter(None, [source.warning, explain_pipeline(setup) if target == "gitlab" else ""]):
        log(warning)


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
