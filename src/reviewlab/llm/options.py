"""The options of a provider and of a client. Every review imports this module, so it must stay light."""

from dataclasses import replace

from reviewlab.core.records import frozen


@frozen
class ModelOptions:
    """The user's settings for a provider or a model. Prices are US dollars for a million tokens.

    `executable` and `arguments` are for the CLIs, and `base_url` and `api_key_env` for endpoints. `model` is the name
    that the provider knows, where the panel uses another.
    """

    executable: str | None = None
    arguments: tuple[str, ...] = ()
    context_tokens: int | None = None
    input_price: float | None = None
    output_price: float | None = None
    output_tokens: int | None = None
    reasoning_effort: str | None = None
    cache_read_price: float | None = None
    cache_write_price: float | None = None
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None

    def overridden_by(self, other: "ModelOptions") -> "ModelOptions":
        """Key by key, except that a key variable stays with its address, and cache prices with their input price."""
        given = {name: value for name, value in vars(other).items() if value not in (None, ())}
        if other.base_url is not None and other.base_url != self.base_url:
            given["api_key_env"] = other.api_key_env
        if other.input_price is not None:
            given |= {"cache_read_price": other.cache_read_price, "cache_write_price": other.cache_write_price}
        return replace(self, **given)


@frozen
class ClientOptions:
    """How a `ModelClient` calls its model. `timeout` is for all calls together; `offline` only replays the cache."""

    timeout: float = 900
    concurrency: int = 4
    offline: bool = False
