"""`reviewlab bench`."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.bench import retrieval, score
from reviewlab.cli.bench.flags import (
    INCOMPLETE,
    build_runner,
    make_judge,
    make_run_path,
    report_flags,
    rescore_flags,
    run_flags,
)
from reviewlab.cli.options import EXISTING_FILE, FILE, FOLDER
from reviewlab.cli.output import log, print_error, screen, show
from reviewlab.cli.panel_flags import take_panel_options, write_prompts_flag
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count

if TYPE_CHECKING:
    from reviewlab.evals.bench.results import Results
    from reviewlab.evals.bench.runfile import RunFile
    from reviewlab.evals.bench.runner import BenchmarkRunner, SystemUnderTest

_calibration_flag = click.option(
    "--save-calibration", is_flag=True, help="Have later reviews rank findings by the precision measured here."
)


@click.group("bench", short_help="Measure reviewers on labelled cases.")
def command() -> None:
    """Measure reviewers on labelled cases. No model grades them unless --judge names one."""


command.add_command(retrieval.command, "retrieval")
command.add_command(score.command)


@command.command("run", short_help="Run a panel on cases, or score another tool's results.")
@run_flags
@click.option("--saved", type=click.Path(exists=True, path_type=Path), help="Score this saved SARIF or JSON instead.")
@click.option("-o", "--output", "out", type=FILE, help="The run file to write, or to resume.")
@write_prompts_flag
@_calibration_flag
@report_flags
def run(
    saved: Path | None,
    out: Path | None,
    prompts: Path | None,
    save_calibration: bool,
    form: str,
    report: Path | None,
    **given: Any,
) -> int:
    """Review each case of the file CASES, and grade the findings against its labels.

    With no file, the cases are those that ship with reviewlab. `java-hunks` names its set for classifiers.
    """
    from reviewlab.evals.bench.results import refuse_calibration
    from reviewlab.evals.bench.runner import SystemUnderTest

    if saved and (given["panel"] is not None or (given["clones"] and not given["test_command"]) or save_calibration):
        remedy = "Leave out --with and --save-calibration, and give --repo only with --test-command."
        raise ReviewlabError("--saved runs no reviewer", remedy)
    if prompts and (saved or save_calibration or given["judge"]):
        raise ReviewlabError("--write-prompts scores nothing", "Leave out --saved, --save-calibration and --judge.")
    runner, options = build_runner(given, writes_prompts=bool(prompts))
    if prompts:
        from reviewlab.evals.bench.prompts import write_case_prompts

        written = write_case_prompts(runner, options, prompts)
        show(written.render(form))
        for line in written.summarise(options):
            log(line)
        return INCOMPLETE if written.problems else 0
    if save_calibration and not runner.sample.has_described_case():
        raise refuse_calibration()
    path, name = out or make_run_path(".run"), saved.resolve().stem if saved else ",".join(options.panel)
    _run(runner, {path: SystemUnderTest(name, options, saved)}, path)
    return _choose_exit_code(_show([path], form, report, save_calibration), runner.require_success)


@command.command("report", short_help="Score a run again, with no new review.")
@click.argument("run_file", type=EXISTING_FILE)
@click.option("--cases", type=EXISTING_FILE, metavar="FILE", help="Record that its cases are here, for the web UI.")
@_calibration_flag
@rescore_flags
@report_flags
def rescore(
    run_file: Path, cases: Path | None, save_calibration: bool, form: str, report: Path | None, **judging: Any
) -> int:
    """Grade the answers in RUN_FILE again, and show the results. No model is called without --judge."""
    if cases:
        from reviewlab.evals.bench.case_source import link_cases

        log(f"{run_file} now names {cases}, which has the code of {count(link_cases(run_file, cases), 'case')} in it.")
    return _choose_exit_code(_show([run_file], form, report, save_calibration, judging=judging))


@command.command("compare", short_help="Give the paired differences between runs.")
@click.argument("first", type=EXISTING_FILE)
@click.argument("others", type=EXISTING_FILE, nargs=-1, required=True)
@rescore_flags
@report_flags
def compare(first: Path, others: tuple[Path, ...], form: str, report: Path | None, **judging: Any) -> int:
    """Compare each of the run files OTHERS with FIRST, on the cases that both have answered."""
    return _choose_exit_code(_show([first, *others], form, report, needs_common_cases=True, judging=judging))


@command.command("ablate", short_help="Rerun a panel without each of its parts.")
@run_flags
@click.option("-o", "--output", "out", type=FOLDER, help="The folder of run files to write, or to resume.")
@report_flags
def ablate(out: Path | None, form: str, report: Path | None, **given: Any) -> int:
    """Run the panel on CASES, and again without evidence, grounding, debate and each reviewer, where it has them.

    The builtin reviewer by itself is run again without each family of its rules.
    """
    from reviewlab.evals.bench.runner import plan_ablation

    runner, options = build_runner(given)
    folder, systems = out or make_run_path(), plan_ablation(options)
    names = (re.sub(r"[^A-Za-z0-9]+", "-", system.name)[:80] for system in systems)
    paths = [folder / f"{index}-{name}.run" for index, name in enumerate(names)]
    _run(runner, dict(zip(paths, systems, strict=True)), folder)
    return _choose_exit_code(_show(paths, form, report), runner.require_success)


def _run(runner: "BenchmarkRunner", systems: "dict[Path, SystemUnderTest]", output: Path) -> None:
    try:
        runner.run(systems)
    except KeyboardInterrupt:
        log(f"To resume, run the same command with --output {output}")
        raise


def _show(
    paths: Sequence[Path],
    form: str,
    report: Path | None,
    save: bool = False,
    needs_common_cases: bool = False,
    judging: dict[str, Any] | None = None,
) -> "list[Results]":
    from reviewlab.evals.bench import comparison as comparing
    from reviewlab.evals.bench.rendering import Summary, render_json, render_markdown, render_tables, write_report
    from reviewlab.evals.bench.results import Results
    from reviewlab.evals.bench.runfile import RunFile

    with ExitStack() as stack:
        runs = [stack.enter_context(RunFile.reading(path)) for path in paths]
        if judging:
            _change_judge(runs, judging)
        comparing.require_one_judge(runs)
        results = list(map(Results, runs, comparing.name_runs(runs)))
        comparisons = [comparing.compare_runs(results[0], other) for other in results[1:]]
        if needs_common_cases and not all(comparison.paired for comparison in comparisons):
            raise ReviewlabError("the runs have answered no case in common", "Run both on the same cases and labels.")
        if len({run.header.setup.get("repo") for run in runs}) > 1:
            log("Warning: only some of these runs had --repo, so their reviewers did not see the same code.")
        summary = Summary(results, comparisons)
        if form == "text":
            pieces = render_tables(summary.tabulate(), screen())
        else:
            pieces = render_json(summary) if form == "json" else render_markdown(summary, {})
        for piece in pieces:
            show(piece)
        if report:
            write_report(summary, report)
    if save:
        log(f"Saved the calibration to {results[0].save_calibration()}")
    return results


def _change_judge(runs: "Sequence[RunFile]", given: dict[str, Any]) -> None:
    judge = make_judge(given, take_panel_options(given))
    for run in runs:
        if judge:
            from reviewlab.evals.bench.judging import judge_again

            judge_again(run, judge)
        elif given["no_judge"]:
            run.verdicts = None


def _choose_exit_code(runs: "Sequence[Results]", require_success: bool = False) -> int:
    # Only a comment in the right place is judged, so without those cases the scores are too low.
    if unjudged := sum(results.unjudged for results in runs):
        print_error(f"{count(unjudged, 'case')} went unscored for lack of a verdict", "The results say why.")
        return INCOMPLETE
    if any(not results.scored or (require_success and results.failed + results.not_run) for results in runs):
        failed, not_run = sum(results.failed for results in runs), sum(results.not_run for results in runs)
        print_error(f"cases are unscored: {failed:,} failed and {not_run:,} were not run")
        return INCOMPLETE
    return 0
