"""`reviewlab cases export`."""

import sys
from pathlib import Path
from typing import Any

import click

from reviewlab.cli.cases.curate import dataset_argument
from reviewlab.cli.cases.flags import refuse_flags, task_clones_option
from reviewlab.cli.options import EXISTING_FOLDER
from reviewlab.cli.output import log
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count, one_line

_TYPES = (
    "full",
    "comment_gen",
    "code_refinement",
    "webapp",
    "paraphrases",
    "cases",
    "classifier",
    "suggester",
    "swe-bench",
)


@click.command("export", short_help="Write triplets in another form, or tasks as SWE-bench instances.")
@dataset_argument
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="[default: by type, as above]")
@click.option(
    "-t", "--output-type", "--output_type", "output_type", type=click.Choice(_TYPES, case_sensitive=False),
    metavar="TYPE", help="[default: full, comment_gen with --references, or swe-bench for a task file]",
)  # fmt: skip
@click.option("--references", is_flag=True, help="Write a task's right answers, in place of its inputs.")
@click.option(
    "-a", "--archives", type=EXISTING_FOLDER, metavar="FOLDER",
    help="The archives that `mine github` wrote: a ZIP's context, and the revised code.",
)  # fmt: skip
@click.option(
    "-p", "--paraphrases", type=click.Path(path_type=Path), metavar="CSV", help="Add these: columns id and paraphrases."
)
@click.option(
    "--near-copies", type=click.Choice(["ask", "keep", "drop"]), default="ask", show_default=True,
    help="What to do with a paraphrase whose BLEU is above 90.",
)  # fmt: skip
@click.option("--remove-non-suggesting", is_flag=True, help="Keep only the comments judged to suggest a change.")
@task_clones_option
def command(near_copies: str, clones: tuple[Path, ...], **given: Any) -> None:
    """Write DATASET (by default dataset.json) in another form.

    \b
    TYPE             holds                           default file
    full             everything                      output.json
    webapp           metadata and comments           output.json
    comment_gen      the code to comment on          output_no_context.zip
    code_refinement  that code, and its comment      output_no_context.zip
    paraphrases      the comments to reword          exact_predictions_TYPE.json
    cases            cases for `bench run`           cases.jsonl
    classifier       chats: a hunk and its label     classifier.jsonl
    suggester        chats: a hunk and its comment   suggester.jsonl
    swe-bench        instances, and a git bundle     instances.jsonl

    With --references, comment_gen and code_refinement give exact_predictions_TYPE.json too. For swe-bench, DATASET is
    a file of repository tasks, and for the rest it is mined triplets.
    """
    from reviewlab.evals.cases.files import holds_tasks

    if given["output_type"] == "swe-bench" or holds_tasks(given["dataset"]):
        if given["output_type"] not in (None, "swe-bench"):
            raise ReviewlabError(f"{given['dataset']} holds debugging tasks, and not triplets", "Give -t swe-bench.")
        refuse_flags(given, ("references", "archives", "paraphrases", "remove_non_suggesting"), "debugging tasks")
        _export_instances(given["dataset"], given["output"] or Path("instances.jsonl"), clones)
        return
    refuse_flags({"repo": clones}, ("repo",), "triplets")

    from reviewlab.evals.crab.exports.registry import Export

    keep_near_copy = _ask if near_copies == "ask" else lambda *_: near_copies == "keep"
    written = Export(**given).run(keep_near_copy)
    log(f"Wrote {count(written.number, written.noun)} to {written.path}.")
    if not written.number:
        log("A task needs a comment that `cases curate` did not rule out, and a refinement needs tests that cover it.")


def _export_instances(tasks: Path, output: Path, clones: tuple[Path, ...]) -> None:
    from reviewlab.evals.swebench.exporting import export_tasks
    from reviewlab.evals.tasks.runner import TaskRunner

    exported = export_tasks(tasks, output, TaskRunner(clones))
    log(f"Wrote {count(exported.instances, 'instance')} to {output}.")
    if exported.bundle:
        log(f"Their base commits are in {exported.bundle}, which `git clone` reads.")
    if exported.small:
        log(f"Left out {count(exported.small, 'small task')}, since an instance is a repository.")


def _ask(comment: str, paraphrase: str, score: float) -> bool:
    log(f"\n   Comment: {one_line(comment)}\nParaphrase: {one_line(paraphrase)}\nBLEU is {score:.1f}. Keep it? [y/N]")
    while line := sys.stdin.readline():
        if (word := line.strip().lower()) in ("y", "yes", "n", "no", ""):
            return word.startswith("y")
        if not sys.stdin.isatty():
            raise ReviewlabError(f"{word!r:.40} is neither yes nor no", "Give y or n, or --near-copies keep or drop.")
        log("Give y or n.")
    log("There was no answer, so it is dropped. --near-copies decides without asking.")
    return False
