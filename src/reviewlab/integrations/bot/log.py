"""The job's log and its summary page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import MASK, mask_secrets
from reviewlab.core.text import one_line
from reviewlab.integrations.bot.options import variable


@dataclass(frozen=True)
class JobLog:
    """`show` and `tell` make workflow commands inert. `send_command` takes the name and message of one of ours."""

    show: Callable[[str], None]
    tell: Callable[[str], None]
    send_command: Callable[[str, str], None]
    is_dry_run: bool

    def step(self, text: str) -> None:
        self.tell(f"reviewlab: {one_line(text)}")

    def warn(self, text: str) -> None:
        """In Actions it is also shown on the run's page."""
        if variable("GITHUB_ACTIONS"):
            self.send_command("warning title=reviewlab", one_line(mask_secrets(text)).replace("%", "%25"))
        else:
            self.tell(f"warning: {one_line(text)}")

    def print(self, text: str) -> None:
        self.show(f"{text}\n")

    def summarise(self, markdown: str) -> bool:
        """Whether there is a summary page, and it was written."""
        if self.is_dry_run or not (path := variable("GITHUB_STEP_SUMMARY")):
            return False
        try:
            with Path(path).open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(f"{markdown}\n")
        except OSError as error:
            self.warn(f"cannot write the job summary {path}: {error.strerror}")
            return False
        return True


def describe(error: Exception) -> str:
    """Any failure in words that may be published."""
    is_foreseen = isinstance(error, ReviewlabError | OSError)
    text = mask_secrets(str(error) if is_foreseen else f"a bug in reviewlab: {type(error).__name__}: {error}")
    for key in (variable("GITHUB_TOKEN"), variable("OPENAI_API_KEY")):
        text = text.replace(key, MASK) if len(key) > len(MASK) else text
    return text
