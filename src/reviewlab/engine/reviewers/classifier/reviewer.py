"""One call and at most one label for each hunk."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from reviewlab.core.change import Change
from reviewlab.core.finding import SEVERITIES, Category, Finding, fingerprint
from reviewlab.core.project import Project
from reviewlab.core.text import count
from reviewlab.engine.reviewers.classifier.answers import VERDICT, Classification
from reviewlab.engine.reviewers.classifier.hunks import MAX_TOKENS, ShownHunk, hunks_of
from reviewlab.engine.reviewers.classifier.prompts import classify
from reviewlab.engine.reviewers.model.briefing import PromptContext
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.reviewer import account_for_files
from reviewlab.engine.reviewers.reviewer import ReviewerResult
from reviewlab.llm import Failure, ModelError
from reviewlab.llm.client import ParsedAnswer, Question
from reviewlab.settings.schema import ClassSeverities

RULE = "classifier"

_MAX_QUOTE = 1000
# For a model that gives its label and nothing more.
_USUAL_ADVICE: dict[Category, str] = {
    "bug": "Trace these lines with empty, null and boundary inputs, and add a test for the case that fails.",
    "vulnerability": "Check where the data in these lines comes from and goes, and validate or protect it there.",
    "code_smell": "Simplify these lines, so that each name and each block has one plain purpose.",
}


class Classifier:
    def __init__(self, name: str, pool: ModelPool, briefing: PromptContext, severities: ClassSeverities) -> None:
        self.name, self._briefing = name, briefing
        self._asker, self._pool, self._severities = pool.classifiers[name], pool, severities
        self._hunks = [hunk for listing in briefing.listings.values() for hunk in hunks_of(listing)]
        self._room = self._measure_room()

    def questions(self) -> list[tuple[str, Question[Classification]]]:
        """Each with its file's path."""
        return [(hunk.listing.path, _question(piece)) for hunk in self._hunks for piece in hunk.pieces(self._room)]

    def review(self, change: Change, project: Project) -> ReviewerResult:
        jobs = [partial(self._label, hunk) for hunk in self._hunks]
        results = self._pool.run(jobs, self._pool.options.concurrency)
        findings = [finding for finding, _ in results if finding]
        failed = {hunk.listing.path: x for hunk, (_, x) in zip(self._hunks, results, strict=True) if x}
        unread = f", {count(len(failed), 'file')} not read" if failed else ""
        self._pool.tell(f"{self.name}: {count(len(jobs), 'hunk')}: {count(len(findings), 'finding')}{unread}")
        return replace(account_for_files(change, self._briefing, failed), findings=findings)

    def _label(self, hunk: ShownHunk) -> tuple[Finding | None, ModelError | None]:
        """A hunk that is too long for one call gets the gravest label of its pieces."""
        answers = list(self._ask_about(hunk, self._room))
        findings = [
            self._finding(piece, category, suggestion)
            for piece, answer in answers
            for category, suggestion in answer.items
            if category
        ]
        gravest = min(findings, key=lambda each: SEVERITIES.index(each.severity), default=None)
        return gravest, next((answer.failure for _, answer in answers if answer.failure), None)

    def _ask_about(self, hunk: ShownHunk, room: int) -> Iterator[tuple[ShownHunk, ParsedAnswer[Classification]]]:
        for piece in hunk.pieces(room):
            answer = self._asker.ask(_question(piece))
            is_too_large = answer.failure and answer.failure.kind is Failure.TOO_LARGE
            if is_too_large and 0 < (smaller := self._measure_room()) < room:
                yield from self._ask_about(piece, smaller)
            else:
                yield piece, answer

    def _measure_room(self) -> int:
        return min(self._asker.room(classify(), VERDICT), MAX_TOKENS)

    def _finding(self, hunk: ShownHunk, category: Category, suggestion: str) -> Finding:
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
            severity=getattr(self._severities, category),
            rule=RULE,
            title=f"This hunk is classed as a {noun}",
            body=suggestion or "The model gave this label to the hunk as a whole, and no reason.",
            advice="" if suggestion else _USUAL_ADVICE[category],
            quote=code.strip()[:_MAX_QUOTE],
            reviewers=(self.name,),
            fingerprint=fingerprint(RULE, file.old_path or file.path, stable, category),
        )


def _question(hunk: ShownHunk) -> Question[Classification]:
    return Question(classify(), hunk.prompt, VERDICT)
