"""The model providers. To add one, subclass `Model` in a module of its own and add a line to `Providers`.

Every review imports this module for its settings, so a provider is imported only when it is used.
"""

from dataclasses import field, fields
from importlib import import_module
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.records import frozen
from reviewlab.llm.options import ModelOptions

if TYPE_CHECKING:
    from reviewlab.llm.cancellation import Cancellation
    from reviewlab.llm.model import Model, Status


@frozen
class Providers:
    """Each provider's `[models.<provider>]` table, and its `Model` class, which is imported only when it is used."""

    claude: ModelOptions = field(default=ModelOptions(), metadata={"class": "cli.claude:Claude"})
    codex: ModelOptions = field(default=ModelOptions(), metadata={"class": "cli.codex:Codex"})
    gemini: ModelOptions = field(default=ModelOptions(), metadata={"class": "cli.gemini:Gemini"})
    openai: ModelOptions = field(default=ModelOptions(), metadata={"class": "openai.chat:ChatEndpoint"})
    replies: ModelOptions = field(default=ModelOptions(), metadata={"class": "saved:SavedReplies"})

    def of(self, provider: str) -> ModelOptions:
        options: ModelOptions = getattr(self, provider)
        return options


_CLASS_PATHS = {provider.name: provider.metadata["class"] for provider in fields(Providers)}
PROVIDERS = tuple(_CLASS_PATHS)


def make_model(name: str, options: ModelOptions | None = None, cancellation: "Cancellation | None" = None) -> "Model":
    """Makes the model for a name such as `openai:MODEL`. A missing CLI or login shows only at the first `ask`."""
    provider, colon, model = name.partition(":")
    model_class = load_provider(provider)
    if not model and (colon or model_class.needs_model):
        raise ReviewlabError(f"'{name}' names no model", f"Write it as {provider}:MODEL.")
    if model.startswith("-") or model != model.strip() or not model.isprintable():
        raise ReviewlabError(f"{model!r} is not a model's name", f"Write it as {provider}:MODEL.")
    return model_class(model, options or ModelOptions(), cancellation)


def check_provider(
    provider: str, options: ModelOptions | None = None, cancellation: "Cancellation | None" = None
) -> "Status":
    """Whether a provider is ready, found without calling a model."""
    return load_provider(provider)("", options or ModelOptions(), cancellation).status()


def load_provider(provider: str) -> "type[Model]":
    if provider not in _CLASS_PATHS:
        raise ReviewlabError(f"there is no model provider named {provider!r}", suggest(provider, PROVIDERS))
    module, name = _CLASS_PATHS[provider].split(":")
    model_class: type[Model] = getattr(import_module(f"reviewlab.llm.{module}"), name)
    return model_class
