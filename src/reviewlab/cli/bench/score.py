"""`reviewlab bench score`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.bench.flags import INCOMPLETE, make_judge, make_run_path
from reviewlab.cli.build_flags import build_flags, make_builder
from reviewlab.cli.cases.flags import make_task_runner, refuse_flags, resumable, task_clones_option, workers_option
from reviewlab.cli.options import POSITIVE, Names, format_option, judge_option
from reviewlab.cli.output import deliver, print_error, screen, show, show_json
from reviewlab.cli.panel_flags import panel_flags, take_panel_options
from reviewlab.cli.prove_flags import run_request
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.runtime.outputs import check_output

if TYPE_CHECKING:
    from reviewlab.evals.crab.scoring.builder import BuildConfig
    from reviewlab.evals.crab.scoring.scorecard import Scorecard
    from reviewlab.evals.crab.scoring.submissions import Task
    from reviewlab.evals.swebench.scoring import PredictionScores

_PATH = click.Path(path_type=Path)
_TASKS: "dict[str, Task]" = {
    "comment": "comment", "refinement": "refinement", "comment_gen": "comment", "code_refinement": "refinement",
}  # fmt: skip


@click.command("score", short_help="Score patches against tasks, or answers against mined triplets.")
@click.argument("dataset", type=_PATH)
@click.argument("submission", type=_PATH, required=False)
@click.option(
    "-t", "--task", type=click.Choice(list(_TASKS)), metavar="TASK",
    help="comment or refinement.  [default: as the submission's form says; else refinement if there are --archives]",
)  # fmt: skip
@click.option("-a", "--archives", type=_PATH, metavar="FOLDER", help="For refinements.  [default: dataset/archives]")
@click.option("--with", "panel", type=Names(), help="Have these reviewers, or one model, make the submission.")
@click.option("--save", type=_PATH, metavar="FILE", help="Where to write the submission that they make.")
@click.option("-o", "--output", type=_PATH, metavar="FILE", help="Also write the results here, as JSON.")
@format_option()
@workers_option
@click.option("--max-cases", type=POSITIVE, metavar="N", help="Score only the first N tasks.")
@click.option("--test-command", metavar="COMMAND", help="Run the tests this way, with what you have installed.")
@task_clones_option
@judge_option
@build_flags
@panel_flags
def command(dataset: Path, submission: Path | None, save: Path | None, output: Path | None, **given: Any) -> int:
    """Score SUBMISSION, a JSON object of answers by id in CRAB's format, against the triplets in DATASET.

    If DATASET is a file of repository tasks, SUBMISSION holds predictions in SWE-bench's format.

    Refinements and patches are tested in the sandbox. If it is stopped, the same command resumes.
    """
    from reviewlab.evals.bench.rendering import render_tables
    from reviewlab.evals.cases.files import holds_tasks

    if is_tasks := holds_tasks(dataset):
        flags = ("task", "archives", "judge", "docker", "no_wrapper", "build_timeout", "with")
        refuse_flags(given | {"with": given["panel"]}, flags, "debugging tasks")
        if not submission:
            raise ReviewlabError("there are no predictions to score", "Name their file after the tasks'.")
    if bool(submission) == bool(given["panel"]):
        raise ReviewlabError("give either a submission or --with", "--with names who is to make one.")
    if save and submission:
        raise ReviewlabError("--save does nothing without --with", "For the results, use --output.")
    taken = [path.resolve() for path in (dataset, submission) if path]
    for path in filter(None, (save, output)):
        if path.resolve() in taken:
            raise ReviewlabError(f"{path} is named twice, and would be overwritten", "Name another file to write.")
        taken.append(path.resolve())
    if output:
        check_output(output, "bench score")
    card = (
        _score_patches(dataset, submission, given)
        if is_tasks and submission
        else _score_answers(dataset, submission, save, given)
    )
    if output:
        deliver(json.dumps(card.to_dict(), indent=4), output)
    if given["form"] == "json":
        show_json(card.to_dict())
    else:
        show("".join(render_tables(list(card.tables()), screen())))
    if unscored := card.counts["unscored"]:
        print_error(f"{count(unscored, 'task')} could not be scored", "The results say why, and leave those out.")
    return INCOMPLETE if unscored else 0


def _score_patches(tasks: Path, predictions: Path, given: dict[str, Any]) -> "PredictionScores":
    from reviewlab.evals.swebench.scoring import score_predictions

    runner = make_task_runner(given, tasks, predictions)
    with resumable():
        return score_predictions(tasks, predictions, runner, given["workers"], given["max_cases"])


def _score_answers(dataset: Path, submission: Path | None, save: Path | None, given: dict[str, Any]) -> "Scorecard":
    from reviewlab.engine.pipeline import ReviewOptions
    from reviewlab.engine.tracing import record_trace
    from reviewlab.evals.crab.scoring.run import Scoring

    refuse_flags({"repo": given["clones"]}, ("repo",), "triplets")
    config = given["config"] and given["config"].absolute()
    options = ReviewOptions(given["panel"] or (), config=config, models=take_panel_options(given))
    if given["judge"] and given["panel"] and options.models.max_cost:
        cause = "--max-cost cannot be shared between --with and --judge here"
        raise ReviewlabError(cause, "Make the submission with --save, and then score that file with --judge.")
    path, task = submission or save or make_run_path(".json"), _TASKS.get(given["task"])
    scoring = Scoring(
        dataset, path, task, options, partial(_load_build_config, given), given["archives"], given["workers"],
        given["max_cases"], make_judge(given, options.models),
    )  # fmt: skip
    with resumable(), record_trace("reviewlab bench score", config) as root:
        card = scoring.run()
        if card.counts["unscored"]:
            root.fail("unscored")
    return card


def _load_build_config(given: dict[str, Any]) -> "BuildConfig":
    from reviewlab.evals.crab.scoring.builder import BuildConfig

    request = run_request(given["test_command"], given["no_sandbox"])
    return BuildConfig(make_builder(given), request.test_command)
