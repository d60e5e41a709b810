"""How `mine repos`, `mine github` and `bench score` build a project."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.options import POSITIVE, Command, config_option, with_flags
from reviewlab.core.errors import ReviewlabError

if TYPE_CHECKING:
    from reviewlab.evals.crab.mining.snapshots import SnapshotBuilder


_HOUR = 3600


def build_flags(command: Command) -> Command:
    option = click.option
    return with_flags(
        command,
        option("--build-timeout", type=POSITIVE, metavar="SECONDS", help=f"For each build step.  [default: {_HOUR}]"),
        option("--docker", is_flag=True, help="Build in the images reviewlab-maven and reviewlab-gradle."),
        option("--no-wrapper", is_flag=True, help="Use the installed Maven or Gradle, never the project's wrapper."),
        option("--no-sandbox", is_flag=True, help="Build with no isolation. Only for code you trust."),
        config_option,
    )


def make_builder(given: dict[str, Any]) -> "SnapshotBuilder":
    """The builder that the flags ask for. It fails at once if there is no sandbox, unless builds run on Ray."""
    from reviewlab.evals.crab.mining.snapshots import SnapshotBuilder
    from reviewlab.settings.files import merge_settings, read_named_file, read_user_file
    from reviewlab.settings.schema import Settings

    if given["docker"] and given["no_sandbox"]:
        raise ReviewlabError("--docker and --no-sandbox exclude each other", "Give one of them.")
    options = merge_settings(read_user_file(), given["config"] and read_named_file(given["config"])).sandbox
    if given["build_timeout"] or options.timeout_seconds == Settings().sandbox.timeout_seconds:
        options = replace(options, timeout_seconds=given["build_timeout"] or _HOUR)
    builder = SnapshotBuilder(options, given["no_sandbox"], given["docker"], wrappers=not given["no_wrapper"])
    if given.get("ray") is None:
        builder.check_sandbox()
    return builder
