"""The flags that let reviewlab run the project's tests."""

from typing import Any

import click

from reviewlab.cli.options import Command
from reviewlab.cli.output import log
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.request import RunRequest


def test_flags(command: Command) -> Command:
    test_command = click.option("--test-command", metavar="COMMAND", help="How to run the tests, such as 'pytest -q'.")
    no_sandbox = click.option("--no-sandbox", is_flag=True, help="Run them with no isolation. Only for code you trust.")
    return test_command(no_sandbox(command))


def run_request(test_command: str | None, no_sandbox: bool) -> RunRequest:
    if test_command is not None and not test_command.strip():
        raise ReviewlabError("--test-command is empty", "Check the variable that it comes from.")
    return RunRequest(test_command, no_sandbox, log)


def take_prove_request(given: dict[str, Any]) -> RunRequest | None:
    """Removes `--prove` and what `test_flags` added from a command's arguments. None means that no code may be run."""
    request = run_request(given.pop("test_command"), given.pop("no_sandbox"))
    if given.pop("prove"):
        return request
    if request.test_command or request.no_sandbox:
        flag = "--test-command" if request.test_command else "--no-sandbox"
        raise ReviewlabError(f"{flag} does nothing by itself", "Add --prove to run the tests.")
    return None
