"""What a model is asked, what it answers, and what it says about itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from reviewlab.core.usage import Usage


@dataclass(frozen=True)
class Request:
    """`deadline` is a `time.monotonic()` reading, and covers start-up and retries.

    `schema` must suit OpenAI's strict mode. No provider guarantees it, so the caller still validates the reply.
    """

    system: str
    prompt: str
    deadline: float
    schema: Mapping[str, object] | None = None
    max_output_tokens: int | None = None


@dataclass(frozen=True)
class Reply:
    """`text` is blank only when the reply is `cut_short`."""

    text: str
    usage: Usage
    cut_short: bool = False


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def cost(self, input_tokens: int, output_tokens: int) -> float:
        return (self.input * input_tokens + self.output * output_tokens) / 1_000_000


@dataclass(frozen=True)
class Status:
    """What can be told without calling a model. None is unknown; `problem` is empty unless a call would fail."""

    installed: bool
    location: str = ""
    version: str | None = None
    logged_in: bool | None = None
    problem: str = ""


class Model(Protocol):
    @property
    def name(self) -> str:
        """As given to `--with`."""

    @property
    def identity(self) -> str:
        """A digest of everything besides the request that decides who answers."""

    @property
    def context_tokens(self) -> int:
        """The room for the request and the reply together."""

    @property
    def output_tokens(self) -> int:
        """The part of the context that is kept for the reply."""

    @property
    def overhead_tokens(self) -> int:
        """At most what the provider adds to a request: a CLI's own preamble, or a chat template."""

    @property
    def price(self) -> Price | None:
        """Known only when the user has set it."""

    @property
    def reports_cost(self) -> bool:
        """Whether a reply states its cost even without a price."""

    def ask(self, request: Request) -> Reply:
        """Blocks until the reply, or raises `ModelError`. Any number of threads may call it at once."""
