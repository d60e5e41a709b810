"""The errors of the GitHub client."""

from reviewlab.forges.errors import BadToken, Forbidden, NotFound, RateLimited, Rejected, Unavailable
from reviewlab.forges.errors import ForgeError as GitHubError

__all__ = ["BadToken", "Forbidden", "GitHubError", "NotFound", "RateLimited", "Rejected", "Unavailable"]
