"""Why a pull request gives a triplet, or does not."""

from enum import StrEnum

from reviewlab.core.text import one_line


class FailureReason(StrEnum):
    """The values of `reason_for_failure`. Scripts match on CRAB's, so their typos are kept."""

    VALID = "Valid PR!"
    VALID_NOT_COVERED = "Valid PR! But not covered :("
    VALID_NOT_CODE = "Valid PR! But isn't code related though."
    IN_PROGRESS = "Was still being processed"

    NO_DIFFS_BEFORE = "Couldn't get the diffs before the first commit"
    NO_DIFFS_AFTER = "Couldn't get the diffs after the last comment"
    NO_LINES = "There are no line reference for the comment"
    FILE_NOT_IN_PR = "Commented file is not part of the original PR (most like due to a merge of another branch)"
    CANNOT_CLONE = "Couldn't clone the repository"
    CANNOT_UNSHALLOW = "Couldn't ensure the full history of the repo (fetch --unshallow)"
    CANNOT_FETCH = "Couldn't fetch the PR's merge commit"
    CANNOT_CHECK_OUT = "Coudln't checkout the PR's merge commit (even after fetching the pull/<pr_number>/merge)"
    NO_BUILD_FILE = "Couldn't find the build file in the directory"

    NO_TESTS = "No tests found"
    COMPILE_FAILED = "Failed to compile"
    TESTS_FAILED = "Failed to test"
    NO_TEST_RESULTS = "Failed to extract test results"
    NO_COVERAGE_REPORT = "No coverage report was found"
    FILE_NOT_IN_REPORT = "Commented file from the PR was not covered"
    FILE_GONE = "Commented file not found in repo (likely renamed or deleted)"

    # The rest are not among CRAB's.
    NOT_BUILT = "Valid PR! But wasn't built."
    COMMIT_GONE = "The reviewed commit is gone (force-pushed away)"
    NO_CHANGE = "Nothing but upstream work came after the comment"
    TANGLED = "The revision can't be told apart from upstream work"
    NO_REPOSITORY = "The repository is gone or out of reach"
    TOO_LARGE = "The repository is too large"
    NO_DEPENDENCIES = "Couldn't fetch the dependencies"
    NO_NETWORK = "Couldn't reach the dependencies' repositories"
    NO_TOOL = "The build tool isn't installed"
    LIMIT = "The build was stopped at a limit"
    WORKER_DIED = "The worker died"
    CANNOT_BUILD = "Couldn't set up the build"


class SkipReason(StrEnum):
    """Why a pull request is only counted, and gets no entry."""

    NOT_MERGED = "Not merged"
    BY_BOT = "Opened by a bot"
    NO_COMMENT = "No review comment"
    MANY_COMMENTS = "Too many review comments"
    OWN_COMMENT = "Commented on only by its author"
    BOT_COMMENT = "Commented on by a bot"
    NOT_REVISED = "No commit after the comment"
    LEFT = "Left for a later run, by --max-cases"


# Failures that the next run retries.
TRANSIENT = frozenset(
    {
        FailureReason.CANNOT_CLONE,
        FailureReason.CANNOT_UNSHALLOW,
        FailureReason.CANNOT_FETCH,
        FailureReason.CANNOT_CHECK_OUT,
        FailureReason.IN_PROGRESS,
        FailureReason.NO_NETWORK,
        FailureReason.NO_TOOL,
        FailureReason.CANNOT_BUILD,
        FailureReason.WORKER_DIED,
    }
)


class MiningError(Exception):
    """A failure that ends the work on one pull request or repository."""

    def __init__(self, reason: FailureReason, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


def describe_outcome(reason: str, detail: str) -> str:
    """A reason and its details on one line, for progress. A tool's first line alone is often only a heading."""
    gist = one_line(" ".join(detail.split()))
    return f"{reason} ({gist[:200]}{'…' * (len(gist) > 200)})" if gist else reason
