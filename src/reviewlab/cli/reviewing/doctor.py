"""`reviewlab doctor`."""

from importlib.resources import files
from pathlib import Path

import click

from reviewlab.cli import BAD_INPUT
from reviewlab.cli.options import Names, config_option, format_option
from reviewlab.cli.output import log, screen, show, show_json
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import map_texts, mask_secrets
from reviewlab.core.text import one_line, printable

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command("doctor", short_help="Check the settings and the environment.")
@click.argument("path", required=False)
@config_option
@click.option("--smoke", is_flag=True, help="Make one small call to each installed model. This may cost money.")
@click.option("--with", "panel", type=Names(), default=(), help="The models for --smoke to call.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=90,
    metavar="SECONDS",
    help="Timeout for each --smoke call.  [default: 90]",
)
@click.option("--defaults", is_flag=True, help="Print the default settings, each explained, and check nothing.")
@format_option()
def command(
    path: str | None,
    config: Path | None,
    smoke: bool,
    panel: tuple[str, ...],
    timeout: float,
    defaults: bool,
    form: str,
) -> int:
    """Check the settings, git, the parsers, the sandbox and the models. Exits with 2 on any error.

    With a PATH, show the policy in force there instead, and where each value comes from.
    """
    if path is not None and (smoke or defaults):
        raise ReviewlabError("a PATH asks only for the policy in force there", "Leave out --smoke and --defaults.")
    if panel and not smoke:
        raise ReviewlabError("--with names the models for --smoke to call", "Add --smoke, which may cost money.")
    if defaults and form == "json":
        raise ReviewlabError("--defaults prints a settings file, which is TOML", "Leave out --format.")
    if defaults:
        show(files("reviewlab.settings").joinpath("default.toml").read_text(encoding="utf-8"))
        return 0
    if path is not None:
        return _show_policy(path, config, form)
    from reviewlab.integrations.doctor import run_checks

    if smoke:
        log(f"Each model gets one call, of at most {timeout:g} s.")
    checks = []
    for check in run_checks(Path.cwd(), config, panel if smoke else None, timeout):
        checks.append(map_texts(check._asdict(), mask_secrets))
        if form == "text":
            status, line = checks[-1]["status"], "{subject}: {message}".format_map(checks[-1])
            label = click.style(f"{status:<8}", fg=_COLOURS[status]) if screen().colour else f"{status:<8}"
            show(f"{label}{one_line(line)}\n")
    if form == "json":
        show_json({"schema": 1, "checks": checks})
    return BAD_INPUT if any(check["status"] == "error" for check in checks) else 0


def _show_policy(path: str, config: Path | None, form: str) -> int:
    from reviewlab.integrations.doctor_path import explain_policy, format_policy

    policy = explain_policy(Path.cwd(), path, config)
    if form == "json":
        values = [value._asdict() for value in policy.values]
        show_json(map_texts({"schema": 1, **policy._asdict(), "values": values}, mask_secrets))
    else:
        show("".join(f"{printable(mask_secrets(line))}\n" for line in format_policy(policy)))
    return 0
