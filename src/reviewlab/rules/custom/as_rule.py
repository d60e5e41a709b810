"""Describes one of a project's own rules as the builtin ones are described."""

from reviewlab.rules.custom.definition import CustomRule
from reviewlab.rules.rule import Rule

_CONFIDENCE = 0.9  # a match is certain, and the team has said that it matters


def as_rule(own: CustomRule) -> Rule:
    effect = "requires this code" if own.when == "removed" else "forbids this code"
    return Rule(
        name=own.name,
        summary=" ".join(own.message.split()) or "It has no message.",
        reason=own.note or f"The project's rule at {own.place} {effect}.",
        advice=f"See {own.url}" if own.url else "",
        bad=(),
        category=own.category,
        severity=own.severity,
        confidence=_CONFIDENCE,
        languages=(own.language,),
        on_by_default=own.is_on,
    )
