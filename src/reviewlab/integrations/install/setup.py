"""What the user chose for a review in CI or before each commit."""

import re
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.reviewers.model.options import resolve_model
from reviewlab.integrations.install.source import Source
from reviewlab.llm.endpoint.access import Vendor
from reviewlab.llm.endpoint.base import Endpoint
from reviewlab.llm.registry import load_provider

_REVIEWERS_IN_CI = ("builtin", "anthropic", "openai", "classifier")
_MODEL = r"(?!builtin:)\w+:\w[\w.:/@+-]*"


@dataclass(frozen=True)
class Setup:
    """`setup_command` installs what the tests need. An empty `pipeline` is chosen from the project's CI file."""

    root: Path
    source: Source
    fail_on: str = ""
    test_command: str = ""
    setup_command: str = ""
    pipeline: str = ""
    panel: str = ""

    def __post_init__(self) -> None:
        for name in self._names:
            if (kind := name.partition(":")[0]) not in _REVIEWERS_IN_CI:
                remedy = f"Choose from: {', '.join(_REVIEWERS_IN_CI)}. For another, edit the file afterwards."
                raise ReviewlabError(f"the job that install writes cannot run the reviewer '{kind}'", remedy)
            if name != "builtin" and not re.fullmatch(_MODEL, name):
                raise ReviewlabError(f"'{name}' is not a reviewer", "Write builtin, or a model as anthropic:MODEL.")

    @property
    def _names(self) -> list[str]:
        return list(filter(None, map(str.strip, self.panel.split(","))))

    @property
    def vendors(self) -> list[Vendor]:
        """Those whose key the job needs."""
        providers = (load_provider(resolve_model(name).partition(":")[0]) for name in self._names if name != "builtin")
        return list(dict.fromkeys(provider.vendor for provider in providers if issubclass(provider, Endpoint)))

    @property
    def inputs(self) -> dict[str, str]:
        """The bot's flags that have a value, by their names in the action."""
        given = {"with": ",".join(self._names), "fail-on": self.fail_on, "test-command": self.test_command}
        return {name: value for name, value in given.items() if value}

    @property
    def flags(self) -> list[str]:
        return [word for name, value in self.inputs.items() for word in (f"--{name}", value)]
