"""The flags and helpers that the `bench` commands share."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from reviewlab.cli.options import (
    EXISTING_FILE,
    FOLDER,
    POSITIVE,
    Command,
    Names,
    clones_option,
    config_option,
    fix_tests_option,
    format_option,
    judge_option,
    since_option,
    with_flags,
)
from reviewlab.cli.panel_flags import panel_flags, take_panel_options
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import SEVERITIES, Category
from reviewlab.core.prompt_files import is_saved
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.runtime.folders import data_folder
from reviewlab.runtime.outputs import check_output

if TYPE_CHECKING:
    from reviewlab.engine.pipeline import ReviewOptions
    from reviewlab.evals.bench.runner import BenchmarkRunner
    from reviewlab.grading.judge import Judge

INCOMPLETE = 3  # the exit code when cases are left unscored


class _CasesPath(click.Path):
    """A file, or else the name of the bundled Java hunks."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from reviewlab.evals.cases.bundled import JAVA_HUNKS

        is_bundled = value == JAVA_HUNKS.stem and not Path(value).is_file()
        return super().convert(JAVA_HUNKS if is_bundled else value, param, ctx)


def run_flags(command: Command) -> Command:
    option = click.option
    flags = (
        click.argument("cases", type=_CasesPath(exists=True, dir_okay=False, path_type=Path), required=False),
        option("--with", "panel", type=Names(), help="The whole panel, such as builtin,claude.  [default: builtin]"),
        option("--category", type=click.Choice(get_args(Category)), help="Only cases with such a label, and twins."),
        option("--split", metavar="NAME", help="Only the cases of this split."),
        since_option,
        option("--max-cases", type=POSITIVE, metavar="N", help="A sample of N cases, the same each time."),
        clones_option,
        fix_tests_option,
        option("--no-sandbox", is_flag=True, help="Run those tests with no isolation. Only for code you trust."),
        option("--require-success", is_flag=True, help="Stop at a failed case, and exit 3 unless all are scored."),
        option("--preflight-timeout", type=click.FloatRange(0, 3600, min_open=True), default=90, metavar="SECONDS",
               help="Time for each model's preflight review.  [default: 90]"),
        option("--workers", type=POSITIVE, metavar="N", help="Cases at once.  [default: all cores]"),
        option("--ray", metavar="ADDRESS", help="Run on this Ray cluster."),
        option("--fail-on", type=click.Choice(SEVERITIES), help="The least severity that rejects.  [default: major]"),
        judge_option,
        config_option,
        panel_flags,
    )  # fmt: skip
    command = with_flags(command, *flags)
    helps = {
        "max_cost": "Spend no more on the whole run.",
        "max_tokens": "Tokens read and written, for each case.",
        "timeout": f"Time for each model on each case.  [default: {PanelOptions.timeout}]",
    }
    for parameter in command.__click_params__:  # type: ignore[attr-defined]
        parameter.help = helps.get(parameter.name) or getattr(parameter, "help", None)
    return command


def rescore_flags(command: Command) -> Command:
    """The flags that choose another judge than a run's own, and limit it."""
    option = click.option
    return with_flags(
        command,
        judge_option,
        option("--no-judge", is_flag=True, help="Score with the matcher, though the run had a judge."),
        option("--max-cost", type=float, metavar="USD", help="Spend no more on the judge."),
        option("--max-tokens", type=int, metavar="N", help="Limit on the judge's input plus output tokens."),
        option("--timeout", type=float, metavar="SECONDS", help=f"Time per call.  [default: {PanelOptions.timeout}]"),
        option("--concurrency", type=int, metavar="N", help=f"Parallel calls.  [default: {PanelOptions.concurrency}]"),
        option("--offline", is_flag=True, help="Replay the judge's cached replies, and call no model."),
        option("--config", type=EXISTING_FILE, help="Take the judge's settings from this file."),
    )


def make_judge(given: dict[str, Any], options: PanelOptions) -> "Judge | None":
    if given["judge"] is None:
        return None
    if given.get("no_judge"):
        raise ReviewlabError("--judge and --no-judge contradict each other", "Give only one of them.")
    from reviewlab.grading.judge import Judge

    return Judge(given["judge"], options, config=given["config"])


def report_flags(command: Command) -> Command:
    about = "Also write Markdown, plots and JSON to this folder."
    return with_flags(
        command, format_option("markdown"), click.option("--report", type=FOLDER, callback=_check_report, help=about)
    )


def _check_report(context: click.Context, option: click.Parameter, folder: Path | None) -> Path | None:
    for name in ("report.md", "results.json", "precision-recall.png", "quality-cost.png", "calibration.png"):
        if folder and (folder / name).exists():
            check_output(folder / name, "bench --report")
    return folder


def build_runner(given: dict[str, Any], writes_prompts: bool = False) -> tuple["BenchmarkRunner", "ReviewOptions"]:
    from reviewlab.engine.pipeline import ReviewOptions
    from reviewlab.evals.bench.budget import RunBudget
    from reviewlab.evals.bench.runner import BenchmarkRunner
    from reviewlab.evals.bench.selection import CaseSelection
    from reviewlab.evals.cases.fix_tests import FixTests

    # A line for each batch of each case would bury the run's own progress.
    models = replace(take_panel_options(given), progress=PanelOptions().progress)
    sample = CaseSelection(given["cases"], given["category"], given["split"], given["max_cases"], given["since"])
    execution = {name: given[name] for name in ("clones", "workers", "ray", "require_success", "preflight_timeout")}
    panel = ("builtin",) if given["panel"] is None else given["panel"]
    if given["ray"] and (writes_prompts or any(map(is_saved, panel))):
        raise ReviewlabError("a Ray cluster cannot reach a folder of prompts on this machine", "Leave out --ray.")
    config = given["config"] and given["config"].absolute()
    options = ReviewOptions(panel, given["fail_on"], config=config, models=models)
    tests = FixTests.choose(given["test_command"], given["no_sandbox"], config, given["clones"])
    judge = make_judge(given, models)
    return BenchmarkRunner(sample, budget=RunBudget(models.max_cost), judge=judge, tests=tests, **execution), options


def make_run_path(ending: str = "") -> Path:
    """A new path in the data folder, for a run that was given no --output."""
    return data_folder() / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}{ending}"
