"""What the commands that make cases from a repository share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from reviewlab.cli.options import EXISTING_FOLDER
from reviewlab.cli.output import log
from reviewlab.cli.prove_flags import run_request
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.request import RunRequest

repo_argument = click.argument("repo", type=EXISTING_FOLDER, default=".")
revision_option = click.option(
    "--revision", default="HEAD", metavar="REV", help="The newest commit to use.  [default: HEAD]"
)
output_option = click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE", help="Gzipped if it ends in .gz."
)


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
