"""The review pipeline: run the reviewers, ground, merge, debate, prove, dismiss, decide."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import field, replace
from pathlib import Path

from reviewlab.core.finding import Severity
from reviewlab.core.project import Project, TextTree
from reviewlab.core.prompt_files import is_saved
from reviewlab.core.records import frozen
from reviewlab.core.review import Acceptable, Reason, Review
from reviewlab.core.usage import Usage
from reviewlab.engine.calibration import apply_calibration
from reviewlab.engine.decision import list_reasons
from reviewlab.engine.dismissals.advance import list_advance_dismissals
from reviewlab.engine.dismissals.applying import apply_dismissals
from reviewlab.engine.outcomes import list_outcomes
from reviewlab.engine.panel import stages
from reviewlab.engine.panel.stages import ReviewDraft
from reviewlab.engine.policy import add_instructions, load_config, load_exclusions
from reviewlab.engine.prove.request import ProofResult, RunRequest
from reviewlab.engine.reviewers.model.options import PanelOptions
from reviewlab.engine.reviewers.registry import make_panel
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.engine.tracing import describe_review
from reviewlab.settings.files import is_policy_file
from reviewlab.telemetry import span


@frozen
class ReviewOptions:
    """The caller's choices for one review. What is None comes from the settings.

    Without `trust_uncommitted`, uncommitted dismissals and policy edits count as part of the change.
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
        """Returns a predicate for the files not to load.

        Policy files always load, as does a diff that will be tested.
        """
        excluded = load_exclusions(project, self.config, trust_uncommitted=self.trust_uncommitted)
        is_kept = bool(self.prove) and (isinstance(project.base, TextTree) or isinstance(project.head, TextTree))
        return lambda path: not is_kept and not is_policy_file(path) and path in excluded


def run_review(target: ReviewTarget, options: ReviewOptions) -> Review:
    """Reviews a change. After Ctrl-C during the model calls it returns what was found, marked as `interrupted`."""
    with span("review") as review_span:
        review = conclude(draft_review(target, options), options)
        describe_review(review_span, review)
    return review


def draft_review(target: ReviewTarget, options: ReviewOptions) -> ReviewDraft:
    """Runs the stages that find and verify faults, which are the ones that take time or money."""
    with span("setup"):
        draft = start_review(target, options)
    prover = None
    if options.prove:
        from reviewlab.engine.prove.prover import Prover  # slow to import, and most reviews run no tests

        prover = Prover(draft.target, draft.config, options.prove)  # fails before any model is paid
    stages.run_reviewers(draft)
    stages.ground_claims(draft)
    stages.merge_findings(draft)
    stages.debate_findings(draft)
    stages.grade_findings(draft)
    stages.finalize_draft(draft)
    if prover:
        add_proof(draft, prover.prove(draft.findings, draft.panel.models))
    if any(map(is_saved, draft.panel.names)):
        from reviewlab.engine.panel.saved_replies import settle_replies

        settle_replies(draft)
    return draft


def conclude(draft: ReviewDraft, options: ReviewOptions) -> Review:
    """Applies the dismissals, gives every file an outcome, and lists the reasons that make the decision."""
    target, config, panel = draft.target, draft.config, draft.panel
    change, project = target.unmasked_change, target.unmasked_project
    findings, dismissed, hints = apply_dismissals(draft.findings, change, project, config.policies)
    advance = list_advance_dismissals(draft.findings, change, project, config)
    config = replace(config, policy_changes=(*config.policy_changes, *advance))
    findings += draft.unplaced
    files = list_outcomes(change, config.policies.excluded, draft.results)
    failures = [*(Reason("failure", gap) for gap in target.gaps), *draft.failures]
    review = Review(
        list_reasons(files, findings, dismissed, failures, target.limits, config, options.accept),
        files,
        tuple(findings),
        (*(dismissal.as_withheld() for dismissal in dismissed), *draft.withheld),
        panel.names,
        sum((spent.usage for spent in panel.spending()), Usage()),
        change.origin,
        (*config.notes, *draft.notes, *hints),
        panel.spending(),
        draft.seconds,
        panel.interrupted,
        draft.line_coverage,
        target.change.title,
        target.change.description,
        target.repository is not None,
    )
    return apply_calibration(review, target.repository) if options.use_calibration else review


def start_review(target: ReviewTarget, options: ReviewOptions) -> ReviewDraft:
    """Loads the settings and builds the reviewers, and returns an empty draft."""
    change, project = target.unmasked_change, target.unmasked_project
    config = load_config(change, project, options.config, trust_uncommitted=options.trust_uncommitted)
    policies = config.policies.with_overrides(rules=dict.fromkeys(options.rules_off, False))
    if options.fail_on:
        policies = policies.with_overrides(fail_on=options.fail_on)
    if project.is_snapshot:
        policies = policies.with_overrides(escalate=())
    config = replace(config, policies=policies)
    panel = make_panel(options.panel, config, options.models)
    return ReviewDraft(target, add_instructions(config, change, project) if panel.models else config, panel)


def add_proof(draft: ReviewDraft, result: ProofResult) -> None:
    draft.findings = result.findings
    draft.notes += result.notes
    draft.withheld += result.withheld
    draft.line_coverage = result.line_coverage
    draft.failures += (Reason("failure", failure) for failure in result.failures)
