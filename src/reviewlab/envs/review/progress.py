"""What an agent has done so far, and the part of its score that needs no labels."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reviewlab.core.review import Decision
from reviewlab.envs.review.models import Mode, ReviewAction
from reviewlab.envs.review.workspace import Workspace
from reviewlab.grading import Comment

# Scores are kept in whole points, so that the rewards of an episode add up.
FULL_MARKS = 10_000
IRRELEVANT_COST = 500
REPEAT_COST = 200
# More would pay for opening files, and not for needing them.
FILES_PAID_FOR = 3


class Worth(NamedTuple):
    diffs: int
    files: int


WORTH: dict[Mode, Worth] = {"graded": Worth(1500, 1000), "review_only": Worth(5000, 2000)}


@dataclass
class Progress:
    """It knows the workspace and not the case, so nothing that it pays can depend on the answer."""

    workspace: Workspace
    worth: Worth
    steps: int = 0
    actions: list[ReviewAction] = field(default_factory=list)
    diffs: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    irrelevant: int = 0
    repeats: int = 0
    decision: Decision | None = None

    @property
    def files_wanted(self) -> int:
        return min(len(self.workspace.relevant), FILES_PAID_FOR)

    @property
    def relevant_files(self) -> int:
        return len(self.files) - self.irrelevant

    @property
    def diff_points(self) -> int:
        return share(self.worth.diffs, len(self.diffs), len(self.workspace.changed))

    @property
    def file_points(self) -> int:
        return share(self.worth.files, self.relevant_files, self.files_wanted)

    @property
    def points(self) -> int:
        return self.diff_points + self.file_points - IRRELEVANT_COST * self.irrelevant - REPEAT_COST * self.repeats

    @property
    def unread(self) -> int:
        """How many changed files were opened in neither form."""
        return len(self.workspace.diffs.keys() - {*self.diffs, *self.files})


def share(points: int, done: float, wanted: int) -> int:
    return int(points * min(done, wanted) // wanted) if wanted else points
