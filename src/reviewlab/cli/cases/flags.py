"""What the commands that make cases from a repository share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.options import EXISTING_FOLDER, POSITIVE, Command, config_option, with_flags
from reviewlab.cli.output import log
from reviewlab.cli.prove_flags import run_request, test_flags
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.request import RunRequest

if TYPE_CHECKING:
    from reviewlab.evals.tasks.runner import TaskRunner

repo_argument = click.argument("repo", type=EXISTING_FOLDER, default=".")
revision_option = click.option(
    "--revision", default="HEAD", metavar="REV", help="The newest commit to use.  [default: HEAD]"
)
output_option = click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE", help="Gzipped if it ends in .gz."
)
task_clones_option = click.option(
    "--repo", "--clones", "clones", type=EXISTING_FOLDER, multiple=True, metavar="CLONE",
    help="Find repository tasks' commits in this clone or folder of clones. Repeatable.",
)  # fmt: skip
workers_option = click.option("--workers", type=POSITIVE, metavar="N", help="Tasks at once.  [default: all cores]")


def task_flags(command: Command) -> Command:
    return with_flags(command, task_clones_option, test_flags, config_option)


def make_task_runner(given: dict[str, Any], *private: Path) -> "TaskRunner":
    """The runner that `task_flags` ask for. No test can read the `private` files."""
    from reviewlab.evals.tasks.runner import TaskRunner

    request = run_request(given["test_command"], given["no_sandbox"])
    clones, config = (
        tuple(clone.absolute() for clone in given["clones"]),
        given["config"] and given["config"].absolute(),
    )
    return TaskRunner(clones, request.test_command, config, given["no_sandbox"], tuple(map(Path.absolute, private)))


def refuse_flags(given: dict[str, Any], names: Iterable[str], data: str) -> None:
    """For a command that takes several kinds of data, raises if a flag of another kind was given."""
    if name := next((name for name in names if given[name]), None):
        raise ReviewlabError(f"--{name.replace('_', '-')} does nothing for {data}", "Leave it out.")


def parse_test_flags(test_command: str | None, no_sandbox: bool) -> RunRequest | None:
    if no_sandbox and test_command is None:
        raise ReviewlabError("--no-sandbox does nothing by itself", "Add --test-command to run the tests.")
    return None if test_command is None else run_request(test_command, no_sandbox)


@contextmanager
def resumable() -> Iterator[None]:
    """Says how to resume, if the block is interrupted."""
    try:
        yield
    except KeyboardInterrupt:
        log("The work so far is kept. Run the same command to resume.")
        raise
