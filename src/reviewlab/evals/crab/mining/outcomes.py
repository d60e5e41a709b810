"""Why a pull request gives no triplet. CRAB's reasons are used where one fits; these are the rest."""

from enum import StrEnum

from reviewlab.core.text import one_line
from reviewlab.evals.crab.reasons import FailureReason


class Skip(StrEnum):
    """It is only counted, and gets no entry."""

    NOT_MERGED = "Not merged"
    BY_BOT = "Opened by a bot"
    NO_COMMENT = "No review comment"
    MANY_COMMENTS = "Too many review comments"
    OWN_COMMENT = "Commented on only by its author"
    BOT_COMMENT = "Commented on by a bot"
    NOT_REVISED = "No commit after the comment"
    LEFT = "Left for a later run, by --max-cases"


class Setback(StrEnum):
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


# What may be otherwise on the next run, which therefore tries again.
PASSING = frozenset(
    {
        FailureReason.CANNOT_CLONE,
        FailureReason.CANNOT_UNSHALLOW,
        FailureReason.CANNOT_FETCH,
        FailureReason.CANNOT_CHECK_OUT,
        FailureReason.IN_PROGRESS,
    }
    | {Setback.NO_NETWORK, Setback.NO_TOOL, Setback.CANNOT_BUILD, Setback.WORKER_DIED}
)
NOT_BUILT = "Valid PR! But wasn't built."


class MiningError(Exception):
    """Ends the work on one pull request or repository."""

    def __init__(self, reason: FailureReason | Setback, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail


def in_brief(reason: str, detail: str) -> str:
    """For a line of progress. A tool's first line is often only a heading, so the lines are run together."""
    gist = one_line(" ".join(detail.split()))
    return f"{reason} ({gist[:200]}{'…' * (len(gist) > 200)})" if gist else reason
