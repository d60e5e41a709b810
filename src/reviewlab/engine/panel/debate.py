"""Debate: a second model challenges each unconfirmed or low-confidence finding, and its author may answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, NamedTuple

from reviewlab.core.finding import Evidence, Finding, Withheld
from reviewlab.core.hunks import Row
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import count
from reviewlab.engine.reviewers.model.batch import DIFF_SHARE, PromptContext, build_batch, truncate
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import EFFORTS
from reviewlab.engine.reviewers.model.packing import FilePart
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.model.prompts import quote_name, quote_text, render
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.failures import ModelError
from reviewlab.llm.replies import ReplySchema, choice_field, number_field, text_field
from reviewlab.llm.tokens import estimate_tokens
from reviewlab.telemetry import span

MAX_REPORTS_PER_CALL = 8

_LINES_AROUND = 20
_MAX_REASON = 600
_HEADING_TOKENS = 50
DOUBTFUL_BELOW = 0.7
# A refutation takes both sides: an objection alone leaves a finding disputed.
_RESULTS: dict[str, Literal["upheld", "disputed", "refuted"]] = {
    "agree": "upheld", "disagree": "disputed", "maintain": "disputed", "withdraw": "refuted",
}  # fmt: skip
_VERBS = {
    "agree": "agrees", "disagree": "objects", "unsure": "cannot tell", "maintain": "answers", "withdraw": "withdraws",
}  # fmt: skip
_HEADINGS = {"disagree": "The objection", "maintain": "The answer of the report's author"}


class DebateVerdict(NamedTuple):
    """A model's vote on the finding with this number in its prompt."""

    id: int
    vote: str
    reason: str


class Role(NamedTuple):
    """A side in the debate: its system prompt's template, and the votes that it may cast."""

    template: str
    votes: tuple[str, ...]

    @property
    def shape(self) -> ReplySchema[DebateVerdict]:
        # The reason comes first, so that a model has thought before it votes.
        number, text, vote = {"type": "integer"}, {"type": "string"}, {"type": "string", "enum": list(self.votes)}
        return ReplySchema("verdicts", {"id": number, "reason": text, "verdict": vote}, self._read)

    def _read(self, item: Mapping[str, object]) -> DebateVerdict:
        vote = choice_field(item, "verdict", {vote: vote for vote in self.votes})
        reason = " ".join(mask_secrets(text_field(item, "reason")).split())[:_MAX_REASON]
        return DebateVerdict(number_field(item, "id"), vote, reason)


CHALLENGE = Role("challenge_system", ("agree", "disagree", "unsure"))
DEFENCE = Role("defence_system", ("maintain", "withdraw"))


@dataclass(frozen=True)
class DebatedFinding:
    """A finding as it is shown to a model. `exchange` has a heading and a text for the latest statements."""

    finding: Finding
    text: str
    exchange: Sequence[tuple[str, str]]

    @property
    def tokens(self) -> int:
        statements = "\n".join([self.text, *(text for _, text in self.exchange)])
        return _HEADING_TOKENS + estimate_tokens(quote_name(self.finding.path) + quote_text(statements))


