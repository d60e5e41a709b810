"""The `Reviewer` seam."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.project import Project

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.model.batch import Batch
    from reviewlab.engine.reviewers.model.claims import ModelClaim


@dataclass(frozen=True)
class ReviewerResult:
    """What one reviewer has to say. `failed` and `limits` map a path to why it was not read, or not in full depth.

    `unread` maps a file of program source to why this reviewer could not read it as code, through no failure.
    `claims` are a model's findings before grounding, each with the batch that it was shown.
    Each of `errors` gives the cause of a failure and its remedy.
    """

    findings: Sequence[Finding] = ()
    withheld: Sequence[Withheld] = ()
    failed: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    unread: Mapping[str, str] = field(default_factory=dict)
    claims: "Sequence[tuple[ModelClaim, Batch]]" = ()
    errors: Sequence[str] = ()


class Reviewer(Protocol):
    """Whatever reads a change: the builtin rules, an analyser's results, a model or a classifier."""

    @property
    def name(self) -> str: ...

    def review(self, change: Change, project: Project) -> ReviewerResult:
        """Reads every file of `change`, or lists it as failed or unread."""
