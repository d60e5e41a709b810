"""The command line. Each command is one module, imported only when it is called; all errors leave through `main`."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from reviewlab import __version__
from reviewlab.cli.output import prepare_streams, print_error, sanitize
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.runtime.progress import show_on_stderr

COMMANDS = {
    "review": "reviewing.review",
    "dismiss": "reviewing.dismiss",
    "fix": "reviewing.fix",
    "rules": "reviewing.rules",
    "evidence": "reviewing.evidence",
    "doctor": "reviewing.doctor",
    "cases": "cases.group",
    "mine": "mine.group",
    "bench": "bench.group",
    "bot": "integrations.bot",
    "mcp": "integrations.mcp",
    "install": "integrations.install",
    "uninstall": "integrations.uninstall",
    "hook": "integrations.hook",
    "trace": "reviewing.trace",
    "serve": "serve",
    "env": "env.group",
}

BAD_INPUT, BUG, INTERRUPTED = 2, 4, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            raise ReviewlabError(f"there is no command '{cmd_name}'", suggest(cmd_name, COMMANDS))
        command: click.Command = import_module(f"{__name__}.{COMMANDS[cmd_name]}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="reviewlab %(version)s")
@click.option("--debug", is_flag=True, expose_value=False, help="Show a traceback with any error.")
def reviewlab() -> None:
    """Review a code change, with no key or with a panel of models."""


def main() -> NoReturn:
    # A review makes a great many small nodes and then ends; collecting them as it goes would double its time.
    gc.set_threshold(200_000)
    prepare_streams()
    show_on_stderr(sanitize)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    finished: list[int] = []
    if arguments[:1] in (["review"], ["hook"]):
        atexit.register(_skip_teardown, finished)  # now, so that it runs after the command's own handlers
    try:
        code = reviewlab.main(arguments, "reviewlab", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = BAD_INPUT
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        print_error(error.format_message(), f"See `{context.command_path} --help`." if context else "")
        code = BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        print_error("interrupted")
        code = INTERRUPTED
    except Exception as error:
        code = _report(error, debug="--debug" in sys.argv)
    gc.freeze()  # and likewise on the way out
    finished.append(code or 0)
    sys.exit(code or 0)


def _skip_teardown(finished: list[int]) -> None:
    """Exits with the command's code, if it gave one. Freeing every object first would take 10 ms."""
    with suppress(OSError, ValueError):  # the ordinary exit deals with a stream that cannot be written
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        if finished:
            os._exit(finished[0])


def _report(error: Exception, *, debug: bool) -> int:
    if debug:
        import traceback

        print_error("".join(traceback.format_exception(error)), label="debug")
    if isinstance(error, ReviewlabError):
        print_error(error.cause, error.remedy)
        return BAD_INPUT
    if isinstance(error, OSError):
        print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return BAD_INPUT
    print_error(
        f"a bug in reviewlab: {type(error).__name__}: {error}", "Run again with --debug, and report what it prints."
    )
    return BUG
