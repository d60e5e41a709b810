"""The GitHub client of `--dry-run`."""

from collections.abc import Callable, Iterator
from typing import Any

from reviewlab.forges.errors import ForgeError, NotFound
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.client import GitHub
from reviewlab.integrations.bot.job import JobLog, describe_error


class DryRunClient(GitHub):
    """A GitHub client that prints what it would write, and carries on if GitHub cannot be read."""

    def __init__(self, access: GitHubAccess, log: JobLog) -> None:
        super().__init__(access, on_wait=log.step)
        self._log = log
        self._is_offline = False

    def paginate(self, path: str, /, *, under: str | None = None, **query: str | int) -> Iterator[Any]:
        """What was posted before. Where that cannot be seen, there is taken to be nothing."""
        try:
            yield from () if self._is_offline else super().paginate(path, under=under, **query)
        except NotFound:
            return
        except ForgeError as error:
            self._is_offline = True
            self._log.warn(f"this is shown as a first run, since earlier ones cannot be read: {describe_error(error)}")

    def write(self, method: str, path: str, body: object, *, find_result: Callable[[], Any] | None = None) -> Any:
        self._log.show_write(method, path, body)
        return {}
