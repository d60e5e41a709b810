"""A judge's verdicts on the comments of a run. They are kept in its file, so it is scored again with no model."""

from dataclasses import dataclass, field
from typing import Literal

from reviewlab.core.case import Label
from reviewlab.core.usage import Usage
from reviewlab.grading.places import Fit
from reviewlab.runtime.cache import digest


@dataclass(frozen=True)
class Verdict:
    """Whether one comment makes one label's claim, and why. After a failed call, `is_match` is None."""

    key: str
    is_match: bool | None
    why: str
    line: Literal["verdict"] = "verdict"


def make_key(label: Label, text: str) -> str:
    return digest(label.text, label.statements, text)[:32]


@dataclass
class RunVerdicts:
    """The verdicts of one judge, which `grade` takes in that judge's place."""

    judge: str
    identity: str
    usage: Usage = field(default_factory=Usage)
    _by_key: dict[str, Verdict] = field(default_factory=dict)

    def add(self, verdict: Verdict) -> None:
        self._by_key[verdict.key] = verdict

    def find_failure(self, key: str) -> str:
        """Why there is no verdict, or "" if there is one."""
        if not (verdict := self._by_key.get(key)):
            return f"the judge {self.judge} has not been asked. Resume the run, or give --judge."
        return verdict.why if verdict.is_match is None else ""

    def __call__(self, label: Label, text: str) -> Fit:
        verdict = self._by_key[make_key(label, text)]
        assert verdict.is_match is not None, "a case that lacks a verdict is not scored"
        return Fit(float(verdict.is_match), verdict.why)
