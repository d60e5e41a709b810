"""What a run of the bot was asked to do, by flags and by the environment."""

import os
from dataclasses import dataclass, replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.prove.request import RunRequest

CHECK_NAME = "reviewlab"
MAX_STEPS = 6
_TD_LABEL = "td-agent"
_TD_MAX_FILES = 10


@dataclass(frozen=True)
class BotOptions:
    """What is None, and an empty panel, comes from the environment. A `label` of "" and `max_files` of 0 mean none."""

    review: ReviewOptions
    tests: RunRequest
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
        models = [variable(f"TD_{role}_MODEL_ID") for role in ("CLASSIFICATION", "REFACTOR", "PLANNER")]
        classifier, suggester, planner = models
        label, max_files = (_TD_LABEL, _TD_MAX_FILES) if any(models) else ("", 0)
        panel = self.review.panel or ["builtin", *([f"classifier:{classifier}"] if classifier else [])]
        return replace(
            self,
            review=replace(self.review, panel=panel),
            tests=replace(
                self.tests, test_command=self.tests.test_command or variable("TD_AGENT_TEST_COMMAND") or None
            ),
            label=label if self.label is None else self.label.strip(),
            max_files=max_files if self.max_files is None else self.max_files,
            planner=self.planner or (f"openai:{planner}" if planner else None),
            suggester=self.suggester or (f"openai:{suggester}" if suggester else None),
        )


def variable(name: str) -> str:
    """Actions gives a secret that is not defined as an empty string, so empty means unset."""
    return os.environ.get(name, "").strip()
