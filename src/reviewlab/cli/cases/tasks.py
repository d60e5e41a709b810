"""`reviewlab cases tasks`."""

from pathlib import Path
from typing import Any

import click

from reviewlab.cli.cases.flags import output_option, repo_argument, resumable
from reviewlab.cli.options import POSITIVE, Names, config_option
from reviewlab.cli.output import log
from reviewlab.cli.prove_flags import run_request, test_flags
from reviewlab.core.text import count

_KINDS = ("mutation", "mutations", "emptied-function", "reverted-fix")


@click.command("tasks", short_help="Make debugging tasks by breaking a repository.")
@repo_argument
@output_option
@test_flags
@click.option(
    "--max-cases", "max_tasks", type=POSITIVE, default=100, metavar="N", help="Stop at N tasks.  [default: 100]"
)
@click.option("--kinds", type=Names(_KINDS), metavar="KINDS", help=f"Some of {', '.join(_KINDS)}.  [default: all]")
@click.option(
    "--path", "paths", multiple=True, metavar="PATTERN", help="Break only these files, as in .gitignore. Repeatable."
)
@click.option("--revision", default="HEAD", metavar="REV", help="The commit to break.  [default: HEAD]")
@click.option("--seed", type=int, default=0, metavar="N", help="Chooses the bugs.  [default: 0]")
@click.option("--workers", type=POSITIVE, metavar="N", help="Test runs at once.  [default: one for each core]")
@click.option("--ray", metavar="ADDRESS", help="Run the tests on this Ray cluster.")
@config_option
def command(repo: Path, output: Path, kinds: tuple[str, ...] | None, **given: Any) -> None:
    """Put bugs into REPO at one commit, and keep as debugging tasks those that its own tests catch.

    If it is stopped, the same command resumes.
    """
    from reviewlab.evals.tasks.making.maker import TaskOptions, make_tasks

    run_request(given["test_command"], given["no_sandbox"])
    with resumable():
        summary = make_tasks(TaskOptions(repo, output, kinds=kinds or _KINDS, **given))
    log(f"Wrote {count(summary.kinds.total(), 'task')} to {output}.")
    log("Bugs: " + ", ".join(f"{number:,} {kind}" for kind, number in summary.kinds.most_common()) + ".")
    log(f"Splits: {summary.splits['train']:,} train, {summary.splits['test']:,} test.")
    for reason, number in summary.dropped.most_common():
        log(f"Dropped {count(number, 'candidate')}: {reason}.")
    if summary.kinds.total() < given["max_tasks"]:
        log(f"That is fewer than the {given['max_tasks']:,} asked for. Another --seed or --revision may give others.")
