"""Hears the whole panel. With no model on it, nothing that models need is imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.review import Decision
from reviewlab.engine.subject import Subject
from reviewlab.engine.terms import Terms
from reviewlab.reviewers.registry import Panel
from reviewlab.reviewers.reviewer import Opinion
from reviewlab.tracing import span


@dataclass(frozen=True)
class Hearing:
    """`findings` are merged and debated. Each of `faults` names the cause and remedy of a model's failure.

    `strays` name a file that is not in the change. There are some only when grounding is off.
    """

    opinions: Mapping[str, Opinion]
    findings: Sequence[Finding]
    withheld: Sequence[Withheld]
    faults: Sequence[str] = ()
    seconds: float = 0.0
    strays: Sequence[Finding] = ()


def hear(panel: Panel, change: Change, subject: Subject, terms: Terms) -> Hearing:
    """The tools go first: they are quick, and bad input to one of them then costs no call."""
    opinions = {}
    for tool in panel.tools:
        with span("read", {"reviewlab.reviewer": tool.name}) as timed:
            opinions[tool.name] = tool.review(change, subject.project)
            if opinions[tool.name].failed:
                timed.fail("incomplete")
    if panel.models:
        from reviewlab.engine.panel.sitting import hear_models

        return hear_models(panel.models, opinions, change, subject, terms)
    findings = [finding for opinion in opinions.values() for finding in opinion.findings]
    if len(opinions) > 1:
        from reviewlab.engine.panel.merging import merge

        findings = merge(findings, change, models=())
    return Hearing(opinions, findings, [held for opinion in opinions.values() for held in opinion.withheld])


def escalated(
    decision: Decision | None, reasons: tuple[str, ...], faults: Sequence[str]
) -> tuple[Decision | None, tuple[str, ...]]:
    """The decision once the models' faults count. An approval's first reason is then no longer the reason."""
    if not faults:
        return decision, reasons
    return "escalate", (*faults, *(reasons if decision in ("reject", "escalate") else reasons[1:]))
