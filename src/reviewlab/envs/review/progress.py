"""What an agent has done so far, and the part of its score that needs no labels."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reviewlab.core.review import Decision
from reviewlab.envs.review.models import Mode, ReviewAction
from reviewlab.envs.review.workspace import TaskWorkspace
from reviewlab.grading.comment import Comment

# Scores are kept in whole points, so that the rewards of an episode add up.
MAX_POINTS = 10_000
IRRELEVANT_COST = 500
REPEAT_COST = 200
# More would pay for opening files, and not for needing them.
_MAX_FILES_WANTED = 3


class InspectionPoints(NamedTuple):
    """The most points for opening diffs and for opening files."""

    diffs: int
    files: int


INSPECTION_POINTS: dict[Mode, InspectionPoints] = {
    "graded": InspectionPoints(1500, 1000),
    "review_only": InspectionPoints(5000, 2000),
}


@dataclass
class EpisodeProgress:
    """What an agent has done in an episode. It has no access to the labels, so its points cannot reveal them."""

    workspace: TaskWorkspace
    max_points: InspectionPoints
    steps: int = 0
    actions: list[ReviewAction] = field(default_factory=list)
    diffs: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    repeats: int = 0
    decision: Decision | None = None

    def record(self, seen: list[Any], item: object) -> None:
        """Adds `item` to one of these lists, or counts a repeat if it is there."""
        if item in seen:
            self.repeats += 1
        else:
            seen.append(item)

    @property
    def irrelevant(self) -> list[str]:
        """The needless files of the case. Nothing says which of a whole tree's are needed, so those cost nothing."""
        return [path for path in self.files if path in self.workspace.files and path not in self.workspace.relevant]

    @property
    def code_files(self) -> int:
        """How many relevant files were opened, besides policies."""
        return len(self.workspace.relevant.intersection(self.files) - self.workspace.policies)

    @property
    def code_files_wanted(self) -> int:
        return min(len(self.workspace.changed), _MAX_FILES_WANTED)

    @property
    def has_read_policy(self) -> bool:
        return not self.workspace.policies.isdisjoint(self.files)

    @property
    def diff_points(self) -> int:
        return prorate(self.max_points.diffs, len(self.diffs), len(self.workspace.changed))

    @property
    def file_points(self) -> int:
        """The points for opening files. A policy counts as one more file, which no other can replace."""
        wanted = self.code_files_wanted
        opened = min(self.code_files, wanted) + self.has_read_policy
        return prorate(self.max_points.files, opened, wanted + bool(self.workspace.policies))

    @property
    def points(self) -> int:
        """The score so far. It is never below 0, though a penalty that this hides still counts later."""
        costs = IRRELEVANT_COST * len(self.irrelevant) + REPEAT_COST * self.repeats
        return max(self.diff_points + self.file_points - costs, 0)

    @property
    def unread(self) -> int:
        """How many changed files were opened in neither form."""
        return len(self.workspace.diffs.keys() - {*self.diffs, *self.files})


def prorate(points: int, done: float, wanted: int) -> int:
    """Returns the share `done / wanted` of `points`, and at most all of them."""
    return int(points * min(done, wanted) // wanted) if wanted else points
