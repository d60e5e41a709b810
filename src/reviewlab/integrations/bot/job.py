"""One run on one pull request: what the tools have found and done so far."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.review import Decision, Reason, Review
from reviewlab.core.usage import Usage
from reviewlab.engine.panel.stages import ReviewDraft
from reviewlab.engine.policy import settings_in
from reviewlab.engine.prove.findings import REVIEWER as TESTS
from reviewlab.engine.reviewers.model.options import is_classifier, model_behind
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.pulls import PullRequest
from reviewlab.integrations.bot.history import FindingHistory, PastFinding, Status
from reviewlab.integrations.bot.log import JobLog
from reviewlab.integrations.bot.options import BotOptions
from reviewlab.llm.registry import PROVIDERS
from reviewlab.settings.schema import Settings


@dataclass
class BotRun:
    """The state of one run. `failures` are the bot's own steps that left the review incomplete; `mishaps` did not.

    `candidates` are the files that a model might read, the most deserving first. `unseen` are those past the limit.
    `outlet` is what is published through: `github` itself, or in a dry run a stand-in.
    """

    options: BotOptions
    github: GitHub
    outlet: GitHub
    pull: PullRequest
    log: JobLog
    resources: ExitStack
    may_run_code: bool

    subject: ReviewTarget | None = None
    settings: Settings = field(default_factory=Settings)
    candidates: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    draft: ReviewDraft | None = None
    concluded: Review = field(default_factory=lambda: Review((), (), (), (), (), Usage()))
    tests: str = ""
    test_output: str = ""
    has_run_tests: bool = False
    earlier: FindingHistory = field(default_factory=FindingHistory)
    is_head_checked: bool = False
    is_superseded: bool = False
    is_posted: bool = False
    done: list[str] = field(default_factory=list)
    failures: list[Reason] = field(default_factory=list)
    mishaps: list[str] = field(default_factory=list)
    helpers: list[ModelPool] = field(default_factory=list)

    def fall_short(self, why: str) -> None:
        self.failures.append(Reason("failure", why))
        self.log.warn(why)

    def report_mishap(self, what: str) -> None:
        if what not in self.mishaps:
            self.mishaps.append(what)
            self.log.warn(what)

    def hire(self, model: str) -> ModelPool:
        """A model that is not on the panel. Its settings are the user's own, never the project's."""
        if is_classifier(model):
            raise ReviewlabError(f"{model} can only label hunks", f"Write it as {model_behind(model)}.")
        if not is_model(model):
            remedy = f"{suggest(model.partition(':')[0], PROVIDERS)} A model's id is written as openai:ID."
            raise ReviewlabError(f"there is no model named '{model}'", remedy)
        self.helpers.append(ModelPool([model], self._own_settings, self.options.review.models))
        return self.helpers[-1]

    @property
    def review(self) -> Review:
        """The pipeline's review, with the bot's own failures among its reasons."""
        return replace(self.concluded, rationale=(*self.concluded.rationale, *self.failures))

    @property
    def decision(self) -> Decision | None:
        return self.review.decision

    @property
    def gaps(self) -> list[str]:
        """Why the change needs human review: what escalates, and source that was not read."""
        return [str(reason) for reason in self.review.rationale if reason.escalates or reason.kind == "unread"]

    @property
    def history(self) -> FindingHistory:
        return self.earlier.after(self.pull.head, self.review.findings, self._fate)

    def _fate(self, entry: PastFinding) -> Status:
        """Of an earlier finding that was not found again. It is fixed only if what found it has looked anew."""
        if not self.review.reviewers:
            return "unchecked"
        is_withheld = any(each.finding.fingerprint == entry.fingerprint for each in self.review.withheld)
        if is_withheld or entry.by not in (*self.review.reviewers, TESTS):
            return "gone"
        outcome = next((each for each in self.review.files if entry.path in each.file.paths), None)
        # Text rules and tests still cover source that no code rule reads.
        is_unread = (
            outcome.coverage != "reviewed" and not outcome.is_unread if outcome else self.subject and self.subject.gaps
        )
        is_unasked = not self.has_run_tests if entry.by == TESTS else is_model(entry.by) and entry.path in self.unseen
        return "unchecked" if is_unread or is_unasked else "fixed"

    @cached_property
    def _own_settings(self) -> Settings:
        return settings_in(None, self.options.review.config)
