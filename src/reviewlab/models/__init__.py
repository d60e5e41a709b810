"""Asking a model one question: through an agent CLI or an OpenAI-compatible endpoint."""

from reviewlab.models.cache import ReplyCache
from reviewlab.models.cancellation import Cancellation
from reviewlab.models.failures import Failure, ModelError
from reviewlab.models.model import Model, ModelOptions, Price, Reply, Request, Status
from reviewlab.models.registry import PROVIDERS, make_model, provider_status
from reviewlab.models.tokens import estimate_tokens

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
