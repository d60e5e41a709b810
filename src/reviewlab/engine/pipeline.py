"""A review, from top to bottom."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewlab.core.finding import Severity, Withheld
from reviewlab.core.review import Review
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.usage import Usage
from reviewlab.engine.calibration import calibrated
from reviewlab.engine.coverage import account, readable_part
from reviewlab.engine.decision import Acceptable, decide, matters_for_a_person
from reviewlab.engine.dismissals import Dismissal, apply_dismissals
from reviewlab.engine.finishing import finished, masked
from reviewlab.engine.panel.hearing import escalated, hear
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.stage import prepare_proof
from reviewlab.engine.recording import describe_review
from reviewlab.engine.subject import Subject
from reviewlab.engine.terms import Terms, terms_for, with_instructions
from reviewlab.reviewers.model.options import PanelOptions
from reviewlab.reviewers.registry import Panel, make_panel
from reviewlab.settings.globs import Globs
from reviewlab.tracing import span


@dataclass(frozen=True)
class Options:
    """What the caller chose for this one review. What is None comes from the settings."""

    panel: Sequence[str] = ("builtin",)
    fail_on: Severity | None = None
    accept: Collection[Acceptable] = ()
    config: Path | None = None
    models: PanelOptions = field(default_factory=PanelOptions)
    prove: RunRequest | None = None
    use_calibration: bool = True
    rules_off: Collection[str] = ()


def run_review(subject: Subject, options: Options) -> Review:
    """After Ctrl-C during the models' part, it still returns what was found, marked as `interrupted`."""
    change, project = subject.change, subject.project
    with span("review") as timed:
        with span("convene"):
            terms, panel = convene(subject, options)
        prove = prepare_proof(subject, terms.settings, options.prove)
        excluded = Globs(terms.settings.exclude)

        hearing = hear(panel, readable_part(change, excluded), subject, terms)
        proven = prove(finished(hearing.findings), panel.models)
        findings, dismissed = apply_dismissals(proven.findings, change, project)
        findings += finished(hearing.strays)

        files = account(change, excluded, hearing.opinions)
        matters = list(matters_for_a_person(change, terms, dismissed))
        decided = decide(files, findings, matters, options.fail_on or terms.settings.fail_on, options.accept)
        decision, reasons = escalated(*decided, [*subject.gaps, *hearing.faults, *proven.failures])
    review = Review(
        decision,
        reasons,
        files,
        tuple(findings),
        (*map(_as_withheld, dismissed), *(Withheld(masked(each.finding), each.why) for each in hearing.withheld)),
        panel.names,
        sum((each.usage for each in panel.spending()), Usage()),
        change.origin,
        (*terms.notes, *(note for opinion in hearing.opinions.values() for note in opinion.notes), *proven.notes),
        panel.spending(),
        hearing.seconds,
        panel.interrupted,
    )
    describe_review(timed, review, has_faults=bool(subject.gaps or hearing.faults or proven.failures))
    return calibrated(review) if options.use_calibration else review


def convene(subject: Subject, options: Options) -> tuple[Terms, Panel]:
    terms = terms_for(subject.change, subject.project, options.config)
    if options.rules_off:
        rules = {**terms.settings.rules, **dict.fromkeys(options.rules_off, False)}
        terms = replace(terms, settings=replace(terms.settings, rules=rules))
    panel = make_panel(options.panel, terms.settings, options.models)
    return with_instructions(terms, subject.change, subject.project) if panel.models else terms, panel


def _as_withheld(dismissal: Dismissal) -> Withheld:
    return Withheld(dismissal.finding, mask_secrets(dismissal.why), added_by_change=dismissal.is_new)
