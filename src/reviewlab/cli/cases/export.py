"""`reviewlab cases export`."""

import sys
from pathlib import Path
from typing import Any

import click

from reviewlab.cli.cases.curate import dataset_argument
from reviewlab.cli.options import EXISTING_FOLDER
from reviewlab.cli.output import log
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count, one_line

_TYPES = ("full", "comment_gen", "code_refinement", "webapp", "paraphrases", "cases", "classifier", "suggester")


@click.command("export", short_help="Turn mined triplets into tasks, cases or training data.")
@dataset_argument
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="[default: by type, as above]")
@click.option(
    "-t", "--output-type", "--output_type", "output_type", type=click.Choice(_TYPES, case_sensitive=False),
    metavar="TYPE", help="[default: full, or comment_gen with --references]",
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
def command(near_copies: str, **given: Any) -> None:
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

    With --references, comment_gen and code_refinement give exact_predictions_TYPE.json too.
    """
    from reviewlab.evals.crab.exports.registry import Export

    keep_near_copy = _ask if near_copies == "ask" else lambda *_: near_copies == "keep"
    written = Export(**given).run(keep_near_copy)
    log(f"Wrote {count(written.number, written.noun)} to {written.path}.")
    if not written.number:
        log("A task needs a comment that `cases curate` did not rule out, and a refinement needs tests that cover it.")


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
