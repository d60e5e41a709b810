"""The model providers. To add one, subclass `Model` in a module of its own and add a line to `Providers`.

Every review imports this module for its settings, so a provider is imported only when it is used.
"""

import re
from collections.abc import Mapping
from dataclasses import field, fields
from functools import reduce
from importlib import import_module
from typing import TYPE_CHECKING

from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.records import frozen
from reviewlab.llm.options import ModelOptions

if TYPE_CHECKING:
    from reviewlab.llm.cancellation import Cancellation
    from reviewlab.llm.model import Model, Status

CLASSIFIER = "classifier"  # a reviewer that asks an `openai` model about one hunk at a time


@frozen
class Providers:
    """Each provider's `[models.<provider>]` table, and its `Model` class, which is imported only when it is used.

    `named` has the tables of single models, such as `[models."openai:MODEL"]`.
    """

    claude: ModelOptions = field(default=ModelOptions(), metadata={"class": "cli.claude:Claude"})
    codex: ModelOptions = field(default=ModelOptions(), metadata={"class": "cli.codex:Codex"})
    gemini: ModelOptions = field(default=ModelOptions(), metadata={"class": "cli.gemini:Gemini"})
    openai: ModelOptions = field(default=ModelOptions(), metadata={"class": "openai.chat:ChatEndpoint"})
    anthropic: ModelOptions = field(default=ModelOptions(), metadata={"class": "anthropic.messages:MessagesEndpoint"})
    replies: ModelOptions = field(default=ModelOptions(), metadata={"class": "saved:SavedReplies"})
    named: Mapping[str, ModelOptions] = field(default_factory=dict, metadata={"takes_keys_with": ":"})

    def __post_init__(self) -> None:
        for provider in PROVIDERS:
            _check_table(provider, getattr(self, provider))
        for name, options in self.named.items():
            _check_table(name, options)

    def of(self, name: str) -> ModelOptions:
        """The options of a provider, a model or a classifier: each table overrides the more general ones."""
        kind, _, model = name.partition(":")
        provider = "openai" if kind == CLASSIFIER else kind
        own = (self.named[key] for key in (f"{provider}:{model}", name) if key in self.named)
        general: ModelOptions = getattr(self, provider)
        return reduce(ModelOptions.overridden_by, own, general)


_CLASS_PATHS = {
    provider.name: provider.metadata["class"] for provider in fields(Providers) if "class" in provider.metadata
}
PROVIDERS = tuple(_CLASS_PATHS)


def make_model(name: str, options: ModelOptions | None = None, cancellation: "Cancellation | None" = None) -> "Model":
    """Makes the model for a name such as `openai:MODEL`. A missing CLI or login shows only at the first `ask`."""
    provider, colon, model = name.partition(":")
    model_class = load_provider(provider)
    if not model and (colon or model_class.needs_model):
        raise ReviewlabError(f"'{name}' names no model", f"Write it as {provider}:MODEL.")
    if not _is_model_name(model):
        raise ReviewlabError(f"{model!r} is not a model's name", f"Write it as {provider}:MODEL.")
    return model_class(model, options or ModelOptions(), cancellation)


def check_provider(
    name: str, options: ModelOptions | None = None, cancellation: "Cancellation | None" = None
) -> "Status":
    """Whether a provider, or one model of it, is ready, found without calling a model."""
    provider, _, model = name.partition(":")
    return load_provider(provider)(model, options or ModelOptions(), cancellation).status()


def load_provider(provider: str) -> "type[Model]":
    if provider not in _CLASS_PATHS:
        raise ReviewlabError(f"there is no model provider named {provider!r}", suggest(provider, PROVIDERS))
    module, name = _CLASS_PATHS[provider].split(":")
    model_class: type[Model] = getattr(import_module(f"reviewlab.llm.{module}"), name)
    return model_class


def _is_model_name(model: str) -> bool:
    return not model.startswith("-") and model == model.strip() and model.isprintable()


def _check_table(name: str, options: ModelOptions) -> None:
    kind, colon, model = name.partition(":")
    table = f'[models."{name}"]' if colon else f"[models.{name}]"
    if kind not in (kinds := (*PROVIDERS, CLASSIFIER)):
        raise ReviewlabError(f"{table} names no provider", suggest(kind, kinds))
    if colon and not (model and _is_model_name(model)):
        raise ReviewlabError(f"{table} names no model", f'Write it as [models."{kind}:MODEL"].')
    if options.model is not None and not colon:
        raise ReviewlabError(f"{table} is for all models, so it cannot set 'model'", f'Use [models."{kind}:NAME"].')
    if options.model is not None and not (options.model and _is_model_name(options.model)):
        raise ReviewlabError(f"'model' in {table} is not a model's name", "Give the name that the provider knows.")
    if options.api_key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", options.api_key_env):
        # The value is not shown, as it may be the key itself.
        remedy = "Give the name of the variable that holds the key, in capitals, such as GATEWAY_API_KEY."
        raise ReviewlabError(f"'api-key-env' in {table} is not a variable's name", remedy)
