"""What the user chose for a review in CI or before each commit."""

from dataclasses import dataclass
from pathlib import Path

from reviewlab.integrations.install.source import Source


@dataclass(frozen=True)
class Setup:
    """`setup_command` installs what the tests need. An empty `pipeline` is chosen from the project's CI file."""

    root: Path
    source: Source
    fail_on: str = ""
    test_command: str = ""
    setup_command: str = ""
    pipeline: str = ""

    @property
    def inputs(self) -> dict[str, str]:
        """The bot's flags that have a value, by their names in the action."""
        given = {"fail-on": self.fail_on, "test-command": self.test_command}
        return {name: value for name, value in given.items() if value}

    @property
    def flags(self) -> list[str]:
        return [word for name, value in self.inputs.items() for word in (f"--{name}", value)]
