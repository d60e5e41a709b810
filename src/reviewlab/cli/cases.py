"""`reviewlab cases`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from reviewlab.cli import cases_curate, cases_export
from reviewlab.cli.options import config_option
from reviewlab.cli.output import show, tell
from reviewlab.cli.prove_options import run_request, test_flags
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count

if TYPE_CHECKING:
    from reviewlab.cases.importers.ledger import Ledger

_Item = TypeVar("_Item")

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_CLONES_HELP = "A folder of clones, named OWNER+NAME, OWNER/NAME or NAME."

_source = click.argument("source", type=click.Path(exists=True, path_type=Path))
_output = click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE", help="Gzipped if it ends in .gz."
)
_verbose = click.option("-v", "--verbose", is_flag=True, help="Name every row that is left out.")


@click.group("cases", short_help="Import, make and show labelled cases.")
def command() -> None:
    """Cases are changes whose faults are known. Benchmarks and environments read them."""


command.add_command(cases_curate.command)
command.add_command(cases_export.command)


@command.command("show", short_help="Show one case or debugging task, or list them.")
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("id_", metavar="[ID]", required=False)
def show_command(file: Path, id_: str | None) -> None:
    """Show the case or debugging task in FILE whose id is or begins with ID. With no ID, check and list them all."""
    from reviewlab.cases.display import details, listing

    if id_ is not None:
        show(details(file, id_))
        return
    listed = 0
    for line in listing(file):
        show(line)
        listed += 1
    tell(f"{listed:,} in all.")


@command.group("import", short_help="Turn a public data set into cases.")
def import_command() -> None:
    """Turn a local copy of a public data set into cases. Each row that is left out is reported with its reason."""


@import_command.command("aacr", short_help="AACR-Bench's reviewed pull requests.")
@_source
@click.option("--clones", required=True, type=_FOLDER, help=_CLONES_HELP)
@click.option("--human-only", is_flag=True, help="Leave out the comments that models wrote.")
@_output
@_verbose
def aacr_command(source: Path, clones: Path, human_only: bool, output: Path, verbose: bool) -> None:
    """Import AACR-Bench. SOURCE is a clone of alibaba/aacr-bench, or its positive_samples.json."""
    from reviewlab.cases.files import write_cases
    from reviewlab.cases.importers.aacr import CREDIT, import_aacr
    from reviewlab.cases.importers.ledger import Ledger

    ledger = Ledger(tell)
    cases = import_aacr(source, clones, ledger, human_only=human_only)
    _credit(write_cases(output, _accounted(cases, ledger, verbose)), "case", output, CREDIT)


@import_command.command("martian", short_help="The expected comments of Martian's benchmark.")
@_source
@click.option("--clones", type=_FOLDER, help=_CLONES_HELP)
@click.option("--without-code", is_flag=True, help="Write labels alone, to score comments that were made elsewhere.")
@_output
@_verbose
def martian_command(source: Path, clones: Path | None, without_code: bool, output: Path, verbose: bool) -> None:
    """Import Martian's expected comments. SOURCE is a clone of withmartian/code-review-benchmark, or one such file."""
    from reviewlab.cases.files import write_cases
    from reviewlab.cases.importers.ledger import Ledger
    from reviewlab.cases.importers.martian import CREDIT, import_martian

    if without_code == bool(clones):
        raise ReviewlabError("give either --clones or --without-code", "The data set itself holds no code.")
    ledger = Ledger(tell)
    cases = import_martian(source, clones, ledger)
    _credit(write_cases(output, _accounted(cases, ledger, verbose)), "case", output, CREDIT)


@import_command.command("quixbugs", short_help="QuixBugs' programs, as debugging tasks.")
@click.argument("source", type=_FOLDER)
@_output
@_verbose
def quixbugs_command(source: Path, output: Path, verbose: bool) -> None:
    """Import QuixBugs as debugging tasks. SOURCE is a clone of jkoppel/QuixBugs."""
    from reviewlab.cases.files import write_tasks
    from reviewlab.cases.importers.ledger import Ledger
    from reviewlab.cases.importers.quixbugs import CREDIT, import_quixbugs

    ledger = Ledger(tell)
    tasks = import_quixbugs(source, ledger)
    _credit(write_tasks(output, _accounted(tasks, ledger, verbose)), "debugging task", output, CREDIT)


def _accounted(items: Iterator[_Item], ledger: "Ledger", verbose: bool) -> Iterator[_Item]:
    """Fails while the file is still being written, so that an empty import replaces nothing."""
    is_empty = True
    for item in items:
        is_empty = False
        yield item
    tell("\n".join(ledger.account(in_full=verbose)))
    if is_empty:
        raise ReviewlabError("nothing could be imported", "Any reasons are listed above.")


def _credit(number: int, noun: str, output: Path, credit: str) -> None:
    tell(f"Wrote {count(number, noun)} to {output}.\nCredit: {credit}")


@command.command("twins", short_help="Make pairs of cases from a repository's commits.")
@click.argument("repo", type=_FOLDER)
@_output
@click.option("--count", "pairs", type=click.IntRange(1), default=100, show_default=True, help="Pairs to make.")
@click.option("--per-commit", type=click.IntRange(1), default=3, show_default=True, help="Most pairs from one commit.")
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the bugs and the ids.")
@test_flags
@config_option
def twins_command(
    repo: Path, output: Path, pairs: int, per_commit: int, seed: int, test_command: str | None, no_sandbox: bool,
    config: Path | None,
) -> None:  # fmt: skip
    """Make pairs: a commit of REPO as it was, and with one bug injected into the Python or Java that it added.

    With --test-command, only bugs that a test catches are kept. If it is stopped, the same command resumes.
    """
    from reviewlab.cases.twins.making import Order, make_twins

    if no_sandbox and test_command is None:
        raise ReviewlabError("--no-sandbox does nothing by itself", "Add --test-command to run the tests.")
    tests = None if test_command is None else run_request(test_command, no_sandbox)
    try:
        made = make_twins(Order(repo, output, pairs, per_commit, seed, tests, config, tell))
    except KeyboardInterrupt:
        tell("The work so far is kept. Run the same command to resume.")
        raise
    tell(f"Wrote {count(made.pairs, 'pair')} from {count(made.commits, 'commit')} to {output}.")
    tell("Bugs: " + ", ".join(f"{number} {name}" for name, number in made.operators.most_common()) + ".")
    for reason, number in made.barren.most_common():
        tell(f"Passed over {count(number, 'commit')}: {reason}.")
    if tests:
        tell(f"Dropped {count(made.missed, 'bug')} that no test caught.")
    if made.pairs < pairs:
        tell(f"That is fewer than the {pairs:,} asked for. A higher --per-commit may give more.")
