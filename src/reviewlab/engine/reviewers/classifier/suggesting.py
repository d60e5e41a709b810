"""Has a second model say what to change, for each finding."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding
from reviewlab.engine.reviewers.classifier.prompts import MAX_TOKENS, SUGGEST, SUGGESTION, list_hunks
from reviewlab.engine.reviewers.classifier.reviewer import RULE
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import as_name
from reviewlab.llm.client import ModelClient, Question


def suggest(
    findings: Sequence[Finding], change: Change, client: ModelClient, pool: ModelPool
) -> tuple[list[Finding], list[str]]:
    """Asks a model for advice on each finding. Returns the findings in order, and the distinct failures."""
    listings = {path: Listing(change.by_path[path]) for path in {finding.path for finding in findings}}
    jobs = [partial(_request_advice, finding, listings[finding.path], client) for finding in findings]
    results = pool.run(jobs, pool.options.concurrency)
    return [finding for finding, _ in results], list(dict.fromkeys(failure for _, failure in results if failure))


def _request_advice(finding: Finding, listing: Listing, client: ModelClient) -> tuple[Finding, str]:
    room = min(client.room(SUGGEST, SUGGESTION), MAX_TOKENS)
    for piece in (piece for hunk in list_hunks(listing) for piece in hunk.split(room)):
        if any(finding.start_line == (row.new if finding.side == "new" else row.old) for row in piece.rows):
            issue = "" if finding.rule == RULE else f" on line {finding.start_line}, {as_name(finding.title)}"
            answer = client.ask(Question(SUGGEST, f"{piece.prompt}\nIssue: {finding.category}{issue}", SUGGESTION))
            return replace(finding, advice=next(iter(answer.items), finding.advice)), str(answer.failure or "")
    return finding, ""
