"""`reviewlab uninstall`."""

from pathlib import Path

import click

from reviewlab.cli.integrations.install import run_plan, shared_flags
from reviewlab.cli.options import FOLDER
from reviewlab.cli.output import log


@click.command("uninstall", short_help="Take out what install added.")
@shared_flags
@click.option("--from", "root", type=FOLDER, metavar="DIR", help="Where `install --to` put the files.")
def command(target: str, dry_run: bool, root: Path | None, form: str) -> None:
    """Take out of this project what `reviewlab install` added. What you have edited since stays."""
    from reviewlab.integrations.install.plan import InstallPlan, find_project

    plan = InstallPlan(root or find_project(), target)
    plan.uninstall()
    run_plan(plan, dry_run, form)
    if receipt := plan.missing_receipt:
        log(f"Only what {receipt} records is taken out, and there is no such file.")
