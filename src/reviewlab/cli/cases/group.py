"""`reviewlab cases`."""

from pathlib import Path

import click

from reviewlab.cli.cases import curate, export, importing, task_files, tasks
from reviewlab.cli.cases.flags import output_option, parse_test_flags, repo_argument, resumable, revision_option
from reviewlab.cli.options import FOLDER, POSITIVE, config_option, format_option, since_option
from reviewlab.cli.output import log, show
from reviewlab.cli.prove_flags import test_flags
from reviewlab.core.text import count

_file = click.argument("file", type=click.Path(path_type=Path))


@click.group("cases", short_help="Import, make and show labelled cases.")
def command() -> None:
    """Cases are changes whose faults are known. Benchmarks and environments read them."""


for _module in (curate, export, importing, tasks):
    command.add_command(_module.command)
command.add_command(task_files.split_command)
command.add_command(task_files.validate_command)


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


@command.command("twins", short_help="Make pairs of cases from a repository's commits.")
@repo_argument
@output_option
@click.option("--max-cases", type=click.IntRange(2), default=200, metavar="N", help="Two to a pair.  [default: 200]")
@click.option("--per-commit", type=POSITIVE, default=3, metavar="N", help="Pairs a commit.  [default: 3]")
@click.option("--seed", type=int, default=0, metavar="N", help="Chooses the bugs and the ids.  [default: 0]")
@revision_option
@since_option
@test_flags
@config_option
def twins_command(
    repo: Path, output: Path, max_cases: int, per_commit: int, seed: int, revision: str, test_command: str | None,
    no_sandbox: bool, config: Path | None, since: str | None,
) -> None:  # fmt: skip
    """Make pairs: a commit of REPO as it was, and with one bug injected into the Python or Java that it added.

    With --test-command, only bugs that a test catches are kept. If it is stopped, the same command resumes.
    """
    from reviewlab.evals.cases.twins import TwinOptions, make_twins

    tests, pairs = parse_test_flags(test_command, no_sandbox), max_cases // 2
    with resumable():
        summary = make_twins(TwinOptions(repo, output, revision, pairs, per_commit, seed, tests, config, since))
    log(f"Wrote {count(summary.pairs, 'pair')} of cases from {count(summary.commits, 'commit')} to {output}.")
    log("Bugs: " + ", ".join(f"{number} {name}" for name, number in summary.operators.most_common()) + ".")
    for reason, number in summary.skipped.most_common():
        log(f"Skipped {count(number, 'commit')}: {reason}.")
    if tests:
        log(f"Dropped {count(summary.missed, 'bug')} that no test caught.")
    if summary.pairs < pairs:
        log(f"That is fewer than the {count(pairs, 'pair')} asked for. A higher --per-commit may give more.")
