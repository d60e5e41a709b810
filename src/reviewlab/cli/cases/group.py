"""`reviewlab cases`."""

from pathlib import Path

import click

from reviewlab.cli.cases import curate, export, importing, twins
from reviewlab.cli.options import FOLDER, format_option
from reviewlab.cli.output import log, show
from reviewlab.core.text import count

_file = click.argument("file", type=click.Path(path_type=Path))


@click.group("cases", short_help="Import, make and show labelled cases.")
def command() -> None:
    """Cases are changes whose faults are known. Benchmarks and environments read them."""


for _module in (curate, export, importing, twins):
    command.add_command(_module.command)


@command.command("show", short_help="Show one case or debugging task, or list them.")
@_file
@click.argument("id_", metavar="[ID]", required=False)
@format_option()
def show_command(file: Path, id_: str | None, form: str) -> None:
    """Show the case or debugging task in FILE whose id is or begins with ID. With no ID, check and list them all."""
    from reviewlab.evals.cases import display

    if id_ is not None:
        show(display.format_item_json(file, id_) if form == "json" else display.format_item(file, id_))
    elif form == "json":
        show(display.format_list_json(file))
    else:
        listed = 0
        for line in display.format_list(file):
            show(line)
            listed += 1
        log(f"{listed:,} in all.")


@command.command("unpack", short_help="Write cases as plain files, for another tool to review.")
@_file
@click.option("-o", "--output", required=True, type=FOLDER, help="A new folder.")
def unpack_command(file: Path, output: Path) -> None:
    """Write each case in FILE as a folder ID, with its code after the change, and as ID.diff. No label is written.

    Save a tool's result for each beside them, as ID.sarif or ID.json, and score those with `bench run --saved`.
    """
    from reviewlab.evals.cases.unpacking import unpack

    log(f"Wrote {count(unpack(file, output), 'case')} to {output}.")
