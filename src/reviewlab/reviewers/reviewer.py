"""The `Reviewer` seam."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from reviewlab.core.change import Change
from reviewlab.core.finding import Finding, Withheld
from reviewlab.core.project import Project


@dataclass(frozen=True)
class Opinion:
    """What one reviewer has to say. `failed` and `limits` map a path to why it was not read, or not in full depth.

    `unread` maps a file of program source to why this reviewer could not read it as code, through no failure.
    """

    findings: Sequence[Finding] = ()
    withheld: Sequence[Withheld] = ()
    failed: Mapping[str, str] = field(default_factory=dict)
    limits: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()
    unread: Mapping[str, str] = field(default_factory=dict)


class Reviewer(Protocol):
    """A tool whose findings need no grounding. Models are asked through `reviewers.model` instead."""

    @property
    def name(self) -> str: ...

    def review(self, change: Change, project: Project) -> Opinion:
        """Reads every file of `change`, or lists it as failed."""
