"""`reviewlab env`."""

import click


@click.group("env", short_help="Play, train and measure agents in the environments.")
def command() -> None:
    """Play, train and measure agents in the review and debugging environments."""
