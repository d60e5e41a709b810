"""How sure models must be for their finding to block a change. docs/figures.md has the trial behind the threshold."""

from collections.abc import Collection
from dataclasses import replace

from reviewlab.core.finding import Evidence, Finding
from reviewlab.engine.reviewers.model.claims import BLOCKING_CONFIDENCE


def lower_if_doubtful(finding: Finding, models: Collection[str]) -> Finding:
    """Makes a finding minor if only models report it, their joint confidence is low, and no debate upheld it."""
    is_sure = finding.confidence >= BLOCKING_CONFIDENCE or finding.debate == "upheld"
    if finding.severity == "minor" or is_sure or not set(finding.reviewers) <= set(models):
        return finding
    why = f"rated {finding.severity}, and lowered since its confidence is under {BLOCKING_CONFIDENCE}"
    return replace(finding, severity="minor", evidence=(*finding.evidence, Evidence(why)))
