"""`reviewlab hook`."""

import sys

import click

from reviewlab.cli.output import print_error, show


@click.command("hook", short_help="Review the file that an assistant has just edited.")
def command() -> None:
    """Read an assistant's event from standard input, and hand back the new findings in the file that it edited.

    `reviewlab install` sets this up. It always exits with 0, since an assistant takes other codes as an order to stop.
    """
    try:
        from reviewlab.integrations.hook import handle_event

        show(handle_event(sys.stdin.buffer.read()))
    except Exception as error:
        if "--debug" in sys.argv:
            raise
        print_error(f"reviewlab did not review the edit: {error}", label="warning")
