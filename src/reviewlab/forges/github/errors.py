"""The errors of the GitHub client."""

from reviewlab.core.errors import ReviewlabError


class GitHubError(ReviewlabError):
    """A failed request. `status` is None if there was no response. `details` are the response's `errors`."""

    def __init__(self, cause: str, remedy: str = "", status: int | None = None, details: tuple[str, ...] = ()) -> None:
        super().__init__(cause, remedy)
        self.status = status
        self.details = details


class BadToken(GitHubError):
    """401: the token is not valid, so every other request will fail too."""


class Forbidden(GitHubError):
    """403 or 451, for a reason other than a rate limit."""


class NotFound(GitHubError):
    """404 or 410. GitHub also says this of what the token may not see."""


class Rejected(GitHubError):
    """406 or 422: the request was understood, and is too large or not valid."""


class RateLimited(GitHubError):
    """The rate limit would not lift within the longest wait allowed."""


class Unavailable(GitHubError):
    """No usable response, after every retry. A write that ends this way may have been carried out."""
