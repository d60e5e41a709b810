"""`reviewlab mine`."""

import click

from reviewlab.cli.mine import github, history, repos


@click.group("mine", short_help="Make cases from a history or from GitHub's reviews.")
def command() -> None:
    """Make labelled cases from what really happened to a project."""


command.add_command(history.command)
command.add_command(repos.command)
command.add_command(github.command)
