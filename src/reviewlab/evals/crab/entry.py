"""One pull request of a dataset. Names and order are CRAB's; `extra` holds the keys that neither tool knows."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal

from reviewlab.core.change import Side
from reviewlab.core.finding import Category

FORMAT = 1

LineCoverage = Literal["covered", "missed", "not executable", "unknown"]
Patches = dict[str, str | None]  # as GitHub gives them: from the first `@@`, and None where it has none

# What CRAB stores in place of contents that are not text.
BINARY_FROM_API = "Binary content (from API), to be ignored"
BINARY_FROM_DISK = "Binary file (from filesystem), to be ignored"
SUBMODULE = "File listed in PR is a directory (likely a submodule), to be ignored"
PLACEHOLDERS = frozenset({BINARY_FROM_API, BINARY_FROM_DISK, SUBMODULE})


@dataclass(frozen=True)
class Selection:
    """A curator's answers. The second is None until it has been asked."""

    comment_suggests_change: bool
    diff_after_address_change: bool | None = None
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Metadata:
    """What is known of the pull request as a whole.

    `reason_for_failure`, a `FailureReason`, is set for successes too.
    """

    id: str
    repo: str
    pr_number: int
    pr_title: str = ""
    pr_body: str | None = None
    merge_commit_sha: str | None = ""
    is_covered: bool | None = None
    is_code_related: bool | None = None
    successful: bool | None = None
    build_system: str = ""
    reason_for_failure: str = ""
    last_cmd_error_msg: str = ""
    selection: Selection | None = None
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class File:
    """A changed file.

    An absent side is "". `coverage` maps a report's path to a percentage, for the commented file alone.
    """

    is_code_related: bool = False
    coverage: dict[str, float] = field(default_factory=dict)
    content_before_pr: str = ""
    content_after_pr: str = ""
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class CrabComment:
    """A review comment. `from_` is None for a comment on one line."""

    body: str
    file: str
    from_: int | None = None
    to: int | None = None
    paraphrases: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def lines(self) -> tuple[int, int] | None:
        """The first and last commented lines."""
        given = [line for line in (self.from_, self.to) if line is not None]
        return (min(given), max(given)) if given else None


@dataclass(frozen=True)
class Facts:
    """What CRAB's schema has no place for, kept under the entry's key `reviewlab`. None means unknown.

    `reviewed_paths` are the changed files that the reviewer saw: each is a key of `diffs_before` and of `files`.
    Of those, `added` and `deleted` tell an absent side from an empty one, and `renamed` maps a path to its old name.
    The last three are a curator's: `diffs_after` as it was before hunks were dropped or edited, the hunks judged so
    far in an entry that was left half done ("" for a dropped one), and the kind of fault that the comment names.
    """

    format: int = FORMAT
    side: Side | None = None
    reviewed_commit: str | None = None
    merge_base: str | None = None
    head_commit: str | None = None
    reason: str | None = None
    coverage: LineCoverage | None = None
    reviewed_paths: list[str] | None = None
    added: list[str] | None = None
    deleted: list[str] | None = None
    renamed: dict[str, str] | None = None
    uncurated_diffs_after: Patches | None = None
    judged_hunks: list[str] | None = None
    category: Category | None = None
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class DatasetEntry:
    """One pull request.

    `diffs_before` leads from the base to the code that was reviewed, and `diffs_after` on to the revised code.
    """

    metadata: Metadata
    files: dict[str, File] = field(default_factory=dict)
    diffs_before: Patches = field(default_factory=dict)
    comments: list[CrabComment] = field(default_factory=list)
    diffs_after: Patches = field(default_factory=dict)
    reviewlab: Facts | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.metadata.id

    @property
    def link(self) -> str:
        return f"https://github.com/{self.metadata.repo}/pull/{self.metadata.pr_number}"

    @property
    def facts(self) -> Facts:
        return self.reviewlab or Facts()

    @property
    def suggests_change(self) -> bool:
        selection = self.metadata.selection
        return bool(self.comments and selection and selection.comment_suggests_change)

    @property
    def is_addressed(self) -> bool:
        selection = self.metadata.selection
        return bool(self.comments and selection and selection.diff_after_address_change)

    @property
    def is_refinement_task(self) -> bool:
        return self.is_addressed and bool(self.metadata.is_covered)

    @property
    def whole_diffs_after(self) -> Patches:
        """`diffs_after`, with the hunks that a curator dropped."""
        return self.diffs_after if self.facts.uncurated_diffs_after is None else self.facts.uncurated_diffs_after


@dataclass(frozen=True)
class Dataset:
    """The entries of a dataset file, and its other top-level keys."""

    entries: list[DatasetEntry]
    extra: dict[str, Any] = field(default_factory=dict)


def stable_id(repo: str, pr_number: int) -> str:
    """A pull request's id: 32 hex digits as in CRAB, but the same on every run."""
    return hashlib.sha256(f"{repo.lower()}#{pr_number}".encode()).hexdigest()[:32]
