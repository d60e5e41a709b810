"""Has a second model say what to change, for each finding."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding
from reviewlab.engine.reviewers.classifier.answers import SUGGESTION
from reviewlab.engine.reviewers.classifier.hunks import MAX_TOKENS, hunks_of
from reviewlab.engine.reviewers.classifier.prompts import SUGGEST
from reviewlab.engine.reviewers.classifier.reviewer import RULE
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import as_name
from reviewlab.llm.client import ModelClient, Question


def suggest(
    findings: Sequence[Finding], change: Change, asker: ModelClient, pool: ModelPool
) -> tuple[list[Finding], list[str]]:
    """The findings in order, with the model's advice where it gave some; and each way in which it failed."""
    listings = {path: Listing(change.by_path[path]) for path in {finding.path for finding in findings}}
    jobs = [partial(_advised, finding, listings[finding.path], asker) for finding in findings]
    results = pool.run(jobs, pool.options.concurrency)
    return [finding for finding, _ in results], list(dict.fromkeys(failure for _, failure in results if failure))


def _advised(finding: Finding, listing: Listing, asker: ModelClient) -> tuple[Finding, str]:
    room = min(asker.room(SUGGEST, SUGGESTION), MAX_TOKENS)
    for piece in (piece for hunk in hunks_of(listing) for piece in hunk.pieces(room)):
        if any(finding.start_line == (row.new if finding.side == "new" else row.old) for row in piece.rows):
            issue = "" if finding.rule == RULE else f" on line {finding.start_line}, {as_name(finding.title)}"
            answer = asker.ask(Question(SUGGEST, f"{piece.prompt}\nIssue: {finding.category}{issue}", SUGGESTION))
            return replace(finding, advice=next(iter(answer.items), finding.advice)), str(answer.failure or "")
    return finding, ""
