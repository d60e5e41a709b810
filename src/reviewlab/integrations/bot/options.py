"""The bot's options, from flags, the environment and `--env-file`."""

import os
import re
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path

from dotenv.parser import parse_stream

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import is_saved
from reviewlab.core.text import decode
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.prove.request import RunRequest
from reviewlab.runtime.inputs import read_input

CHECK_NAME = "reviewlab"
MAX_STEPS = 6
_TD_LABEL = "td-agent"
_TD_MAX_FILES = 10
MAX_INPUT_BYTES = 30_000_000  # GitHub sends no payload above 25 MB
_COMMAND = re.compile(r"""(?:export\s+)?(\w+)\s*=\s*((["']).*\3.*?)(?:\s+#.*)?""")
_CURLY_QUOTES = ("\u201c", "\u2018")


@dataclass(frozen=True)
class BotOptions:
    """The bot's flags. `is_gate`: `--fail-on` was given, so the check can fail.

    A None or an empty panel is filled from the environment; a `label` of "" or `max_files` of 0 means none.
    """

    review: ReviewOptions
    tests: RunRequest
    is_gate: bool
    label: str | None
    check_name: str
    author: str | None
    inline: bool
    dry_run: bool
    max_steps: int
    max_files: int | None
    planner: str | None
    suggester: str | None

    def with_environment(self) -> "BotOptions":
        if not self.check_name.strip():
            raise ReviewlabError("--check-name is empty", "Check the variable that it comes from.")
        models = [read_variable(f"TD_{role}_MODEL_ID") for role in ("CLASSIFICATION", "REFACTOR", "PLANNER")]
        classifier, suggester, planner = models
        label, max_files = (_TD_LABEL, _TD_MAX_FILES) if any(models) else ("", 0)
        panel = self.review.panel or ["builtin", *([f"classifier:{classifier}"] if classifier else [])]
        test_command = self.tests.test_command or read_variable("TD_AGENT_TEST_COMMAND") or None
        if saved := [name for name in (*panel, self.planner, self.suggester) if name and is_saved(name.strip())]:
            cause = f"the bot cannot use {saved[0]}, since a pull request could bring its own replies"
            raise ReviewlabError(cause, "Name a model that it can call.")
        if self.tests.mutants and not test_command:
            raise ReviewlabError("--mutants needs tests to run", "Add --test-command.")
        return replace(
            self,
            review=replace(self.review, panel=panel),
            tests=replace(self.tests, test_command=test_command),
            label=label if self.label is None else self.label.strip(),
            max_files=max_files if self.max_files is None else self.max_files,
            planner=self.planner or (f"openai:{planner}" if planner else None),
            suggester=self.suggester or (f"openai:{suggester}" if suggester else None),
        )


def read_variable(name: str) -> str:
    """An environment variable, or "" if it is unset, which is also how Actions passes an undefined secret."""
    return os.environ.get(name, "").strip()


def load_variables(path: Path) -> None:
    """Loads a .env file into the environment. What is already set wins, and nothing in a value is expanded or run."""
    found = {}
    for name, value, (text, line), is_refused in parse_stream(StringIO(decode(read_input(path, MAX_INPUT_BYTES)))):
        # A command whose first word alone is quoted, which python-dotenv refuses, is taken as it stands.
        if is_refused and (command := _COMMAND.fullmatch(text.strip())):
            name, value = command[1], command[2]
        elif not (name or is_refused):
            continue
        if not name or value is None or "\0" in text or value.startswith(_CURLY_QUOTES):
            # The line stays out of the message: it may be a key.
            line += len(re.findall(r"\r\n?|\n", text.removesuffix(text.lstrip())))
            raise ReviewlabError(f"{path}, line {line}: not NAME=value", "Any quotes must be straight and paired.")
        # The locale may lack its characters.
        found[name] = os.fsdecode(value.replace("\xa0", " ").encode(errors="replace"))
    os.environ.update({name: value for name, value in found.items() if value and not os.environ.get(name)})
