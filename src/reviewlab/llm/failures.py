"""The ways in which a model call fails, and how a provider's error is classified."""

import os
import re
from enum import StrEnum

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import MASK, mask_secrets, names_a_secret
from reviewlab.core.usage import Usage
from reviewlab.llm.prices import NOTHING_CACHED, CachedTokens

UNKNOWN_USAGE = Usage(calls=1, input_tokens=None, output_tokens=None, cost_usd=None)
NO_USAGE = Usage()
SHORTEST_SECRET = 6
_MAX_DETAIL = 300


class Failure(StrEnum):
    """The kind of a failed call. Traces show these values."""

    MISSING_CLI = "missing_cli"
    UNSUPPORTED_CLI = "unsupported_cli"
    LOGIN = "login"
    QUOTA = "quota"
    UNKNOWN_MODEL = "unknown_model"
    UNREACHABLE = "unreachable"
    CANCELLED = "cancelled"
    RATE_LIMIT = "rate_limit"
    SERVER = "server"
    TIMEOUT = "timeout"
    TOO_LARGE = "too_large"
    REFUSED = "refused"
    EMPTY = "empty"
    UNREADABLE = "unreadable"
    OTHER = "other"
    CUT_SHORT = "cut_short"
    OVER_BUDGET = "over_budget"
    NOT_CACHED = "not_cached"
    NO_REPLY = "no_reply"
    FAULTY_REPLY = "faulty_reply"


_FATAL = {
    Failure.MISSING_CLI,
    Failure.UNSUPPORTED_CLI,
    Failure.LOGIN,
    Failure.QUOTA,
    Failure.UNKNOWN_MODEL,
    Failure.UNREACHABLE,
    Failure.CANCELLED,
}
_NOT_BILLED = {Failure.LOGIN, Failure.QUOTA, Failure.UNKNOWN_MODEL, Failure.RATE_LIMIT, Failure.TOO_LARGE}
_TRY_SMOKE = "Check it with `reviewlab doctor --smoke --with {model}`."
_MESSAGES = {
    Failure.MISSING_CLI: ("is not installed", ""),
    Failure.UNSUPPORTED_CLI: ("cannot be run safely in this version", ""),
    Failure.LOGIN: ("has no valid login", ""),
    Failure.QUOTA: ("has used up its quota", "Check the account's plan and billing, or choose another model."),
    Failure.UNKNOWN_MODEL: ("was not found", "Check the model's name and the provider's address."),
    Failure.UNREACHABLE: ("could not be reached", "Check the network, and that the server is running."),
    Failure.CANCELLED: ("was interrupted", "Run the review again; finished calls are not repeated."),
    Failure.RATE_LIMIT: ("is rate limited", "Wait and try again, or lower --concurrency."),
    Failure.SERVER: ("had a server error", "Try again later."),
    Failure.TIMEOUT: ("did not answer in time", "Raise --timeout, or review a smaller change."),
    Failure.TOO_LARGE: ("cannot take a prompt this large", "Set context-tokens to the model's real context size."),
    Failure.REFUSED: ("declined to answer", "Choose another model."),
    Failure.EMPTY: ("gave an empty reply", "Try again, or choose another model."),
    Failure.UNREADABLE: ("gave output that could not be read", _TRY_SMOKE),
    Failure.OTHER: ("failed", _TRY_SMOKE),
    Failure.CUT_SHORT: ("had its reply cut short", "Raise output-tokens in the settings, or choose another model."),
    Failure.OVER_BUDGET: (
        "was stopped by the budget",
        "Raise the limit, which --estimate helps to choose; finished calls are not paid for again.",
    ),
    Failure.NOT_CACHED: ("has no cached reply to replay", "Run the review once without --offline."),
    Failure.NO_REPLY: ("is missing a reply", "Answer its prompt, which --write-prompts lists."),
    Failure.FAULTY_REPLY: ("has a faulty reply", "Correct or replace it, and run this again."),
}
# These say more than the status that comes with them: a spent quota is a 429, and a bad Google key is a 400.
_PATTERNS_OVER_STATUS = (
    # First, since the error may quote the input that was flagged.
    (Failure.REFUSED, r"content[ _](filter|policy|management)|moderation|was flagged|flagged_input"),
    (Failure.QUOTA, r"insufficient_quota|credit balance|usage limit|hit your \w* ?limit|quota exceeded\. check"),
    (Failure.LOGIN, r"api key not valid"),
    (
        Failure.TOO_LARGE,
        r"context[ _](length|window|size|limit)|(prompt|input) is too long|request too large"
        r"|exceeds the maximum (length|number of tokens)",
    ),
)
_PATTERNS_WITHOUT_STATUS = (
    (Failure.LOGIN, r"not logged in|unauthori[sz]ed|invalid api key|auth method|(log|sign) ?in again|/login"),
    (Failure.RATE_LIMIT, r"rate.?limit|too many requests"),
    (Failure.SERVER, r"overloaded|high demand|server error"),
    (Failure.UNREACHABLE, r"connection (refused|error|failed)|unable to connect|fetch failed|error sending request"),
)
_BEFORE_CONTEXT_SIZE = (
    r"context[ _](?:length|window|size)(?: is| of)?(?: only)?\W{1,3}"
    r"|prompt is too long: \d+ tokens > |context limit: \d+ \+ \d+ > "
)
_STATUSES = {
    401: Failure.LOGIN,
    402: Failure.QUOTA,
    403: Failure.LOGIN,
    404: Failure.UNKNOWN_MODEL,
    408: Failure.SERVER,
    409: Failure.SERVER,
    413: Failure.TOO_LARGE,
    429: Failure.RATE_LIMIT,
}


