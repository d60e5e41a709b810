"""`reviewlab evidence`."""

import json
import textwrap
from dataclasses import asdict
from pathlib import Path

import click

from reviewlab.cli.options import POSITIVE, Names, config_option, format_option
from reviewlab.cli.output import log, show
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count, one_line, printable
from reviewlab.engine.policy import load_own_config
from reviewlab.git.repository import NotARepository, Repository
from reviewlab.git.trees import CommitTree, WorkingTree
from reviewlab.retrieval.ranking import FOCUS_WORDS
from reviewlab.retrieval.search import SearchResult, build_index, search

SCHEMA = 1


@click.command("evidence", short_help="Show the code that a query retrieves.")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--focus", type=Names(tuple(FOCUS_WORDS)), default=(), help=f"Favour any of: {', '.join(FOCUS_WORDS)}.")
@click.option("--top-k", type=POSITIVE, default=5, metavar="N", help="How many results.  [default: 5]")
@click.option("--index", is_flag=True, help="Build the index now; QUERY is then optional.")
@format_option()
@config_option
def command(
    words: tuple[str, ...], focus: tuple[str, ...], top_k: int, index: bool, form: str, config: Path | None
) -> None:
    """Search the working tree for QUERY, which may hold words, identifiers and file names, and say why each ranked."""
    if not (query := " ".join(words).strip()) and not index:
        raise ReviewlabError("there is nothing to search for", "Give a QUERY, or --index to build the index.")
    try:
        repository = Repository.containing(Path.cwd())
    except NotARepository as error:
        raise ReviewlabError(error.cause, "Run this in a git checkout.") from error
    if repository.bare:
        raise ReviewlabError("a bare repository has no working tree", "Run this in a git checkout.")
    with repository:
        tree = WorkingTree(repository)
        is_excluded = load_own_config(tree, config).policies.excluded.__contains__
        size = build_index(tree, is_excluded=is_excluded, progress=log) if index else None
        committed = CommitTree(repository, repository.head) if repository.head else None
        hits = []
        if query:
            hits = search(
                tree, query, top_k=top_k, focus=focus, committed=committed, is_excluded=is_excluded, progress=log
            )
    if form == "json":
        results = [asdict(hit.evidence) | {"score": hit.score, "reasons": hit.reasons} for hit in hits]
        answer = {"schema": SCHEMA, "query": query or None, "index": size and size._asdict(), "results": results}
        show(printable(json.dumps(answer, indent=2)) + "\n")
        return
    parts = [f"Indexed {count(size.files, 'file')} in {count(size.chunks, 'chunk')}."] if size else []
    parts += map(_format_result, hits) if hits else ["Nothing matches."] * bool(query)
    show(printable("\n\n".join(parts)) + "\n")


def _format_result(hit: SearchResult) -> str:
    evidence = hit.evidence
    heading = one_line(f"{evidence.path}:{evidence.start_line}-{evidence.end_line}  {evidence.note}".rstrip())
    reasons = " + ".join(f"{reason} {value:.2f}" for reason, value in hit.reasons.items())
    lines = enumerate(textwrap.dedent(evidence.text).split("\n"), evidence.start_line or 1)
    return "\n".join([heading, f"  {hit.score:.2f} = {reasons}", *(f"{n:>6} | {line}".rstrip() for n, line in lines)])
