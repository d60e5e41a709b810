"""One batch from its first prompt to its last answer, through the rounds of look-ups that the model asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from reviewlab.engine.reviewers.model.batch import Batch
from reviewlab.engine.reviewers.model.claims import ModelClaim
from reviewlab.engine.reviewers.model.lookups import CLAIMS_ALONE, CLAIMS_OR_LOOKUPS, Answered, fit_results
from reviewlab.engine.reviewers.model.options import Effort
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.llm.client import ModelClient, Question
from reviewlab.llm.failures import ModelError
from reviewlab.llm.tokens import estimate_tokens
from reviewlab.retrieval.lookups import CodeBrowser, Lookup
from reviewlab.telemetry import span

SMALLEST_LOOKUP_ROOM = 1500  # in tokens: with less left, none are offered
_OFFER_TOKENS = 450  # the words that offer look-ups, and their schema
_MAX_RECALLED = 12


@dataclass
class Conversation:
    """Each round is a whole prompt, so any provider can answer it and the cache can replay it.

    `claims` are those of the latest answer, and `withdrawn` the earlier ones that it did not repeat.
    """

    system: str
    batch: Batch
    effort: Effort
    room: int
    browser: CodeBrowser | None
    can_shrink: bool
    rounds: list[list[Answered]] = field(default_factory=list)
    claims: list[ModelClaim] = field(default_factory=list)
    withdrawn: list[ModelClaim] = field(default_factory=list)

    @property
    def shown(self) -> Batch:
        """The batch with all the evidence that a claim can cite."""
        found = (piece for answers in self.rounds for answered in answers for piece in answered.pieces)
        return replace(self.batch, evidence=[*self.batch.evidence, *found])

    @property
    def question(self) -> Question[ModelClaim | Lookup]:
        material = self._list_material()
        prompt, ends = "".join(material), list(accumulate(map(len, material)))
        left = self.effort.lookup_rounds - len(self.rounds)
        if not (self.browser and left and self._measure_room() >= SMALLEST_LOOKUP_ROOM):
            # Without them in its schema, a model that is held to it has to conclude.
            return Question(self.system, prompt + self._render_task(0), CLAIMS_ALONE, can_shrink=self.can_shrink)
        # A provider's cache of a prefix is lost with the schema, so the last round's is not worth writing.
        shared = tuple(ends if left > 1 else ends[:-1])
        prompt += self._render_task(self.effort.lookups)
        return Question(self.system, prompt, CLAIMS_OR_LOOKUPS, can_shrink=self.can_shrink, cache_breakpoints=shared)

    def run(self, client: ModelClient) -> ModelError | None:
        """Asks until an answer wants no look-up. After a failure, every claim so far stands."""
        while True:
            answer = client.ask(replace(self.question, is_follow_up=bool(self.rounds)))
            claims = [item for item in answer.items if isinstance(item, ModelClaim)]
            lookups = [item for item in answer.items if isinstance(item, Lookup)]
            earlier = [claim for claim in self.claims if not any(map(claim.overlaps, claims))]
            if not (answer.failure or lookups):
                # One that it was not reminded of has not been withdrawn.
                self.withdrawn = [claim for claim in earlier if claim in self.claims[:_MAX_RECALLED]]
                self.claims = [*claims, *(claim for claim in earlier if claim not in self.withdrawn)]
                return None
            self.claims = [*claims, *earlier]
            if answer.failure:
                return answer.failure
            self._look_up(lookups[: self.effort.lookups])

    def _look_up(self, lookups: Sequence[Lookup]) -> None:
        assert self.browser
        with span("look up", {"gen_ai.operation.name": "retrieval"}):
            results = self.browser.look_up(lookups, [part.path for part in self.batch.parts])
        by_lookup, first = dict(zip(lookups, results, strict=True)), len(self.shown.evidence) + 1
        self.rounds.append(fit_results(by_lookup, first, self._measure_room(), self.effort.lookup_tokens))

    def _measure_room(self) -> int:
        return self.room - estimate_tokens("".join(self._list_material()) + self._render_task(0)) - _OFFER_TOKENS

    def _list_material(self) -> list[str]:
        """The batch, and then the results of each round."""
        results = ("".join(f"{answered.text}\n" for answered in answers) for answers in self.rounds)
        return [render("material", batch=self.batch), *results]

    def _render_task(self, lookups: int) -> str:
        return render("review", claims=self.claims[:_MAX_RECALLED], lookups=lookups, has_looked=bool(self.rounds))