class ModelError(ReviewlabError):
    """A call that gave no reply. Its cause names the model, fits on a line and holds no secret."""

    def __init__(self, kind: Failure, cause: str, remedy: str = "", usage: Usage = NO_USAGE) -> None:
        super().__init__(cause, remedy)
        # Pickling calls the class with these, which is how an error leaves a worker process.
        self.args = (kind, cause, remedy, usage)
        self.kind = kind
        self.usage = usage

    @property
    def fatal(self) -> bool:
        """Whether further calls to this model would fail in the same way."""
        return self.kind in _FATAL


class CallFailed(Exception):
    """A failure with the provider's raw message. `for_user` turns it into a `ModelError` that is safe to show."""

    def __init__(
        self, kind: Failure, detail: str = "", usage: Usage | None = None, cached: CachedTokens = NOTHING_CACHED
    ) -> None:
        super().__init__(kind)
        self.kind = kind
        self.detail = detail
        self.cached = cached
        self.usage = usage or (Usage(calls=1) if kind in _NOT_BILLED else UNKNOWN_USAGE)

    def for_user(self, model_name: str, remedy: str = "") -> ModelError:
        what_happened, usual_remedy = _MESSAGES[self.kind]
        detail = f": {_sanitize(self.detail)}" if self.detail.strip() else ""
        remedy = remedy or usual_remedy.format(model=model_name)
        return ModelError(self.kind, f"{model_name} {what_happened}{detail}", remedy, self.usage)


def classify(message: str, status: int | None = None) -> Failure:
    """The kind of failure that a provider's error message and HTTP status describe."""
    if kind := _match_failure(_PATTERNS_OVER_STATUS, message):
        return kind
    if status is None and (mentioned := re.search(r"\b(?:status|code)\W{1,3}([45]\d\d)\b", message)):
        status = int(mentioned[1])
    if status is None:
        return _match_failure(_PATTERNS_WITHOUT_STATUS, message) or Failure.OTHER
    return _STATUSES.get(status, Failure.SERVER if status >= 500 else Failure.OTHER)


def find_context_size(message: str) -> int | None:
    """The model's context in tokens, if an error about a long prompt states it."""
    stated = re.search(rf"(?i)(?:{_BEFORE_CONTEXT_SIZE})(\d[\d,]{{2,8}}\d)", message)
    return int(stated[1].replace(",", "")) if stated else None


def _match_failure(patterns: tuple[tuple[Failure, str], ...], message: str) -> Failure | None:
    return next((kind for kind, pattern in patterns if re.search(pattern, message, re.IGNORECASE)), None)


def _sanitize(text: str) -> str:
    """One short line, with no control character and no secret: providers echo keys in their errors."""
    for name, value in os.environ.items():
        if len(secret := value.strip()) >= SHORTEST_SECRET and secret in text and names_a_secret(name):
            text = text.replace(secret, MASK)
    text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", mask_secrets(text[:20_000]))
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split()).rstrip(".")
    return line if len(line) <= _MAX_DETAIL else f"{line[:_MAX_DETAIL]}…"
