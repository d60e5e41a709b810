"""Another model challenges each lone or doubtful finding, and its author may answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from reviewlab.core.finding import Evidence, Finding, Withheld
from reviewlab.core.text import count
from reviewlab.engine.panel.verdicts import CHALLENGE, DEFENCE, Debater, DebateVerdict, Role
from reviewlab.engine.reviewers.model.briefing import PromptContext
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.llm import ModelError
from reviewlab.telemetry import span

DOUBTFUL_BELOW = 0.7

# A refutation takes both sides: an objection alone leaves a finding disputed.
_RESULTS: dict[str, Literal["upheld", "disputed", "refuted"]] = {
    "agree": "upheld", "disagree": "disputed", "maintain": "disputed", "withdraw": "refuted",
}  # fmt: skip
_VERBS = {
    "agree": "agrees", "disagree": "objects", "unsure": "cannot tell", "maintain": "answers", "withdraw": "withdraws",
}  # fmt: skip
_HEADINGS = {"disagree": "The objection", "maintain": "The answer of the report's author"}


@dataclass
class Dispute:
    finding: Finding
    challenger: str
    said: list[tuple[str, DebateVerdict]] = field(default_factory=list)
    failure: ModelError | None = None
    abstainer: str | None = None

    @property
    def last_word(self) -> str | None:
        return self.said[-1][1].word if self.said else None

    def speaker(self, role: Role) -> str:
        return self.challenger if role is CHALLENGE else self.finding.reviewers[0]

    def awaits(self, role: Role) -> bool:
        is_open = not (self.failure or self.abstainer)
        return is_open and self.last_word in ((None, "maintain") if role is CHALLENGE else ("disagree",))

    def outcome(self) -> Finding | Withheld:
        votes = [_RESULTS[verdict.word] for _, verdict in self.said if verdict.word in _RESULTS]
        record = [f"{name} {_VERBS[verdict.word]}: {verdict.reason}" for name, verdict in self.said]
        record += [f"no vote, since {self.failure.cause}"] if self.failure else []
        if self.abstainer:
            record.append(f"{self.abstainer} abstains from the debate, since its reply held no usable verdict")
        evidence = (*self.finding.evidence, *map(Evidence, record))
        finding = replace(self.finding, debate=votes[-1] if votes else None, evidence=evidence)
        if finding.debate == "refuted":
            return Withheld(finding, f"refuted in debate; {record[-2]}", "refuted")
        return finding


def debate(
    findings: Sequence[Finding], challengers: Sequence[str], pool: ModelPool, briefing: PromptContext
) -> tuple[list[Finding | Withheld], list[str]]:
    """What became of each finding, and a reason to escalate for each kind of call that failed."""
    settled: list[Finding | Withheld] = []
    disputes = []
    for finding in sorted(findings, key=lambda each: (each.path, each.start_line, each.fingerprint)):
        if pool.options.debate_rounds and (challenger := _challenger(finding, challengers, pool)):
            disputes.append(Dispute(finding, challenger))
        else:
            settled.append(finding)
    if disputes:
        pool.tell(f"Debating {count(len(disputes), 'finding')}")
        with span("debate"):
            for role in (CHALLENGE, DEFENCE) * pool.options.debate_rounds:
                _take_turn([each for each in disputes if each.awaits(role)], role, pool, briefing)
    return [*settled, *(each.outcome() for each in disputes)], list(_faults(disputes))


def _challenger(finding: Finding, challengers: Sequence[str], pool: ModelPool) -> str | None:
    # What a rule or an analyser found is not for models to argue away.
    if not set(finding.reviewers) <= set(pool.askers):
        return None
    if len(finding.reviewers) > 1 and finding.confidence >= DOUBTFUL_BELOW:
        return None
    author = finding.reviewers[0]
    # Each model's findings go to the next by name, which spreads the calls; one with no stake goes first.
    others = (name for name in challengers if name != author)
    return min(others, key=lambda name: (name in finding.reviewers, name < author, name), default=None)


def _take_turn(disputes: Sequence[Dispute], role: Role, pool: ModelPool, briefing: PromptContext) -> None:
    by_speaker = defaultdict(list)
    for dispute in disputes:
        by_speaker[dispute.speaker(role)].append(dispute)
    jurors = {name: Debater(pool.askers[name], role, pool, briefing) for name in by_speaker}
    pool.run([partial(_hear, name, jurors[name], own) for name, own in by_speaker.items()])


def _hear(name: str, juror: Debater, disputes: Sequence[Dispute]) -> None:
    reports = [juror.report(x.finding, [(_HEADINGS[v.word], v.reason) for _, v in x.said[-2:]]) for x in disputes]
    for dispute, verdict in zip(disputes, juror.judge(reports), strict=True):
        if isinstance(verdict, ModelError):
            dispute.failure = verdict
        elif verdict is None:
            dispute.abstainer = name
        else:
            dispute.said.append((name, verdict))


def _faults(disputes: Sequence[Dispute]) -> Iterator[str]:
    failures = [str(each.failure) for each in disputes if each.failure]
    for failure in dict.fromkeys(failures):
        yield f"the debate on {count(failures.count(failure), 'finding')} was not finished: {failure}"
