"""The classifier reviewer, which makes one call and gives at most one label per hunk."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from reviewlab.core.change import Change
from reviewlab.core.finding import SEVERITIES, Category, Finding, fingerprint
from reviewlab.core.project import Project
from reviewlab.core.text import count
from reviewlab.engine.reviewers.classifier import prompts
from reviewlab.engine.reviewers.classifier.prompts import Classification, PromptHunk
from reviewlab.engine.reviewers.model.batch import PromptContext
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import quote_name
from reviewlab.engine.reviewers.model.reviewer import report_coverage
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.llm.client import ModelClient, ParsedAnswer, Question
from reviewlab.llm.failures import Failure, ModelError
from reviewlab.settings.nested import PolicyTree

RULE = "classifier"

_MAX_QUOTE = 1000
# For a model that gives its label and nothing more.
_DEFAULT_ADVICE: dict[Category, str] = {
    "bug": "Trace these lines with empty, null and boundary inputs, and add a test for the case that fails.",
    "vulnerability": "Check where the data in these lines comes from and goes, and validate or protect it there.",
    "code_smell": "Simplify these lines, so that each name and each block has one plain purpose.",
}


class Classifier:
    """The reviewer `classifier:MODEL`."""

    def __init__(self, name: str, pool: ModelPool, context: PromptContext, policies: PolicyTree) -> None:
        self.name, self._context = name, context
        self._client, self._pool, self._policies = pool.classifiers[name], pool, policies
        self._hunks = [hunk for listing in context.listings.values() for hunk in prompts.list_hunks(listing)]
        self._room = self._measure_room()

    def questions(self) -> list[tuple[str, Question[Classification]]]:
        """Lists the questions to ask, each with its file's path."""
        pieces = (piece for hunk in self._hunks for piece in hunk.split(self._room))
        return [(piece.listing.path, Question(prompts.classify(), piece.prompt, prompts.VERDICT)) for piece in pieces]

    def review(self, change: Change, project: Project) -> ReviewerResult:
        jobs = [partial(self._label, hunk) for hunk in self._hunks]
        results = self._pool.run(jobs, self._pool.options.concurrency)
        findings = [finding for finding, _ in results if finding]
        failed = {hunk.listing.path: error for hunk, (_, error) in zip(self._hunks, results, strict=True) if error}
        unread = f", {count(len(failed), 'file')} not read" if failed else ""
        self._pool.log(f"{self.name}: {count(len(jobs), 'hunk')}: {count(len(findings), 'finding')}{unread}")
        return replace(report_coverage(change, self._context, failed), findings=findings)

    def _label(self, hunk: PromptHunk) -> tuple[Finding | None, ModelError | None]:
        """Labels a hunk. One that is too long for a call gets the most severe label of its pieces."""
        answers = list(self._ask_about(hunk, self._room))
        findings = [
            self._make_finding(piece, category, suggestion)
            for piece, answer in answers
            for category, suggestion in answer.items
            if category
        ]
        most_severe = min(findings, key=lambda finding: SEVERITIES.index(finding.severity), default=None)
        return most_severe, next((answer.failure for _, answer in answers if answer.failure), None)

    def _ask_about(self, hunk: PromptHunk, room: int) -> Iterator[tuple[PromptHunk, ParsedAnswer[Classification]]]:
        for piece in hunk.split(room):
            answer = self._client.ask(Question(prompts.classify(), piece.prompt, prompts.VERDICT))
            is_too_large = answer.failure and answer.failure.kind is Failure.TOO_LARGE
            if is_too_large and 0 < (smaller := self._measure_room()) < room:
                yield from self._ask_about(piece, smaller)
            else:
                yield piece, answer

    def _measure_room(self) -> int:
        return min(self._client.room(prompts.classify(), prompts.VERDICT), prompts.MAX_TOKENS)

    def _make_finding(self, hunk: PromptHunk, category: Category, suggestion: str) -> Finding:
        file, (side, rows), noun = hunk.listing.file, hunk.changed, category.replace("_", " ")
        start, end = (row.new if side == "new" else row.old for row in (rows[0], rows[-1]))
        code = "\n".join(row.text for row in rows)
        stable = "\n".join(file.stable_lines[side][(row.new if side == "new" else row.old) - 1] for row in rows)
        return Finding(
            path=file.path,
            side=side,
            start_line=start,
            end_line=end,
            category=category,
            severity=getattr(self._policies.at(file.path).classifier, category),
            rule=RULE,
            title=f"This hunk is classed as a {noun}",
            body=suggestion or "The model gave this label to the hunk as a whole, and no reason.",
            advice="" if suggestion else _DEFAULT_ADVICE[category],
            quote=code.strip()[:_MAX_QUOTE],
            reviewers=(self.name,),
            fingerprint=fingerprint(RULE, file.old_path or file.path, stable, category),
        )


def suggest(
    findings: Sequence[Finding], change: Change, client: ModelClient, pool: ModelPool
) -> tuple[list[Finding], list[str]]:
    """Asks a model for advice on each finding. Returns the findings in order, and the distinct failures."""
    listings = {path: Listing(change.by_path[path]) for path in {finding.path for finding in findings}}
    jobs = [partial(_request_advice, finding, listings[finding.path], client) for finding in findings]
    results = pool.run(jobs, pool.options.concurrency)
    return [finding for finding, _ in results], list(dict.fromkeys(failure for _, failure in results if failure))


def _request_advice(finding: Finding, listing: Listing, client: ModelClient) -> tuple[Finding, str]:
    room = min(client.room(prompts.SUGGEST, prompts.SUGGESTION), prompts.MAX_TOKENS)
    for piece in (piece for hunk in prompts.list_hunks(listing) for piece in hunk.split(room)):
        if any(finding.start_line == (row.new if finding.side == "new" else row.old) for row in piece.rows):
            issue = "" if finding.rule == RULE else f" on line {finding.start_line}, {quote_name(finding.title)}"
            prompt = f"{piece.prompt}\nIssue: {finding.category}{issue}"
            answer = client.ask(Question(prompts.SUGGEST, prompt, prompts.SUGGESTION))
            return replace(finding, advice=next(iter(answer.items), finding.advice)), str(answer.failure or "")
    return finding, ""
