"""Asking one model for its verdict on several findings at once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from reviewlab.core.finding import Finding
from reviewlab.core.hunks import Row
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.reviewers.model.batch import DIFF_SHARE, beginning, furnish
from reviewlab.engine.reviewers.model.briefing import PromptContext
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import EFFORTS
from reviewlab.engine.reviewers.model.packing import FilePart
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import as_name, quoted, render
from reviewlab.llm import ModelError, estimate_tokens
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.replies import ReplySchema, choice_field, number_field, text_field

MAX_REPORTS_PER_CALL = 8

_LINES_AROUND = 20
_MAX_REASON = 600
_HEADING_TOKENS = 50


class DebateVerdict(NamedTuple):
    id: int
    word: str
    reason: str


class Role(NamedTuple):
    template: str
    words: tuple[str, ...]

    @property
    def shape(self) -> ReplySchema[DebateVerdict]:
        # The reason comes first, so that a model has thought before it votes.
        words = {"type": "string", "enum": list(self.words)}
        return ReplySchema(
            "verdicts", {"id": {"type": "integer"}, "reason": {"type": "string"}, "verdict": words}, self._read
        )

    def _read(self, item: Mapping[str, object]) -> DebateVerdict:
        word = choice_field(item, "verdict", {word: word for word in self.words})
        reason = " ".join(mask_secrets(text_field(item, "reason")).split())[:_MAX_REASON]
        return DebateVerdict(number_field(item, "id"), word, reason)


CHALLENGE = Role("challenge_system", ("agree", "disagree", "unsure"))
DEFENCE = Role("defence_system", ("maintain", "withdraw"))


@dataclass(frozen=True)
class DebatedFinding:
    """A finding as it is put to a model. `exchange` has a heading and a text for what was last said about it."""

    finding: Finding
    text: str
    exchange: Sequence[tuple[str, str]]

    @property
    def tokens(self) -> int:
        said = "\n".join([self.text, *(text for _, text in self.exchange)])
        return _HEADING_TOKENS + estimate_tokens(as_name(self.finding.path) + quoted(said))


class Debater:
    def __init__(self, asker: ModelClient, role: Role, pool: ModelPool, briefing: PromptContext) -> None:
        self._asker, self._role, self._pool, self._briefing = asker, role, pool, briefing
        self._system = render(role.template)
        self._room = asker.room(self._system, role.shape)

    def report(self, finding: Finding, exchange: Sequence[tuple[str, str]]) -> DebatedFinding:
        text = beginning(f"{finding.title}\n{finding.body}", self._room // 8)
        return DebatedFinding(
            finding, text, [(heading, beginning(said, self._room // 16)) for heading, said in exchange]
        )

    def judge(self, reports: Sequence[DebatedFinding]) -> list[DebateVerdict | ModelError | None]:
        """For each report in turn, a verdict, the call's failure, or None for an abstention."""
        jobs = [partial(self._judge_together, group) for group in self._groups(reports)]
        return [each for group in self._pool.run(jobs, self._pool.options.concurrency) for each in group]

    def _groups(self, reports: Sequence[DebatedFinding]) -> Iterator[list[DebatedFinding]]:
        group: list[DebatedFinding] = []
        for report in reports:
            size = sum(each.tokens for each in (*group, report)) + sum(x.tokens for x in self._parts([*group, report]))
            if group and (len(group) == MAX_REPORTS_PER_CALL or size > self._room * DIFF_SHARE):
                yield group
                group = []
            group.append(report)
        yield group

    def _judge_together(self, reports: Sequence[DebatedFinding]) -> list[DebateVerdict | ModelError | None]:
        cited = [piece for report in reports for piece in report.finding.evidence if piece.path]
        room = self._room - sum(report.tokens for report in reports)
        effort = EFFORTS[self._pool.options.effort]
        batch = furnish(self._parts(reports), self._briefing, effort, room, cited)
        numbers = range(1, len(reports) + 1)

        def gaps(verdicts: Sequence[DebateVerdict]) -> list[str]:
            return [f"it has no verdict on report {x}" for x in numbers if all(each.id != x for each in verdicts)]

        prompt = render("debate", batch=batch, reports=reports)
        answer = self._asker.ask(Question(self._system, prompt, self._role.shape, gaps, is_optional=True))
        if answer.failure:
            return [answer.failure] * len(reports)
        verdicts = {each.id: each._replace(reason=batch.with_places(each.reason)) for each in answer.items}
        return [verdicts.get(number) for number in numbers]

    def _parts(self, reports: Sequence[DebatedFinding]) -> list[FilePart]:
        rows: dict[str, dict[tuple[int, int], Row]] = defaultdict(dict)
        for finding in (report.finding for report in reports):
            rows[finding.path] |= _rows_near(finding, self._briefing.listings[finding.path], self._room // 3)
        return [FilePart(self._briefing.listings[path], [x[at] for at in sorted(x)]) for path, x in rows.items()]


def _rows_near(finding: Finding, listing: Listing, room: int) -> dict[tuple[int, int], Row]:
    """The nearest rows of the diff that fit in `room` tokens, by their position in it and their first column."""

    def distance(at: int) -> int:
        line = listing.rows[at].old if finding.side == "old" else listing.rows[at].new
        return max(finding.start_line - line, line - finding.end_line, 0)

    chosen = {}
    for at in sorted((at for at in range(len(listing.rows)) if distance(at) <= _LINES_AROUND), key=distance):
        row, column = listing.rows[at], 0
        if not distance(at) and FilePart(listing, [row]).tokens > room:
            # Of a very long line, what begins at the quote.
            column = max(row.text.find(finding.quote), 0)
            row = row._replace(text=beginning(row.text[column:], room // 2))
        if (room := room - estimate_tokens(f"+{row.new}|{row.text}\n")) < 0:
            break
        chosen[at, column] = row
    return chosen
