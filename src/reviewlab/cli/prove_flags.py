"""The flags that let reviewlab run the project's tests."""

from dataclasses import replace
from typing import Any

import click

from reviewlab.cli.options import Command
from reviewlab.cli.output import log
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.prove.request import MUTANT_SECONDS, RunRequest

_SECONDS_A_DAY = 86_400


def test_flags(command: Command) -> Command:
    test_command = click.option("--test-command", metavar="COMMAND", help="How to run the tests, such as 'pytest -q'.")
    no_sandbox = click.option("--no-sandbox", is_flag=True, help="Run them with no isolation. Only for code you trust.")
    return test_command(no_sandbox(command))


def mutant_flags(command: Command) -> Command:
    mutants = click.option("--mutants", type=click.IntRange(min=0), default=0, metavar="N",
                           help="Run the tests on up to N mutants of the changed lines.")  # fmt: skip
    seconds = click.option("--mutant-seconds", type=click.IntRange(1, _SECONDS_A_DAY), metavar="N",
                           help=f"The time for all the mutants.  [default: {MUTANT_SECONDS}]")  # fmt: skip
    return mutants(seconds(command))


def add_mutants(request: RunRequest, given: dict[str, Any]) -> RunRequest:
    """Moves what `mutant_flags` added from a command's arguments to the request."""
    mutants, seconds = given.pop("mutants"), given.pop("mutant_seconds")
    if seconds and not mutants:
        raise ReviewlabError("--mutant-seconds does nothing by itself", "Add --mutants N.")
    return replace(request, mutants=mutants, mutant_seconds=seconds or MUTANT_SECONDS)


def run_request(test_command: str | None, no_sandbox: bool) -> RunRequest:
    if test_command is not None and not test_command.strip():
        raise ReviewlabError("--test-command is empty", "Check the variable that it comes from.")
    return RunRequest(test_command, no_sandbox, log)


def take_prove_request(given: dict[str, Any]) -> RunRequest | None:
    """Removes `--prove` and the flags above from a command's arguments. None means that no code may be run."""
    request = add_mutants(run_request(given.pop("test_command"), given.pop("no_sandbox")), given)
    if given.pop("prove") or request.mutants:
        return request
    if request.test_command or request.no_sandbox:
        flag = "--test-command" if request.test_command else "--no-sandbox"
        raise ReviewlabError(f"{flag} does nothing by itself", "Add --prove to run the tests.")
    return None
