"""The panel's stages: reviewers, ground, merge and debate. Without a model, nothing that models need is imported."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.review import Reason
from reviewlab.core.text import count
from reviewlab.engine.outcomes import readable_part
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.engine.reviewers.registry import Panel, is_analyser, is_model
from reviewlab.engine.reviewers.reviewer import Reviewer, ReviewerResult
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.settings.globs import Globs
from reviewlab.telemetry import span

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.model.briefing import PromptContext

_Result = TypeVar("_Result")


@dataclass
class ReviewDraft:
    """A review before its dismissals and its decision. Each stage adds to it.

    `strays` name a file that is not in the change; there are some only when grounding is off.
    `briefing` is what the models were shown, and `seconds` how long their part took.
    """

    subject: ReviewTarget
    terms: EffectiveConfig
    panel: Panel
    briefing: "PromptContext | None" = None
    opinions: dict[str, ReviewerResult] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    strays: list[Finding] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    failures: list[Reason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0


def run_reviewers(draft: ReviewDraft) -> None:
    """Tools go first: they are quick, and bad input to one then costs no call. The models all read at once."""
    subject, excluded = draft.subject, Globs(draft.terms.settings.exclude)

    def read(reviewer: Reviewer) -> tuple[str, ReviewerResult]:
        change = readable_part(subject.change, excluded, with_lock_files=is_analyser(reviewer.name))
        with span("read", {"reviewlab.reviewer": reviewer.name}) as timed:
            opinion = reviewer.review(change, subject.project)
            if opinion.failed:
                timed.fail("incomplete")
        return reviewer.name, opinion

    draft.opinions.update(map(read, draft.panel.tools))
    if pool := draft.panel.models:
        from reviewlab.engine.panel.model_stages import brief_models, make_model_reviewers

        briefing = draft.briefing = brief_models(pool, readable_part(subject.change, excluded), subject, draft.terms)
        models = _shield(draft, partial(make_model_reviewers, pool, briefing, draft.terms))
        pool.tell(f"Asking {', '.join(x.name for x in models)} about {count(len(briefing.listings), 'file')}")
        draft.opinions.update(_shield(draft, partial(pool.run, [partial(read, model) for model in models])))
    for opinion in draft.opinions.values():
        draft.findings += opinion.findings
        draft.withheld += opinion.withheld
        draft.notes += opinion.notes
    errors = dict.fromkeys(error for opinion in draft.opinions.values() for error in opinion.errors)
    draft.failures += (Reason("failure", error) for error in errors)


def ground_claims(draft: ReviewDraft) -> None:
    """A model's claim becomes a finding only if the code that it quotes is at a changed line."""
    if not (draft.briefing and (pool := draft.panel.models)):
        return
    from reviewlab.engine.panel.grounding import Grounds

    # Checked against no file, each claim comes back withheld, just as it was stated.
    grounds = Grounds(draft.briefing.listings if pool.options.grounding else {})
    claims = [(claim, batch, name) for name, opinion in draft.opinions.items() for claim, batch in opinion.claims]
    with span("ground"):
        results = _shield(draft, lambda: [grounds.check(*claim) for claim in claims])
    for result in results:
        if isinstance(result, Finding):
            draft.findings.append(result)
        elif pool.options.grounding:
            draft.withheld.append(replace(result, kind="ungrounded"))
        else:
            is_in_change = result.finding.path in draft.subject.change.by_path
            (draft.findings if is_in_change else draft.strays).append(result.finding)


def merge_findings(draft: ReviewDraft) -> None:
    if len(draft.opinions) > 1 or draft.panel.models:
        from reviewlab.engine.panel.merging import merge

        models = list(filter(is_model, draft.opinions))
        with span("merge"):
            draft.findings = _shield(draft, partial(merge, draft.findings, draft.subject.change, models))


def debate_findings(draft: ReviewDraft) -> None:
    if not (draft.briefing and (pool := draft.panel.models)):
        return
    from reviewlab.engine.panel.debate import debate

    challengers = [name for name in pool.askers if not draft.opinions[name].failed]
    outcomes, errors = _shield(draft, partial(debate, draft.findings, challengers, pool, draft.briefing))
    draft.findings = [outcome for outcome in outcomes if isinstance(outcome, Finding)]
    draft.withheld[:0] = (outcome for outcome in outcomes if isinstance(outcome, Withheld))
    draft.failures += (Reason("failure", error) for error in errors)


def _shield(draft: ReviewDraft, work: Callable[[], _Result]) -> _Result:
    """Runs `work` on another thread, so that Ctrl-C ends the models' calls and the stage still gives its result."""
    if not (pool := draft.panel.models):
        return work()
    began = time.monotonic()
    [result] = pool.run([work])
    draft.seconds += time.monotonic() - began
    if pool.interrupted and draft.subject.repository:
        # Ctrl-C also ends git's reader, which starts again when it is next needed.
        draft.subject.repository.stop_reader()
    return result
