"""`review --estimate`: what a review would send to each model, computed without sending it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import SCHEMA
from reviewlab.core.text import count, one_line
from reviewlab.engine.panel.stages import make_model_reviewers, prepare_context
from reviewlab.engine.pipeline import ReviewOptions, start_review
from reviewlab.engine.reviewers.classifier.reviewer import Classifier
from reviewlab.engine.reviewers.model.reviewer import ModelReviewer
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.llm.client import ModelClient


@dataclass(frozen=True)
class PlannedCall:
    """One call that a review would make."""

    files: list[str]
    input_tokens: int
    cached: bool


@dataclass(frozen=True)
class CallPlan:
    """One model's calls. The totals leave out cached calls, and `max_cost_usd` assumes the longest replies."""

    batches: list[PlannedCall]
    calls: int
    input_tokens: int
    max_output_tokens: int
    input_cost_usd: float | None
    max_cost_usd: float | None


@dataclass(frozen=True)
class CostEstimate:
    """The call plan of each model."""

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
        debate = f", and up to {count(self.debate_rounds, 'round')} of debate" if self.debate_rounds else ""
        yield f"Nothing was sent. Token counts err high, and leave out look-ups and retries{debate}."


def estimate_review(target: ReviewTarget, options: ReviewOptions) -> CostEstimate:
    draft = start_review(target, options)
    if not (pool := draft.panel.models):
        raise ReviewlabError("--estimate plans calls to models, and the panel has none", "Name one with --with.")
    context = prepare_context(draft, draft.select_files(), pool)
    if pool.interrupted:
        raise KeyboardInterrupt
    plans, clients = {}, pool.clients | pool.classifiers
    for reviewer in make_model_reviewers(pool, context, draft.config):
        client = clients[reviewer.name]
        batches = list(_plan_calls(client, reviewer))
        paid = [batch for batch in batches if not batch.cached]
        read, written = sum(batch.input_tokens for batch in paid), len(paid) * client.model.output_tokens
        price = client.model.price
        least, most = (price.cost(read, 0), price.highest.cost(read, written)) if price else (None, None)
        plans[reviewer.name] = CallPlan(batches, len(paid), read, written, least, most)
    return CostEstimate(plans, pool.options.debate_rounds if len(pool.clients) > 1 else 0)


def _plan_calls(client: ModelClient, reviewer: ModelReviewer | Classifier) -> Iterator[PlannedCall]:
    if isinstance(reviewer, Classifier):
        for path, question in reviewer.questions():
            yield PlannedCall([path], client.input_tokens(question), client.is_cached(question))
        return
    for task in reviewer.plan():
        prompt = reviewer.begin(task).question
        files = list(dict.fromkeys(part.path for part in task.parts))
        yield PlannedCall(files, client.input_tokens(prompt), client.is_cached(prompt))
