"""What a review would send to each model. Working it out sends nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import SCHEMA
from reviewlab.core.text import count, one_line
from reviewlab.engine.outcomes import readable_part
from reviewlab.engine.panel.model_stages import brief_models, make_model_reviewers
from reviewlab.engine.pipeline import ReviewOptions, convene
from reviewlab.engine.reviewers.classifier.reviewer import Classifier
from reviewlab.engine.reviewers.model.reviewer import ModelReviewer
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.llm.client import ModelClient
from reviewlab.settings.globs import Globs


@dataclass(frozen=True)
class PlannedCall:
    files: list[str]
    input_tokens: int
    cached: bool


@dataclass(frozen=True)
class CallPlan:
    """The totals leave out what is cached. `max_cost_usd` is with every reply at its longest."""

    batches: list[PlannedCall]
    calls: int
    input_tokens: int
    max_output_tokens: int
    input_cost_usd: float | None
    max_cost_usd: float | None


@dataclass(frozen=True)
class CostEstimate:
    reviewers: dict[str, CallPlan]
    debate_rounds: int

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA, **asdict(self)}

    def lines(self) -> Iterator[str]:
        for name, plan in self.reviewers.items():
            least, most = plan.input_cost_usd, plan.max_cost_usd
            cost = "cost unknown" if most is None else f"${least:.4f} to ${most:.4f}"
            tokens = f"about {plan.input_tokens:,} tokens in and at most {plan.max_output_tokens:,} out"
            yield f"{name}: {count(plan.calls, 'call')}, {tokens}, {cost}"
            for number, batch in enumerate(plan.batches, 1):
                size = "cached" if batch.cached else count(batch.input_tokens, "token")
                yield f"  batch {number} ({size}): {one_line(', '.join(batch.files))}"
        debate = f" and up to {count(self.debate_rounds, 'round')} of debate" if self.debate_rounds else ""
        yield f"Nothing was sent. Token counts err high, and leave out second tries{debate}."


def estimate_review(subject: ReviewTarget, options: ReviewOptions) -> CostEstimate:
    terms, panel = convene(subject, options)
    if not (pool := panel.models):
        raise ReviewlabError("--estimate plans calls to models, and the panel has none", "Name one with --with.")
    change = readable_part(subject.change, Globs(terms.settings.exclude))
    briefing = brief_models(pool, change, subject, terms)
    if pool.interrupted:
        raise KeyboardInterrupt
    plans, askers = {}, pool.askers | pool.classifiers
    for reviewer in make_model_reviewers(pool, briefing, terms):
        plans[reviewer.name] = _plan(askers[reviewer.name], list(_calls(askers[reviewer.name], reviewer)))
    return CostEstimate(plans, pool.options.debate_rounds if len(pool.askers) > 1 else 0)


def _calls(asker: ModelClient, reviewer: ModelReviewer | Classifier) -> Iterator[PlannedCall]:
    if isinstance(reviewer, Classifier):
        yield from (PlannedCall([path], asker.input_tokens(x), asker.is_cached(x)) for path, x in reviewer.questions())
        return
    for task in reviewer.plan():
        question, _ = reviewer.question(task)
        files = list(dict.fromkeys(part.path for part in task.parts))
        yield PlannedCall(files, asker.input_tokens(question), asker.is_cached(question))


def _plan(asker: ModelClient, batches: Sequence[PlannedCall]) -> CallPlan:
    paid = [batch for batch in batches if not batch.cached]
    read, written = sum(batch.input_tokens for batch in paid), len(paid) * asker.model.output_tokens
    price = asker.model.price
    least, most = (price.cost(read, 0), price.cost(read, written)) if price else (None, None)
    return CallPlan(list(batches), len(paid), read, written, least, most)
