"""The user's options for a review by models. Every review imports this, so it imports no model."""

from collections.abc import Callable, Collection, Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.records import frozen
from reviewlab.llm.registry import CLASSIFIER

FOCUSES = ("security", "bugs", "performance", "architecture", "testing")


class Effort(NamedTuple):
    """The token sizes of one batch. Evidence gets `evidence_share` times the diff's size, and at least its floor.

    `rounds` are of debate. A batch has up to `lookup_rounds` of `lookups` each, and a result up to `lookup_tokens`.
    """

    diff_tokens: int
    body_tokens: int = 0
    evidence_share: float = 0
    evidence_floor: int = 0
    rounds: int = 0
    lookup_rounds: int = 0
    lookups: int = 0
    lookup_tokens: int = 0


EFFORTS = {
    "quick": Effort(diff_tokens=32_000),
    "standard": Effort(
        diff_tokens=16_000,
        body_tokens=4000,
        evidence_share=1.25,
        evidence_floor=1200,
        rounds=1,
        lookup_rounds=2,
        lookups=4,
        lookup_tokens=2000,
    ),
    "deep": Effort(
        diff_tokens=8000,
        body_tokens=16_000,
        evidence_share=4,
        evidence_floor=8000,
        rounds=2,
        lookup_rounds=3,
        lookups=8,
        lookup_tokens=4000,
    ),
}


def is_classifier(name: str) -> bool:
    return name.partition(":")[0] == CLASSIFIER


def resolve_model(name: str) -> str:
    """The model that answers for a reviewer. A classifier is one on an OpenAI-compatible endpoint."""
    if not is_classifier(name):
        return name
    if not (model := name.partition(":")[2]):
        raise ReviewlabError(f"'{name}' names no model", f"Write it as {CLASSIFIER}:MODEL.")
    return f"openai:{model}"


def _ignore(_: object) -> None:
    pass


@frozen
class PanelOptions:
    """Options for the models. Cost and token limits are for the panel; `timeout` and `concurrency` are per model.

    Only an ablation turns off `evidence` or `grounding`. With `files`, models review only those paths.
    `subject` tells what is reviewed from all else that has prompts in a folder, and `shares_folder` says that much else
    does. `caller_folder` holds the prompts and replies of the reviewer `caller`.
    """

    focus: Sequence[str] = ()
    effort: str = "standard"
    max_cost: float | None = None
    max_tokens: int | None = None
    timeout: float = 900
    concurrency: int = 4
    debate: bool | None = None
    rounds: int | None = None
    offline: bool = False
    cache: bool = True
    evidence: bool = True
    grounding: bool = True
    files: Collection[str] | None = None
    subject: str | None = None
    shares_folder: bool = False
    caller_folder: Path | None = None
    progress: Callable[[str], None] = _ignore
    on_start: Callable[[Callable[[], None]], None] = _ignore  # is handed what interrupts the models from any thread

    def __post_init__(self) -> None:
        for kind, given, known in (("focus", self.focus, FOCUSES), ("effort", [self.effort], EFFORTS)):
            if wrong := [name for name in given if name not in known]:
                raise ReviewlabError(f"there is no {kind} named '{wrong[0]}'", suggest(wrong[0], known))
        for name in ("max_cost", "max_tokens", "timeout", "concurrency"):
            if (value := getattr(self, name)) is not None and not 0 < value < inf:
                raise ReviewlabError(f"--{name.replace('_', '-')} cannot be {value}", "Give a number above zero.")
        if (self.rounds or 0) < 0:
            raise ReviewlabError(f"--rounds cannot be {self.rounds}", "Give 0 or more.")
        if self.offline and not self.cache:
            raise ReviewlabError("--offline replays the cache, and --no-cache ignores it", "Give only one of them.")

    @property
    def debate_rounds(self) -> int:
        if self.debate is False:
            return 0
        return max(EFFORTS[self.effort].rounds, int(bool(self.debate))) if self.rounds is None else self.rounds
