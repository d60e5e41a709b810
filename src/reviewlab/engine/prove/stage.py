"""The pipeline's way in. Without `--prove`, nothing that runs tests is imported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from reviewlab.core.finding import Finding
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.settings.schema import Settings

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.model.pool import ModelPool


@dataclass
class Proven:
    """`findings` are all of the review's. Each of `failures` gives a cause and a remedy, and must escalate."""

    findings: list[Finding]
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def prepare_proof(
    subject: ReviewTarget, settings: Settings, request: RunRequest | None
) -> "Callable[[Sequence[Finding], ModelPool | None], Proven]":
    """Refuses now what cannot work, before any model is paid."""
    if request is None:
        return lambda findings, models: Proven(list(findings))
    from reviewlab.engine.prove.prover import Prover

    return Prover(subject, settings, request).prove
