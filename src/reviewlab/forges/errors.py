"""The errors of a forge's client."""

from reviewlab.core.errors import ReviewlabError


class ForgeError(ReviewlabError):
    """A failed request. `status` is None if there was no response. `details` are the response's `errors`."""

    def __init__(self, cause: str, remedy: str = "", status: int | None = None, details: tuple[str, ...] = ()) -> None:
        super().__init__(cause, remedy)
        self.status = status
        self.details = details


class BadToken(ForgeError):
    """401: the token is not valid, so every other request will fail too."""


class Forbidden(ForgeError):
    """403 or 451, for a reason other than a rate limit."""


class NotFound(ForgeError):
    """404 or 410. A forge also says this of what the token may not see."""


class Rejected(ForgeError):
    """400, 406 or 422: the request was understood, and is too large or not valid."""


class RateLimited(ForgeError):
    """The rate limit would not lift within the longest wait allowed."""


class Unavailable(ForgeError):
    """No usable response, after every retry. A write that ends this way may have been carried out."""
