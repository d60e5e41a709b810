"""The state of one run on one pull request, and its log."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.review import Reason, Review
from reviewlab.core.secrets import MASK, mask_secrets
from reviewlab.core.text import one_line
from reviewlab.core.usage import Usage
from reviewlab.engine.clearing import Clearing, apply_clearing
from reviewlab.engine.panel.stages import ReviewDraft
from reviewlab.engine.policy import load_settings
from reviewlab.engine.prove.findings import REVIEWER as TESTS
from reviewlab.engine.reviewers.model.options import is_classifier, resolve_model
from reviewlab.engine.reviewers.model.pool import ModelPool
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.forges.records import Comment, PullRequest
from reviewlab.integrations.bot.forge import Forge, Trigger
from reviewlab.integrations.bot.history import FindingHistory, PastFinding, Status
from reviewlab.integrations.bot.options import BotOptions, read_variable
from reviewlab.integrations.bot.record import Record
from reviewlab.llm.registry import PROVIDERS
from reviewlab.settings.schema import Settings


@dataclass(frozen=True)
class JobLog:
    """The CI job's log and, on Actions, its summary page.

    `show` and `show_progress` escape workflow commands; `send_command` sends one.
    """

    show: Callable[[str], None]
    show_progress: Callable[[str], None]
    send_command: Callable[[str, str], None]
    is_dry_run: bool

    def step(self, text: str) -> None:
        self.show_progress(f"reviewlab: {one_line(text)}")

    def warn(self, text: str) -> None:
        """Logs a warning, which Actions also shows on the run's page."""
        if read_variable("GITHUB_ACTIONS"):
            self.send_command("warning title=reviewlab", one_line(mask_secrets(text)).replace("%", "%25"))
        else:
            self.show_progress(f"warning: {one_line(text)}")

    def show_write(self, method: str, path: str, body: object) -> None:
        """Prints a request that a dry run does not send."""
        self.show("\n".join([f"=== Would {method} {path}", *_format_record(body)]) + "\n\n")

    def summarise(self, markdown: str) -> bool:
        """Appends to the job summary, and returns whether there was one to write to."""
        if self.is_dry_run or not (path := read_variable("GITHUB_STEP_SUMMARY")):
            return False
        try:
            with Path(path).open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{markdown}\n")
        except OSError as error:
            self.warn(f"cannot write the job summary {path}: {error.strerror}")
            return False
        return True


def _format_record(record: Any) -> Iterator[str]:
    """Markdown is printed as it is, so that it can be read, or pasted into a preview."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _format_record(value)
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from (f"--- {name} {number} of {len(value)}", *_format_record(item))
        else:
            yield f"{name}:\n{value}" if "\n" in str(value) else f"{name}: {value}"


def describe_error(error: Exception) -> str:
    """An error's message with secrets masked, so that it can be published."""
    is_foreseen = isinstance(error, ReviewlabError | OSError)
    text = mask_secrets(str(error) if is_foreseen else f"a bug in reviewlab: {type(error).__name__}: {error}")
    for key in map(
        read_variable, ("GITHUB_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY")
    ):
        text = text.replace(key, MASK) if len(key) > len(MASK) else text
    return text


@dataclass
class BotRun:
    """The state of one run. `failures` are the bot's own steps that left the review incomplete; `warnings` did not.

    `candidates` are the files that a model might read, the most deserving first. `unseen` are those past the limit.
    `record` is the earlier review of this commit, which a reply goes by. For `seen`, see `Discussion`.
    """

    options: BotOptions
    forge: Forge
    trigger: Trigger
    log: JobLog
    resources: ExitStack

    target: ReviewTarget | None = None
    candidates: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)
    draft: ReviewDraft | None = None
    concluded: Review = field(default_factory=lambda: Review((), (), (), (), (), Usage()))
    tests: str = ""
    test_output: str = ""
    has_run_tests: bool = False
    earlier: FindingHistory = field(default_factory=FindingHistory)
    record: Record | None = None
    comments: list[Comment] | None = None
    clearing: Clearing = field(default_factory=Clearing)
    clearing_notes: list[str] = field(default_factory=list)
    seen: dict[str, str] = field(default_factory=dict)
    is_prepared: bool = False
    is_superseded: bool = False
    is_posted: bool = False
    done: list[str] = field(default_factory=list)
    failures: list[Reason] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    model_pools: list[ModelPool] = field(default_factory=list)

    @property
    def pull(self) -> PullRequest:
        return self.trigger.pull

    def mark_incomplete(self, why: str) -> None:
        self.failures.append(Reason("failure", why))
        self.log.warn(why)

    def warn(self, what: str) -> None:
        if what not in self.warnings:
            self.warnings.append(what)
            self.log.warn(what)

    def create_pool(self, model: str) -> ModelPool:
        """Creates the client pool of a model outside the panel, with the user's settings and never the project's."""
        if is_classifier(model):
            raise ReviewlabError(f"{model} can only label hunks", f"Write it as {resolve_model(model)}.")
        if not is_model(model):
            remedy = (
                f"{suggest(model.partition(':')[0], PROVIDERS)} A model's id is written as openai:ID or anthropic:ID."
            )
            raise ReviewlabError(f"there is no model named '{model}'", remedy)
        self.model_pools.append(ModelPool([model], self.user_settings, self.options.review.models))
        return self.model_pools[-1]

    @property
    def uncleared(self) -> Review:
        """The pipeline's review, with the bot's own failures among its reasons."""
        return replace(self.concluded, rationale=(*self.concluded.rationale, *self.failures))

    @property
    def review(self) -> Review:
        return apply_clearing(self.uncleared, self.clearing)

    @property
    def review_reasons(self) -> list[str]:
        """Why the change needs human review: what escalates, and source that was not read."""
        return [reason.text for reason in self.review.rationale if reason.escalates or reason.kind == "unread"]

    @property
    def history(self) -> FindingHistory:
        review = self.review
        return self.earlier.advance(self.pull.head, review.findings, partial(self._classify_absent, review))

    def _classify_absent(self, review: Review, entry: PastFinding) -> Status:
        """The status of an earlier finding that was not found again.

        It is fixed only if its reviewer has looked again.
        """
        if not review.reviewers:
            return "unchecked"
        # A finding that is now exempt has been dealt with, as by moving a check to the callee.
        withheld = (held.finding for held in review.withheld if held.kind != "exempt")
        is_withheld = any(finding.fingerprint == entry.fingerprint for finding in withheld)
        if is_withheld or entry.by not in (*review.reviewers, TESTS):
            return "gone"
        outcome = next((file for file in review.files if entry.path in file.file.paths), None)
        # Text rules and tests still cover source that no code rule reads.
        is_unread = (
            outcome.coverage != "reviewed" and not outcome.is_unread if outcome else self.target and self.target.gaps
        )
        is_unasked = not self.has_run_tests if entry.by == TESTS else is_model(entry.by) and entry.path in self.unseen
        return "unchecked" if is_unread or is_unasked else "fixed"

    @cached_property
    def user_settings(self) -> Settings:
        return load_settings(None, self.options.review.config)
