"""What `mine github` and `mine repos` share: how builds are run, the client, and the closing count."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from reviewlab.cli.options import config_option
from reviewlab.cli.output import tell
from reviewlab.core.errors import ReviewlabError

if TYPE_CHECKING:
    from reviewlab.github.client import GitHub
    from reviewlab.mining.github.yard import Yard

_Command = TypeVar("_Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

_TOKEN_VARIABLES = ("GITHUB_AUTH_TOKEN_CRAB", "GITHUB_TOKEN")
_HOUR = 3600


def build_flags(command: _Command) -> _Command:
    option = click.option
    flags = (
        option("--max-workers", type=click.IntRange(1), metavar="N", help="Builds at once.  [default: 1]"),
        option("--ray", metavar="ADDRESS", help="Build on this Ray cluster."),
        option(
            "--timeout", type=click.IntRange(1), metavar="SECONDS", help="For each step of a build.  [default: 3600]"
        ),
        option("--docker", is_flag=True, help="Build in the images reviewlab-maven and reviewlab-gradle."),
        option("--no-wrapper", is_flag=True, help="Use the installed Maven or Gradle, never the project's wrapper."),
        option("--no-sandbox", is_flag=True, help="Build with no isolation. Only for code you trust."),
        config_option,
    )
    for flag in reversed(flags):
        command = flag(command)
    return command


def yard_for(given: dict[str, Any]) -> "Yard":
    """Fails now if there is no sandbox, unless the builds are to run on other machines."""
    from reviewlab.mining.github.yard import Yard
    from reviewlab.settings.files import layer, read_named_file, read_user_file
    from reviewlab.settings.schema import Settings

    if given["docker"] and given["no_sandbox"]:
        raise ReviewlabError("--docker and --no-sandbox exclude each other", "Give one of them.")
    options = layer(read_user_file(), given["config"] and read_named_file(given["config"])).sandbox
    if given["timeout"] or options.timeout_seconds == Settings().sandbox.timeout_seconds:
        options = replace(options, timeout_seconds=given["timeout"] or _HOUR)
    yard = Yard(options, given["no_sandbox"], given["docker"], wrappers=not given["no_wrapper"])
    if given["ray"] is None:
        yard.check_sandbox()
    return yard


def workers_for(given: dict[str, Any]) -> dict[str, Any]:
    return {"workers": given["max_workers"] or (1 if given["ray"] is None else None), "ray": given["ray"]}


def open_github(*, trusts_cache: bool = False) -> "GitHub":
    from reviewlab.github.access import Access
    from reviewlab.github.cache import AnswerCache
    from reviewlab.github.client import GitHub

    if not (access := Access.from_environment(_TOKEN_VARIABLES)).token:
        tell("With no GITHUB_TOKEN, GitHub allows only 60 requests an hour.")
    return GitHub(access, cache=AnswerCache(trusted=trusts_cache), patience=2 * _HOUR, tell=tell)


def by_reason(reasons: Counter[str]) -> str:
    from reviewlab.core.text import one_line

    ordered = sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))
    return "".join(f"{number:>7,}  {one_line(reason)}\n" for reason, number in ordered)
