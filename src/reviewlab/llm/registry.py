"""The providers, and the way from a name such as `openai:MODEL` to a model. Every review imports it, so it is light."""

from dataclasses import dataclass, field, fields
from importlib import import_module
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.llm.options import ModelOptions

if TYPE_CHECKING:
    from reviewlab.llm.adapter import Adapter
    from reviewlab.llm.cancellation import Cancellation
    from reviewlab.llm.model import Model, Status


@dataclass(frozen=True)
class Providers:
    """Each provider's `[models.<provider>]` table, and its adapter, which is imported only when it is used."""

    claude: ModelOptions = field(default=ModelOptions(), metadata={"adapter": "cli.claude:Claude"})
    codex: ModelOptions = field(default=ModelOptions(), metadata={"adapter": "cli.codex:Codex"})
    gemini: ModelOptions = field(default=ModelOptions(), metadata={"adapter": "cli.gemini:Gemini"})
    openai: ModelOptions = field(default=ModelOptions(), metadata={"adapter": "openai.chat:ChatEndpoint"})

    def of(self, provider: str) -> ModelOptions:
        options: ModelOptions = getattr(self, provider)
        return options


_ADAPTERS = {provider.name: provider.metadata["adapter"] for provider in fields(Providers)}
PROVIDERS = tuple(_ADAPTERS)


def make_model(name: str, options: ModelOptions | None = None, cancellation: "Cancellation | None" = None) -> "Model":
    """Starts and sends nothing: a missing CLI or login shows at the first `ask`."""
    from reviewlab.llm.cancellation import Cancellation

    provider, colon, model = name.partition(":")
    adapter = _adapter(provider)
    if not model and (colon or adapter.needs_model):
        raise ReviewlabError(f"'{name}' names no model", f"Write it as {provider}:MODEL.")
    if model.startswith("-") or model != model.strip() or not model.isprintable():
        raise ReviewlabError(f"{model!r} is not a model's name", f"Write it as {provider}:MODEL.")
    return adapter(model, options or ModelOptions(), cancellation or Cancellation())


def provider_status(
    provider: str, options: ModelOptions | None = None, cancellation: "Cancellation | None" = None
) -> "Status":
    """Whether a provider is ready, found without calling a model."""
    from reviewlab.llm.cancellation import Cancellation

    return _adapter(provider)("", options or ModelOptions(), cancellation or Cancellation()).status()


def _adapter(provider: str) -> "type[Adapter]":
    if provider not in _ADAPTERS:
        raise ReviewlabError(f"there is no model provider named {provider!r}", suggest(provider, PROVIDERS))
    module, name = _ADAPTERS[provider].split(":")
    adapter: type[Adapter] = getattr(import_module(f"reviewlab.llm.{module}"), name)
    return adapter
