"""A review, from top to bottom."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.finding import Severity, Withheld
from reviewlab.core.review import Review
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.usage import Usage
from reviewlab.engine.coverage import account, readable_part
from reviewlab.engine.decision import Acceptable, decide, matters_for_a_person
from reviewlab.engine.dismissals import Dismissal, apply_dismissals
from reviewlab.engine.finishing import finished, masked
from reviewlab.engine.subject import Subject
from reviewlab.engine.terms import terms_for
from reviewlab.reviewers.registry import make_panel
from reviewlab.settings.globs import Globs
from reviewlab.tracing import span


@dataclass(frozen=True)
class Options:
    """What the caller chose for this one review. What is None comes from the settings."""

    panel: Sequence[str] = ("builtin",)
    fail_on: Severity | None = None
    accept: Collection[Acceptable] = ()
    config: Path | None = None


def run_review(subject: Subject, options: Options) -> Review:
    change, project = subject.change, subject.project
    with span("review"):
        terms = terms_for(change, project, options.config)
        excluded = Globs(terms.settings.exclude)
        readable = readable_part(change, excluded)

        opinions = {each.name: each.review(readable, project) for each in make_panel(options.panel, terms.settings)}
        findings = finished(finding for opinion in opinions.values() for finding in opinion.findings)
        withheld = [held for opinion in opinions.values() for held in opinion.withheld]
        findings, dismissed = apply_dismissals(findings, change, project)

        files = account(change, excluded, opinions)
        matters = list(matters_for_a_person(change, terms, dismissed))
        decision, reasons = decide(files, findings, matters, options.fail_on or terms.settings.fail_on, options.accept)
    return Review(
        decision,
        reasons,
        files,
        tuple(findings),
        (*map(_as_withheld, dismissed), *(Withheld(masked(each.finding), each.why) for each in withheld)),
        tuple(opinions),
        sum((opinion.usage for opinion in opinions.values()), Usage()),
        change.origin,
        (*terms.notes, *(note for opinion in opinions.values() for note in opinion.notes)),
    )


def _as_withheld(dismissal: Dismissal) -> Withheld:
    return Withheld(dismissal.finding, mask_secrets(dismissal.why), added_by_change=dismissal.is_new)
