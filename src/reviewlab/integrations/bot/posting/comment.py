"""The one comment, found again by its marker and its author."""

from typing import Any

from reviewlab.core.finding import fingerprint
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import NotFound
from reviewlab.forges.github.pulls import PullRequest
from reviewlab.forges.github.records import number_in, text_in
from reviewlab.integrations.bot.options import CHECK_NAME
from reviewlab.integrations.bot.posting.authorship import Author


class LastingComment:
    """Making one looks for it. Each check name has a comment of its own, so that two workflows can share a PR."""

    def __init__(self, github: GitHub, pull: PullRequest, author: Author, name: str) -> None:
        self._github, self._author = github, author
        self._issues = f"/repos/{pull.repository}/issues"
        self._comments = f"{self._issues}/{pull.number}/comments"
        self.marker = "<!-- reviewlab -->" if name == CHECK_NAME else f"<!-- reviewlab {fingerprint(name)} -->"
        self._record = self._find()

    @property
    def body(self) -> str:
        return text_in(self._record, "body")

    def write(self, body: str) -> Any:
        """Returns GitHub's record of it."""
        if (id_ := number_in(self._record, "id")) is not None:
            if body == self.body:
                return self._record
            try:
                return self._github.write(
                    "PATCH", f"{self._issues}/comments/{id_}", {"body": body}, landed=lambda: None
                )
            except NotFound:
                pass  # Someone has just deleted it.
        return self._github.write("POST", self._comments, {"body": body}, landed=self._find)

    def _find(self) -> Any:
        # Only at the very start: other workflows share the author, and may quote anything.
        marked = (each for each in self._github.each(self._comments) if text_in(each, "body").startswith(self.marker))
        return next(filter(self._author.wrote, marked), None)
