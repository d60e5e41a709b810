"""Asking a model one question: through an agent CLI or an OpenAI-compatible endpoint."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewlab.llm.cancellation import Cancellation
    from reviewlab.llm.client import ReplyCache
    from reviewlab.llm.failures import Failure, ModelError
    from reviewlab.llm.model import Model, Price, Reply, Request, Status
    from reviewlab.llm.options import ModelOptions
    from reviewlab.llm.registry import PROVIDERS, make_model, provider_status
    from reviewlab.llm.tokens import estimate_tokens

__all__ = [
    "PROVIDERS",
    "Cancellation",
    "Failure",
    "Model",
    "ModelError",
    "ModelOptions",
    "Price",
    "Reply",
    "ReplyCache",
    "Request",
    "Status",
    "estimate_tokens",
    "make_model",
    "provider_status",
]

_HOMES = {
    "client": ("ReplyCache",),
    "cancellation": ("Cancellation",),
    "failures": ("Failure", "ModelError"),
    "model": ("Model", "Price", "Reply", "Request", "Status"),
    "options": ("ModelOptions",),
    "registry": ("PROVIDERS", "make_model", "provider_status"),
    "tokens": ("estimate_tokens",),
}


def __getattr__(name: str) -> object:
    # Imported on first use, since the settings need `options` even when no model is on the panel.
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
