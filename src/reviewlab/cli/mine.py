"""`reviewlab mine`."""

import click

from reviewlab.cli import mine_github, mine_history, mine_repos


@click.group("mine", short_help="Make cases from a history or from GitHub's reviews.")
def command() -> None:
    """Make labelled cases from what really happened to a project."""


command.add_command(mine_history.command)
command.add_command(mine_repos.command)
command.add_command(mine_github.command)
