"""What can go wrong in asking GitHub."""

from reviewlab.core.errors import ReviewlabError


class GitHubError(ReviewlabError):
    """`status` is None where there was no answer. `details` are the answer's `errors`, each as one line."""

    def __init__(self, cause: str, remedy: str = "", status: int | None = None, details: tuple[str, ...] = ()) -> None:
        super().__init__(cause, remedy)
        self.status = status
        self.details = details


class BadToken(GitHubError):
    """401: no other request will do better."""


class Forbidden(GitHubError):
    """403 or 451, for a reason other than a rate limit."""


class NotFound(GitHubError):
    """404 or 410. GitHub also says this of what the token may not see."""


class Rejected(GitHubError):
    """406 or 422: the request was understood, and is too large or not valid."""


class RateLimited(GitHubError):
    """The limit would not lift within the client's patience."""


class Unavailable(GitHubError):
    """No usable answer, after every retry. A write that ends so may have been carried out."""
