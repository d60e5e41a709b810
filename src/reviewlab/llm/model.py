"""What a model is asked, what it answers, and what it says about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from reviewlab.core.usage import Usage


@dataclass(frozen=True)
class Request:
    """`deadline` is a `time.monotonic()` reading, and covers start-up and retries.

    `schema` must suit OpenAI's strict mode. No provider guarantees it, so the caller still validates the reply.
    `may_resend` is asked before a request that may have been billed is sent again.
    """

    system: str
    prompt: str
    deadline: float
    schema: Mapping[str, object] | None = None
    max_output_tokens: int | None = None
    may_resend: Callable[[], bool] = lambda: True


@dataclass(frozen=True)
class Reply:
    """A model's answer. `text` is blank only when it is `cut_short`.

    `prompt_tokens` is the count of what was read, from a server that might have truncated the prompt.
    """

    text: str
    usage: Usage
    cut_short: bool = False
    prompt_tokens: int | None = field(default=None, compare=False)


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
    def reasoning_tokens(self) -> int:
        """The longest reply to allow once the model has spent `output_tokens` on reasoning alone."""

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
