"""`reviewlab dismiss`."""

from pathlib import Path

import click

from reviewlab.cli.options import format_option
from reviewlab.cli.output import log, show, show_json
from reviewlab.core.text import one_line
from reviewlab.engine.dismissals.applying import is_forbidden_here
from reviewlab.engine.dismissals.stored import dismiss, dismissal_path


@click.command("dismiss", short_help="Silence one finding for good.")
@click.argument("fingerprint")
@click.option("--reason", required=True, help="Why it is not a fault, for whoever reads the change.")
@format_option()
def command(fingerprint: str, reason: str, form: str) -> None:
    """Silence the finding with this FINGERPRINT, or the one in the last review that begins with it."""
    fingerprint, finding = dismiss(Path.cwd(), fingerprint, reason)
    if not finding:
        log("warning: the last review here had no finding with this fingerprint; it is stored all the same")
    elif is_forbidden_here(Path.cwd(), finding):
        log("warning: under forbid-dismissals, this counts only once it is merged in a change of its own")
    if form == "json":
        about = {"rule": finding and finding.rule, "path": finding and finding.path}
        show_json({"fingerprint": fingerprint, **about, "file": dismissal_path(fingerprint)})
        return
    what = one_line(f"{finding.rule} in {finding.path}") if finding else fingerprint
    show(f"Dismissed {what}. Commit {dismissal_path(fingerprint)} to share that; delete it to undo.\n")
