"""`reviewlab cases import`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from reviewlab.cli.cases.flags import make_task_runner, output_option, resumable, task_flags, workers_option
from reviewlab.cli.options import EXISTING_FOLDER, POSITIVE
from reviewlab.cli.output import log
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.runtime.outputs import check_output

if TYPE_CHECKING:
    from reviewlab.evals.cases.importers.sources import ImportSummary

_Item = TypeVar("_Item")

_CLONES_HELP = "A folder of clones, named OWNER+NAME, OWNER/NAME or NAME."

_source = click.argument("source", type=click.Path(exists=True, path_type=Path))
_verbose = click.option("-v", "--verbose", is_flag=True, help="Name every row that is left out.")


@click.group("import", short_help="Turn a public data set into cases.")
def command() -> None:
    """Turn a local copy of a public data set into cases. Each row that is left out is reported with its reason."""


@command.command("aacr", short_help="AACR-Bench's reviewed pull requests.")
@_source
@click.option("--clones", required=True, type=EXISTING_FOLDER, help=_CLONES_HELP)
@click.option("--human-only", is_flag=True, help="Leave out the comments that models wrote.")
@output_option
@_verbose
def aacr_command(source: Path, clones: Path, human_only: bool, output: Path, verbose: bool) -> None:
    """Import AACR-Bench. SOURCE is a clone of alibaba/aacr-bench, or its positive_samples.json."""
    from reviewlab.evals.cases.importers.aacr import CREDIT, import_aacr
    from reviewlab.evals.cases.importers.sources import ImportSummary
    from reviewlab.evals.cases.splitting import write_with_splits

    check_output(output, "cases import aacr")
    summary = ImportSummary()
    cases = _import(import_aacr(source, clones, summary, human_only=human_only), summary, verbose)
    written = write_with_splits(output, cases)
    log(f"Wrote {count(written, 'case')} to {output}.\nCredit: {CREDIT}")


@command.command("martian", short_help="The expected comments of Martian's benchmark.")
@_source
@click.option("--clones", type=EXISTING_FOLDER, help=_CLONES_HELP)
@click.option("--without-code", is_flag=True, help="Write labels alone, to score comments that were made elsewhere.")
@output_option
@_verbose
def martian_command(source: Path, clones: Path | None, without_code: bool, output: Path, verbose: bool) -> None:
    """Import Martian's expected comments. SOURCE is a clone of withmartian/code-review-benchmark, or one such file."""
    from reviewlab.evals.cases.importers.martian import CREDIT, import_martian
    from reviewlab.evals.cases.importers.sources import ImportSummary
    from reviewlab.evals.cases.splitting import write_with_splits

    if without_code == bool(clones):
        raise ReviewlabError("give either --clones or --without-code", "The data set itself holds no code.")
    check_output(output, "cases import martian")
    summary = ImportSummary()
    cases = _import(import_martian(source, clones, summary), summary, verbose)
    written = write_with_splits(output, cases, summary.projects)
    log(f"Wrote {count(written, 'case')} to {output}.\nCredit: {CREDIT}")


@command.command("quixbugs", short_help="QuixBugs' programs, as debugging tasks.")
@click.argument("source", type=EXISTING_FOLDER)
@output_option
@_verbose
def quixbugs_command(source: Path, output: Path, verbose: bool) -> None:
    """Import QuixBugs as debugging tasks. SOURCE is a clone of jkoppel/QuixBugs."""
    from reviewlab.evals.cases.files import write_tasks
    from reviewlab.evals.cases.importers.quixbugs import CREDIT, import_quixbugs
    from reviewlab.evals.cases.importers.sources import ImportSummary

    check_output(output, "cases import quixbugs")
    summary = ImportSummary()
    written = write_tasks(output, _import(import_quixbugs(source, summary), summary, verbose))
    log(f"Wrote {count(written, 'debugging task')} to {output}.\nCredit: {CREDIT}")


@command.command("swe-bench", short_help="Instances of SWE-bench, SWE-Gym or SWE-smith, as debugging tasks.")
@_source
@task_flags
@output_option
@click.option("--max-cases", type=POSITIVE, metavar="N", help="Try only the first N instances.")
@workers_option
@_verbose
def swe_bench_command(source: Path, output: Path, verbose: bool, **given: Any) -> None:
    """Import the instances in SOURCE, a JSON or JSON Lines file, as repository tasks.

    One is kept if its tests fail before its patch and pass after it, in the sandbox. If it is stopped, the same
    command resumes.
    """
    from reviewlab.evals.cases.importers.sources import ImportSummary
    from reviewlab.evals.swebench.importing import import_instances, write_imported

    if not given["clones"]:
        raise ReviewlabError("an instance holds no code", "Name a clone, or a folder of clones, with --repo.")
    check_output(output, "cases import swe-bench")
    summary, runner = ImportSummary(), make_task_runner(given, source, output)
    with resumable():
        tasks = import_instances(source, runner, summary, given["workers"], given["max_cases"])
        written = write_imported(output, list(_import(tasks, summary, verbose)))
    log(f"Wrote {count(written, 'debugging task')} to {output}.")


def _import(items: Iterator[_Item], summary: "ImportSummary", verbose: bool) -> Iterator[_Item]:
    """Yields the items and logs a summary. It raises if there are none, so that an empty import replaces no file."""
    is_empty = True
    for item in items:
        is_empty = False
        yield item
    log("\n".join(summary.describe(verbose=verbose)))
    if is_empty:
        raise ReviewlabError("nothing could be imported", "Any reasons are listed above.")
