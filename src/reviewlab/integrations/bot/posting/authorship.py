"""Telling the bot's own comments from others, since anyone can type its marker."""

from functools import cached_property

from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import BadToken, Forbidden, NotFound
from reviewlab.forges.github.records import text_in

_ACTIONS = "github-actions[bot]"


class Author:
    def __init__(self, github: GitHub, login: str | None) -> None:
        self._github, self._given = github, login

    @cached_property
    def login(self) -> str:
        """Only a person's token can be asked whose it is. An app other than Actions has to be named."""
        try:
            return self._given or text_in(self._github.get("/user"), "login") or _ACTIONS
        except (BadToken, Forbidden, NotFound):
            return _ACTIONS

    def wrote(self, record: object) -> bool:
        return text_in(record, "user", "login").lower() == self.login.lower()

    def is_another_app(self, posted: object) -> bool:
        """Whether what was just posted came out under a name that the next run would not know."""
        login = text_in(posted, "user", "login")
        return login.endswith("[bot]") and login.lower() != (self._given or _ACTIONS).lower()
