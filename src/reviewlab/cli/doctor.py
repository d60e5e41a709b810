"""`reviewlab doctor`."""

from importlib.resources import files
from pathlib import Path

import click

from reviewlab.cli import BAD_INPUT
from reviewlab.cli.options import Names, config_option
from reviewlab.cli.output import screen, show
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import one_line

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command("doctor", short_help="Check the settings and surroundings.")
@config_option
@click.option("--smoke", is_flag=True, help="Make one small call to each installed model. This may cost money.")
@click.option("--with", "panel", type=Names(), default=(), help="The models for --smoke to call.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=90, help="Seconds for each such call.")
@click.option("--defaults", is_flag=True, help="Print the default settings, each explained, and check nothing.")
def command(config: Path | None, smoke: bool, panel: tuple[str, ...], timeout: float, defaults: bool) -> int:
    """Check the settings, git, the parsers, the sandbox and the models. Exits with 2 on any error."""
    if defaults:
        show(files("reviewlab.settings").joinpath("default.toml").read_text(encoding="utf-8"))
        return 0
    from reviewlab.engine.checkup import check_everything

    has_error = False
    for check in check_everything(Path.cwd(), config, panel if smoke else None, timeout):
        status = f"{check.status:<8}"
        painted = click.style(status, fg=_COLOURS[check.status]) if screen().colour else status
        show(f"{painted}{one_line(mask_secrets(f'{check.subject}: {check.message}'))}\n")
        has_error |= check.status == "error"
    return BAD_INPUT if has_error else 0