class Debater:
    """One model in one role, which votes on several findings in each call."""

    def __init__(self, client: ModelClient, role: Role, pool: ModelPool, context: PromptContext) -> None:
        self._client, self._role, self._pool, self._context = client, role, pool, context
        self._system = render(role.template)
        self._room = client.room(self._system, role.shape)

    def judge(self, disputes: "Sequence[Dispute]") -> None:
        """Records in each dispute a verdict, the call's failure, or an abstention."""
        reports = []
        for dispute in disputes:
            text = truncate(f"{dispute.finding.title}\n{dispute.finding.body}", self._room // 8)
            latest = (verdict for _, verdict in dispute.statements[-2:])
            exchange = [(_HEADINGS[verdict.vote], truncate(verdict.reason, self._room // 16)) for verdict in latest]
            reports.append(DebatedFinding(dispute.finding, text, exchange))
        jobs = [partial(self._judge_together, group) for group in self._split_into_calls(reports)]
        verdicts = [verdict for group in self._pool.run(jobs, self._pool.options.concurrency) for verdict in group]
        for dispute, verdict in zip(disputes, verdicts, strict=True):
            if isinstance(verdict, ModelError):
                dispute.failure = verdict
            elif verdict is None:
                dispute.abstainer = self._client.name
            else:
                dispute.statements.append((self._client.name, verdict))

    def _split_into_calls(self, reports: Sequence[DebatedFinding]) -> Iterator[list[DebatedFinding]]:
        group: list[DebatedFinding] = []
        for report in reports:
            larger = [*group, report]
            size = sum(member.tokens for member in larger) + sum(part.tokens for part in self._select_parts(larger))
            if group and (len(group) == MAX_REPORTS_PER_CALL or size > self._room * DIFF_SHARE):
                yield group
                group = []
            group.append(report)
        yield group

    def _judge_together(self, reports: Sequence[DebatedFinding]) -> list[DebateVerdict | ModelError | None]:
        cited = [piece for report in reports for piece in report.finding.evidence if piece.path]
        room = self._room - sum(report.tokens for report in reports)
        effort = EFFORTS[self._pool.options.effort]
        batch = build_batch(self._select_parts(reports), self._context, effort, room, cited)
        numbers = range(1, len(reports) + 1)

        def list_missing(verdicts: Sequence[DebateVerdict]) -> list[str]:
            answered = {verdict.id for verdict in verdicts}
            return [f"it has no verdict on report {number}" for number in numbers if number not in answered]

        prompt = render("debate", batch=batch, reports=reports)
        question = Question(self._system, prompt, self._role.shape, list_missing, is_optional=True, is_follow_up=True)
        answer = self._client.ask(question)
        if answer.failure:
            return [answer.failure] * len(reports)
        verdicts = {item.id: item._replace(reason=batch.expand_citations(item.reason)) for item in answer.items}
        return [verdicts.get(number) for number in numbers]

    def _select_parts(self, reports: Sequence[DebatedFinding]) -> list[FilePart]:
        rows: dict[str, dict[tuple[int, int], Row]] = defaultdict(dict)
        for finding in (report.finding for report in reports):
            rows[finding.path] |= _select_nearby_rows(finding, self._context.listings[finding.path], self._room // 3)
        return [FilePart(self._context.listings[path], [own[at] for at in sorted(own)]) for path, own in rows.items()]


def _select_nearby_rows(finding: Finding, listing: Listing, room: int) -> dict[tuple[int, int], Row]:
    """The nearest rows of the diff that fit in `room` tokens, by their position in it and their first column."""

    def measure_distance(at: int) -> int:
        line = listing.rows[at].old if finding.side == "old" else listing.rows[at].new
        return max(finding.start_line - line, line - finding.end_line, 0)

    chosen = {}
    for at in sorted(
        (at for at in range(len(listing.rows)) if measure_distance(at) <= _LINES_AROUND), key=measure_distance
    ):
        row, column = listing.rows[at], 0
        if not measure_distance(at) and FilePart(listing, [row]).tokens > room:
            # Of a very long line, what begins at the quote.
            column = max(row.text.find(finding.quote), 0)
            row = row._replace(text=truncate(row.text[column:], room // 2))
        if (room := room - estimate_tokens(f"+{row.new}|{row.text}\n")) < 0:
            break
        chosen[at, column] = row
    return chosen


@dataclass
class Dispute:
    """The state of the debate on one finding."""

    finding: Finding
    challenger: str
    statements: list[tuple[str, DebateVerdict]] = field(default_factory=list)
    failure: ModelError | None = None
    abstainer: str | None = None

    def awaits(self, role: Role) -> bool:
        is_open = not (self.failure or self.abstainer)
        last_vote = self.statements[-1][1].vote if self.statements else None
        return is_open and last_vote in ((None, "maintain") if role is CHALLENGE else ("disagree",))

    def resolve(self) -> Finding | Withheld:
        votes = [_RESULTS[verdict.vote] for _, verdict in self.statements if verdict.vote in _RESULTS]
        record = [f"{name} {_VERBS[verdict.vote]}: {verdict.reason}" for name, verdict in self.statements]
        record += [f"no vote, since {self.failure.cause}"] if self.failure else []
        if self.abstainer:
            record.append(f"{self.abstainer} abstains from the debate, since its reply held no usable verdict")
        evidence = (*self.finding.evidence, *(Evidence(note, kind="debate") for note in record))
        finding = replace(self.finding, debate=votes[-1] if votes else None, evidence=evidence)
        if finding.debate == "refuted":
            return Withheld(finding, f"refuted in debate; {record[-2]}", "refuted")
        return finding


def debate(
    findings: Sequence[Finding], challengers: Sequence[str], pool: ModelPool, context: PromptContext
) -> tuple[list[Finding | Withheld], list[str]]:
    """Debates the findings. Returns each one's outcome, and a reason to escalate for each kind of failed call."""
    settled: list[Finding | Withheld] = []
    disputes = []
    for finding in sorted(findings, key=lambda finding: (finding.path, finding.start_line, finding.fingerprint)):
        if pool.options.debate_rounds and (challenger := _choose_challenger(finding, challengers, pool)):
            disputes.append(Dispute(finding, challenger))
        else:
            settled.append(finding)
    if disputes:
        pool.log(f"Debating {count(len(disputes), 'finding')}")
        with span("debate"):
            for role in (CHALLENGE, DEFENCE) * pool.options.debate_rounds:
                by_speaker = defaultdict(list)
                for dispute in disputes:
                    if dispute.awaits(role):
                        speaker = dispute.challenger if role is CHALLENGE else dispute.finding.reviewers[0]
                        by_speaker[speaker].append(dispute)
                debaters = {name: Debater(pool.clients[name], role, pool, context) for name in by_speaker}
                pool.run([partial(debaters[name].judge, own) for name, own in by_speaker.items()])
    failures = Counter(str(dispute.failure) for dispute in disputes if dispute.failure)
    errors = [f"the debate on {count(times, 'finding')} was not finished: {why}" for why, times in failures.items()]
    return [*settled, *(dispute.resolve() for dispute in disputes)], errors


def _choose_challenger(finding: Finding, challengers: Sequence[str], pool: ModelPool) -> str | None:
    # What a rule or an analyser found is not for models to argue away.
    if not set(finding.reviewers) <= set(pool.clients):
        return None
    if len(finding.reviewers) > 1 and finding.confidence >= DOUBTFUL_BELOW:
        return None
    author = finding.reviewers[0]
    # Each model's findings go to the next by name, which spreads the calls; one that did not report it goes first.
    others = (name for name in challengers if name != author)
    return min(others, key=lambda name: (name in finding.reviewers, name < author, name), default=None)
