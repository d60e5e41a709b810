"""`doctor`'s checks of the models."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.reviewers.classifier.answers import VERDICT
from reviewlab.engine.reviewers.classifier.hunks import hunks_of
from reviewlab.engine.reviewers.classifier.prompts import classify
from reviewlab.engine.reviewers.model.batch import Batch
from reviewlab.engine.reviewers.model.claims import CLAIMS
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import is_classifier, model_behind
from reviewlab.engine.reviewers.model.packing import FilePart
from reviewlab.engine.reviewers.model.pool import run_together
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.llm import PROVIDERS, Cancellation, ModelOptions, Request, Status, make_model, provider_status
from reviewlab.llm.replies import FreeText, ReplySchema, parse_reply, strip_reasoning
from reviewlab.settings.schema import Settings

_SMOKE_OUTPUT_TOKENS = 2000
_ENDPOINT = "openai"


class Diagnosis(NamedTuple):
    status: Literal["ok", "warning", "error"]
    subject: str
    message: str


def check_models(settings: Settings) -> Iterator[Diagnosis]:
    """What is installed and logged in. No model is called. Models are optional, so only a chosen one is an error."""
    for provider, status in _statuses(settings).items():
        if isinstance(status, ReviewlabError):
            yield Diagnosis("error", provider, str(status))
        elif status.problem:
            yield Diagnosis("error" if _is_configured(provider, settings) else "warning", provider, status.problem)
        else:
            login = "logged in" if status.logged_in else "only a call can check its login (--smoke)"
            yield Diagnosis("ok", provider, f"{' at '.join(filter(None, [status.version, status.location]))}; {login}")


def smoke_test(settings: Settings, panel: Sequence[str], timeout: float) -> Iterator[Diagnosis]:
    """One call to each model of `panel`, or else to each installed CLI. It sends none of the user's code."""
    names = [name for name in dict.fromkeys(panel) if name.partition(":")[0] not in ("builtin", "sarif")]
    if not panel:
        installed = [name for name, x in _statuses(settings).items() if isinstance(x, Status) and x.installed]
        names = [name for name in installed if name != _ENDPOINT]
        if _is_configured(_ENDPOINT, settings):
            yield Diagnosis("warning", _ENDPOINT, "not called, since it needs a model's name: add --with openai:MODEL")
    if not names:
        yield Diagnosis("warning", "models", "there is none to call. Install an agent CLI, or add --with openai:MODEL.")
    cancellation = Cancellation()
    yield from run_together([partial(_smoke, name, settings, timeout, cancellation) for name in names], cancellation)


def _statuses(settings: Settings) -> dict[str, Status | ReviewlabError]:
    cancellation = Cancellation()

    def status(provider: str) -> Status | ReviewlabError:
        try:
            return provider_status(provider, settings.models.of(provider), cancellation)
        except ReviewlabError as error:
            return error

    return dict(zip(PROVIDERS, run_together([partial(status, x) for x in PROVIDERS], cancellation), strict=True))


def _is_configured(provider: str, settings: Settings) -> bool:
    has_variables = provider == _ENDPOINT and any(map(os.environ.get, ("OPENAI_BASE_URL", "OPENAI_API_KEY")))
    return has_variables or settings.models.of(provider) != ModelOptions()


def _smoke(name: str, settings: Settings, timeout: float, cancellation: Cancellation) -> Diagnosis:
    """A review of a made-up change, so that the real prompt and schema are tried."""
    listing = Listing(Change.from_texts({"total.py": (None, "def total(prices):\n    return sum(prices)\n")}).files[0])
    system, prompt = render("review_system", focus=()), render("review", batch=Batch([FilePart(listing, listing.rows)]))
    shape: ReplySchema[Any] | FreeText[Any] = CLAIMS
    if is_classifier(name):
        system, prompt, shape = classify(), hunks_of(listing)[0].prompt, VERDICT
    began = time.monotonic()
    try:
        behind = model_behind(name)
        options = settings.models.of(behind.partition(":")[0]) if is_model(name) else None
        request = Request(system, prompt, began + timeout, shape.schema, _SMOKE_OUTPUT_TOKENS)
        model = make_model(behind, options, cancellation)
        if (reply := model.ask(request)).cut_short and not strip_reasoning(reply.text).strip():
            reply = model.ask(replace(request, max_output_tokens=model.reasoning_tokens))
    except ReviewlabError as error:
        return Diagnosis("error", name, str(error))
    answered = f"answered in {time.monotonic() - began:.1f} s"
    if problems := ["it was cut short"] if reply.cut_short else parse_reply(reply.text, shape).problems:
        return Diagnosis("error", name, f"{answered}, but not with a review: {problems[0]}. Choose another model.")
    return Diagnosis("ok", name, answered)
