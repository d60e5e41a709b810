"""The stages that build a review's draft. Model code is imported only when the panel has a model."""

import time
from collections.abc import Callable
from dataclasses import field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.line_coverage import LineCoverage
from reviewlab.core.project import Project
from reviewlab.core.records import record
from reviewlab.core.review import Reason
from reviewlab.core.text import count
from reviewlab.engine.finishing import Scrubber, finalize_findings
from reviewlab.engine.foreign_code import review_own_code
from reviewlab.engine.outcomes import select_reviewable
from reviewlab.engine.policy import EffectiveConfig
from reviewlab.engine.reviewers.registry import Panel, is_analyser, is_model
from reviewlab.engine.reviewers.reviewer import Reviewer, ReviewerResult
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.telemetry import span

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.classifier.reviewer import Classifier
    from reviewlab.engine.reviewers.model.batch import PromptContext
    from reviewlab.engine.reviewers.model.leads import Lead
    from reviewlab.engine.reviewers.model.pool import ModelPool
    from reviewlab.engine.reviewers.model.reviewer import ModelReviewer

_Result = TypeVar("_Result")


@record
class ReviewDraft:
    """A review before its dismissals and its decision. Each stage adds to it.

    `unplaced` findings name a file outside the change, which happens only with grounding off. `context` is what the
    models were shown, and `seconds` how long their part took.
    """

    target: ReviewTarget
    config: EffectiveConfig
    panel: Panel
    context: "PromptContext | None" = None
    results: dict[str, ReviewerResult] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    unplaced: list[Finding] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    failures: list[Reason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0
    line_coverage: LineCoverage | None = None

    @cached_property
    def scrubber(self) -> Scrubber:
        return Scrubber(self.target.unmasked_change, self.target.unmasked_project)

    def select_files(self, *, with_lock_files: bool = False) -> ReviewTarget:
        """The target, narrowed to the files that reviewers should read."""
        excluded = self.config.policies.excluded
        change = select_reviewable(self.target.unmasked_change, excluded, with_lock_files=with_lock_files)
        return replace(self.target, unmasked_change=change)


def run_reviewers(draft: ReviewDraft) -> None:
    """Runs the local tools, then all the models at once. In that order, bad input to a tool costs no model call."""
    for tool in draft.panel.tools:
        draft.results[tool.name] = _run_tool(draft, tool)
    if pool := draft.panel.models:
        target = draft.select_files()
        context = draft.context = prepare_context(draft, target, pool)
        models = _run_shielded(draft, partial(make_model_reviewers, pool, context, draft.config))
        names = [model.name for model in models]
        pool.log(f"Asking {', '.join(names)} about {count(len(context.listings), 'file')}")
        jobs = [partial(_run_reviewer, model, target.change, target.project) for model in models]
        draft.results.update(zip(names, _run_shielded(draft, partial(pool.run, jobs)), strict=True))
    for result in draft.results.values():
        draft.findings += result.findings
        draft.withheld += result.withheld
        draft.notes += result.notes
    if draft.config.custom_rules and "builtin" not in draft.results:
        draft.notes.append("The project's own rules did not run, since `builtin` is not among the reviewers.")
    errors = dict.fromkeys(error for result in draft.results.values() for error in result.errors)
    draft.failures += (Reason("failure", error) for error in errors)


def ground_claims(draft: ReviewDraft) -> None:
    """Keeps a model's claim as a finding only if the code that it quotes is at a changed line."""
    if not (draft.context and (pool := draft.panel.models)):
        return
    from reviewlab.engine.panel.grounding import ClaimGrounder

    # Checked against no file, each claim comes back withheld, just as it was stated.
    grounder = ClaimGrounder(draft.context.listings if pool.options.grounding else {})
    claims = [(claim, batch, name) for name, result in draft.results.items() for claim, batch in result.claims]
    with span("ground"):
        results = _run_shielded(draft, lambda: [grounder.check(*claim) for claim in claims])
    for result in results:
        if isinstance(result, Finding):
            draft.findings.append(result)
        elif pool.options.grounding:
            draft.withheld.append(replace(result, kind="ungrounded"))
        else:
            is_in_change = result.finding.path in draft.target.change.by_path
            (draft.findings if is_in_change else draft.unplaced).append(result.finding)
    for name, read in draft.results.items():
        for claim, batch in read.withdrawn:
            finding = (
                checked.finding if isinstance(checked := grounder.check(claim, batch, name), Withheld) else checked
            )
            draft.withheld.append(Withheld(finding, f"{name} withdrew it after looking at more code", "refuted"))


def merge_findings(draft: ReviewDraft) -> None:
    """Merges the findings that make the same claim about the same lines."""
    if len(draft.results) > 1 or draft.panel.models:
        from reviewlab.engine.panel.merging import merge

        models = list(filter(is_model, draft.results))
        with span("merge"):
            draft.findings = _run_shielded(draft, partial(merge, draft.findings, draft.target.change, models))


def debate_findings(draft: ReviewDraft) -> None:
    """Has models challenge each other's uncertain findings."""
    if not (draft.context and (pool := draft.panel.models)):
        return
    from reviewlab.engine.panel.debate import debate

    findings = list(map(draft.scrubber.scrub_finding, draft.findings))  # models are shown what rules found
    challengers = [name for name in pool.clients if not draft.results[name].failed]
    # A debate judges the findings that were made, and has no use for further questions.
    context = replace(draft.context, leads=[lead for lead in draft.context.leads if lead.is_certain])
    outcomes, errors = _run_shielded(draft, partial(debate, findings, challengers, pool, context))
    draft.findings = [outcome for outcome in outcomes if isinstance(outcome, Finding)]
    draft.withheld[:0] = (outcome for outcome in outcomes if isinstance(outcome, Withheld))
    draft.failures += (Reason("failure", error) for error in errors)


def grade_findings(draft: ReviewDraft) -> None:
    """Keeps what models are not sure of from blocking."""
    if pool := draft.panel.models:
        from reviewlab.engine.panel.severity import lower_if_doubtful

        draft.findings = [lower_if_doubtful(finding, pool.clients) for finding in draft.findings]


def finalize_draft(draft: ReviewDraft) -> None:
    """Masks secrets in the findings, sorts them, and makes their fingerprints unique."""
    draft.findings = finalize_findings(draft.findings, draft.scrubber)
    draft.unplaced = finalize_findings(draft.unplaced, draft.scrubber)
    draft.withheld = [replace(held, finding=draft.scrubber.scrub_finding(held.finding)) for held in draft.withheld]


def prepare_context(draft: ReviewDraft, target: ReviewTarget, pool: "ModelPool") -> "PromptContext":
    """Gathers what the models will be shown, once for all of them."""
    from reviewlab.engine.reviewers.model.batch import PromptContext, gather_context, shows_evidence
    from reviewlab.engine.reviewers.model.listing import Listing

    change, config = target.change, draft.config
    if (chosen := pool.options.files) is not None:
        change = replace(change, files=tuple(file for file in change.files if file.path in chosen))
    try:
        if pool.clients:
            # The index masks each file itself, as it reads it.
            context = gather_context(
                change, target.unmasked_project, config.policies, config.instruction_tree, pool.options
            )
            return replace(context, leads=_find_leads(draft, target)) if shows_evidence(pool.options) else context
    except KeyboardInterrupt:
        pool.interrupt()
    # Classifiers are shown hunks and nothing else.
    return PromptContext({file.path: Listing(file) for file in change.files})


def make_model_reviewers(
    pool: "ModelPool", context: "PromptContext", config: EffectiveConfig
) -> "list[ModelReviewer | Classifier]":
    from reviewlab.engine.reviewers.classifier.reviewer import Classifier
    from reviewlab.engine.reviewers.model.reviewer import ModelReviewer

    return [
        *(ModelReviewer(client, pool, context) for client in pool.clients.values()),
        *(Classifier(name, pool, context, config.policies) for name in pool.classifiers),
    ]


def _find_leads(draft: ReviewDraft, target: ReviewTarget) -> "list[Lead]":
    """The rules run for this even if `builtin` is not on the panel, so that a prompt never depends on who else is."""
    from reviewlab.engine.reviewers.builtin import BuiltinReviewer
    from reviewlab.engine.reviewers.model.leads import list_leads

    policies = draft.config.policies
    if (result := draft.results.get(BuiltinReviewer.name)) is None:
        result = _run_tool(draft, BuiltinReviewer(policies, draft.config.custom_rules))
    return list_leads(result, target.unmasked_change, target.unmasked_project, policies)


def _run_tool(draft: ReviewDraft, tool: Reviewer) -> ReviewerResult:
    # Rules must see a secret to report it. `finalize_draft` masks what they quote.
    target = draft.select_files(with_lock_files=is_analyser(tool.name))
    change, project = target.unmasked_change, target.unmasked_project
    review = partial(_run_reviewer, tool, project=project)
    is_own = not is_analyser(tool.name)  # a scanner of dependencies is there to report on libraries
    return review_own_code(review, change, project, draft.config.policies) if is_own else review(change)


def _run_reviewer(reviewer: Reviewer, change: Change, project: Project) -> ReviewerResult:
    with span("read", {"reviewlab.reviewer": reviewer.name}) as read_span:
        result = reviewer.review(change, project)
        if result.failed:
            read_span.fail("incomplete")
    return result


def _run_shielded(draft: ReviewDraft, work: Callable[[], _Result]) -> _Result:
    """Runs `work` on another thread, so that Ctrl-C ends the models' calls and the stage still gives its result."""
    if not (pool := draft.panel.models):
        return work()
    began = time.monotonic()
    [result] = pool.run([work])
    draft.seconds += time.monotonic() - began
    if pool.interrupted and draft.target.repository:
        # Ctrl-C also ends git's reader, which starts again when it is next needed.
        draft.target.repository.stop_reader()
    return result
