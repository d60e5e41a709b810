"""From a name such as `claude` or `openai:MODEL` to a model."""

from importlib import import_module
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.models.cancellation import Cancellation
from reviewlab.models.model import Model, Status
from reviewlab.models.options import ModelOptions

if TYPE_CHECKING:
    from reviewlab.models.adapter import Adapter

# Named and not imported, so that a run loads only the adapters that it uses.
_ADAPTERS = {
    "claude": ("agents.claude", "Claude"),
    "codex": ("agents.codex", "Codex"),
    "gemini": ("agents.gemini", "Gemini"),
    "openai": ("endpoint.chat", "ChatEndpoint"),
}
PROVIDERS = tuple(_ADAPTERS)


def make_model(name: str, options: ModelOptions | None = None, cancellation: Cancellation | None = None) -> Model:
    """Starts and sends nothing: a missing CLI or login shows at the first `ask`."""
    provider, colon, model = name.partition(":")
    adapter = _adapter(provider)
    if not model and (colon or adapter.needs_model):
        raise ReviewlabError(f"'{name}' names no model", f"Write it as {provider}:MODEL.")
    if model.startswith("-") or model != model.strip() or not model.isprintable():
        raise ReviewlabError(f"{model!r} is not a model's name", f"Write it as {provider}:MODEL.")
    return adapter(model, options or ModelOptions(), cancellation or Cancellation())


def provider_status(
    provider: str, options: ModelOptions | None = None, cancellation: Cancellation | None = None
) -> Status:
    """Whether a provider is ready, found without calling a model."""
    return _adapter(provider)("", options or ModelOptions(), cancellation or Cancellation()).status()


def _adapter(provider: str) -> "type[Adapter]":
    if provider not in _ADAPTERS:
        raise ReviewlabError(f"there is no model provider named {provider!r}", suggest(provider, PROVIDERS))
    module, name = _ADAPTERS[provider]
    adapter: type[Adapter] = getattr(import_module(f"reviewlab.models.{module}"), name)
    return adapter
