"""The `Reviewer` protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import TYPE_CHECKING, Protocol

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.project import Project
from reviewlab.core.records import frozen

if TYPE_CHECKING:
    from reviewlab.engine.reviewers.model.batch import Batch
    from reviewlab.engine.reviewers.model.claims import ModelClaim


@frozen
class ReviewerResult:
    """One reviewer's result. `failed` and `limits` map a path to why it was not read, or not in full depth.

    `unread` maps a source file to why this reviewer cannot read it as code, which is not a failure. `claims` are a
    model's findings before grounding, each with the batch that it saw, and `withdrawn` those that it gave up after
    look-ups. Each of `errors` gives a cause and a remedy.
    """

    findings: Sequence[Finding] = ()
    withheld: Sequence[Withheld] = ()
    failed: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    unread: Mapping[str, str] = field(default_factory=dict)
    claims: "Sequence[tuple[ModelClaim, Batch]]" = ()
    errors: Sequence[str] = ()
    withdrawn: "Sequence[tuple[ModelClaim, Batch]]" = ()


class Reviewer(Protocol):
    """Whatever reads a change: the builtin rules, an analyser's results, a model or a classifier."""

    @property
    def name(self) -> str: ...

    def review(self, change: Change, project: Project) -> ReviewerResult:
        """Reads every file of `change`, or lists it as failed or unread."""
