"""The options of a provider and of a client. Every review imports this module, so it must stay light."""

from reviewlab.core.records import frozen


@frozen
class ModelOptions:
    """The user's settings for one provider. Prices are US dollars for a million tokens.

    `executable` and `arguments` are for the CLIs alone, and `reasoning_effort` is for an endpoint.
    """

    executable: str | None = None
    arguments: tuple[str, ...] = ()
    context_tokens: int | None = None
    input_price: float | None = None
    output_price: float | None = None
    output_tokens: int | None = None
    reasoning_effort: str | None = None


@frozen
class ClientOptions:
    """How a `ModelClient` calls its model. `timeout` is for all calls together; `offline` only replays the cache."""

    timeout: float = 900
    concurrency: int = 4
    offline: bool = False
