"""`--dry-run`: a client that prints what it would write, and does without GitHub if it must."""

from collections.abc import Callable, Iterator
from typing import Any

from reviewlab.forges.github.access import Access
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import GitHubError, NotFound
from reviewlab.integrations.bot.log import JobLog, describe


class DryRunClient(GitHub):
    def __init__(self, access: Access, log: JobLog) -> None:
        super().__init__(access, tell=log.step)
        self._log = log
        self._is_cut_off = False

    def each(self, path: str, *, under: str | None = None, **query: str | int) -> Iterator[Any]:
        """What was posted before. Where that cannot be seen, there is taken to be nothing."""
        try:
            yield from () if self._is_cut_off else super().each(path, under=under, **query)
        except NotFound:
            return
        except GitHubError as error:
            self._is_cut_off = True
            self._log.warn(f"this is shown as a first run, since earlier ones cannot be read: {describe(error)}")

    def write(self, method: str, path: str, body: object, *, landed: Callable[[], Any] | None = None) -> Any:
        self._log.print("\n".join([f"=== Would {method} {path}", *_lines(body), ""]))
        return {}


def _lines(record: Any) -> Iterator[str]:
    """Markdown is printed as it is, so that it can be read, or pasted into a preview."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _lines(value)
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from (f"--- {name} {number} of {len(value)}", *_lines(item))
        else:
            yield f"{name}:\n{value}" if "\n" in str(value) else f"{name}: {value}"
