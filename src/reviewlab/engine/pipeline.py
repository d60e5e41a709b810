"""A review, from top to bottom: reviewers, ground, merge, debate, prove, dismiss, decide."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewlab.core.change import Change
from reviewlab.core.finding import Severity
from reviewlab.core.project import Project, TextTree
from reviewlab.core.review import Acceptable, Reason, Review
from reviewlab.core.usage import Usage
from reviewlab.engine.calibration import calibrated
from reviewlab.engine.decision import list_reasons
from reviewlab.engine.dismissals import apply_dismissals
from reviewlab.engine.finishing import Scrubber, finished
from reviewlab.engine.outcomes import account
from reviewlab.engine.panel.stages import ReviewDraft, debate_findings, ground_claims, merge_findings, run_reviewers
from reviewlab.engine.policy import EffectiveConfig, load_config, with_instructions
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.stage import Proven, prepare_proof
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.registry import Panel, make_panel
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.engine.tracing import describe_review
from reviewlab.settings.files import POLICY_FILES
from reviewlab.settings.globs import Globs
from reviewlab.telemetry import span


@dataclass(frozen=True)
class ReviewOptions:
    """What the caller chose for this one review. What is None comes from the settings.

    Without `trust_uncommitted`, uncommitted dismissals and policy edits are part of the change, not the user's word.
    """

    panel: Sequence[str] = ("builtin",)
    fail_on: Severity | None = None
    accept: Collection[Acceptable] = ()
    config: Path | None = None
    models: PanelOptions = field(default_factory=PanelOptions)
    prove: RunRequest | None = None
    use_calibration: bool = True
    rules_off: Collection[str] = ()
    trust_uncommitted: bool = True

    def read_exclusions(self, project: Project) -> Callable[[str], bool]:
        """Which files this review need not load. The policy is never one, nor what a diff must bring to the tests."""
        terms = load_config(Change(()), project, self.config, trust_uncommitted=self.trust_uncommitted)
        is_from_diff = isinstance(project.base, TextTree) or isinstance(project.head, TextTree)
        excluded = Globs(() if self.prove and is_from_diff else terms.settings.exclude)
        return lambda path: path in excluded and path not in POLICY_FILES


def run_review(subject: ReviewTarget, options: ReviewOptions) -> Review:
    """Reviews a change. After Ctrl-C during the models' part it returns what was found, marked as `interrupted`."""
    with span("review") as timed:
        review = conclude(draft_review(subject, options), options)
        describe_review(timed, review)
    return review


def draft_review(subject: ReviewTarget, options: ReviewOptions) -> ReviewDraft:
    """Runs the stages that find and check faults, which are the ones that take time or money."""
    with span("convene"):
        draft = ReviewDraft(subject, *convene(subject, options))
    prove = prepare_proof(subject, draft.terms.settings, options.prove)
    run_reviewers(draft)
    ground_claims(draft)
    merge_findings(draft)
    scrubber = Scrubber(subject.change, subject.project)
    if draft.briefing:  # the debate shows the rules' findings to models
        draft.findings = list(map(scrubber.scrub_finding, draft.findings))
    debate_findings(draft)
    draft.strays = finished(draft.strays, scrubber)
    draft.withheld = [replace(held, finding=scrubber.scrub_finding(held.finding)) for held in draft.withheld]
    add_proof(draft, prove(finished(draft.findings, scrubber), draft.panel.models))
    return draft


def add_proof(draft: ReviewDraft, proven: Proven) -> None:
    draft.findings = proven.findings
    draft.notes += proven.notes
    draft.failures += (Reason("failure", failure) for failure in proven.failures)


def conclude(draft: ReviewDraft, options: ReviewOptions) -> Review:
    """Applies the dismissals, accounts for every file, and lists the reasons from which the decision follows."""
    change, terms, panel = draft.subject.change, draft.terms, draft.panel
    findings, dismissed, hints = apply_dismissals(draft.findings, change, draft.subject.project)
    findings += draft.strays
    files = account(change, Globs(terms.settings.exclude), draft.opinions)
    failures = [*(Reason("failure", gap) for gap in draft.subject.gaps), *draft.failures]
    review = Review(
        list_reasons(files, findings, dismissed, failures, draft.subject.limits, terms, options.accept),
        files,
        tuple(findings),
        (*(x.as_withheld() for x in dismissed), *draft.withheld),
        panel.names,
        sum((spent.usage for spent in panel.spending()), Usage()),
        change.origin,
        (*terms.notes, *draft.notes, *hints),
        panel.spending(),
        draft.seconds,
        panel.interrupted,
    )
    return calibrated(review) if options.use_calibration else review


def convene(subject: ReviewTarget, options: ReviewOptions) -> tuple[EffectiveConfig, Panel]:
    terms = load_config(subject.change, subject.project, options.config, trust_uncommitted=options.trust_uncommitted)
    rules = {**terms.settings.rules, **dict.fromkeys(options.rules_off, False)}
    settings = replace(terms.settings, rules=rules, fail_on=options.fail_on or terms.settings.fail_on)
    if subject.project.is_snapshot:
        settings = replace(settings, escalate=())
    terms, panel = replace(terms, settings=settings), make_panel(options.panel, settings, options.models)
    return with_instructions(terms, subject.change, subject.project) if panel.models else terms, panel
