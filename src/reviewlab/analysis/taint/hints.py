"""What a name suggests about code that cannot be read. A hint raises or lowers a suspicion, and proves nothing."""

from functools import lru_cache

from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words

_SANITISING = {
    "escape", "escaped", "sanitize", "sanitise", "sanitized", "sanitised", "quote", "clean", "safe", "secure",
    "encode",
}  # fmt: skip
_VALIDATING = Pattern(r"valid|safe|allow|permit|verif|check|ensure|assert|require|whitelist|trusted|legal")
_WEAK_TEST = Pattern(
    r"(?i)^(is_?(not_?|non_?)?(instance|array|string|object|empty|blank|null|nil|present|undefined|file|dir|true|zero)"
    r"|has(attr|text|length|next)|nonnull|exists|callable|len|length|size)"
)
_LOOKING_UP = {
    "get", "find", "filter", "exclude", "query", "select", "search", "fetch", "load", "lookup", "list", "create",
    "save", "insert", "update", "delete", "post", "execute", "value", "first", "where", "exec", "scan", "count", "by",
    "upsert", "aggregate", "read", "retrieve", "open",
}  # fmt: skip
_PASSWORDS = {(word,) for word in ("password", "passwd", "passphrase", "pwd")}
_SECRET = Pattern(
    r"\b(password|passwd|passphrase|secret|nonce|salt|otp|csrf|session (id|key)|sessionid|password reset|reset link"
    r"|(api|secret|private|signing|encryption|access|auth) key|apikey"
    r"|(auth|access|refresh|reset|session|csrf|xsrf|api|bearer|verification|activation|login) (token|code))$"
)


@lru_cache(maxsize=4096)
def split_name(name: str) -> tuple[str, ...]:
    return tuple(filter(str.isalpha, split_words(name.replace("XPath", "Xpath"))))


def sanitises(name: str) -> bool:
    return not _SANITISING.isdisjoint(split_name(name))


def validates(name: str) -> bool:
    return _VALIDATING.search(name.lower()) is not None


def proves_nothing(name: str) -> bool:
    """Whether it is one of the usual tests of presence or type, which any attack passes."""
    return _WEAK_TEST.match(name) is not None


def looks_up(method: str) -> bool:
    """Whether its arguments only choose what comes back, as with a database or a cache."""
    return not _LOOKING_UP.isdisjoint(split_name(method)[:1])


def is_secret(name: str, holds_text: bool) -> bool:
    """Whether a name suggests a secret. A bare `token` may be a lexer's, so it counts only if it holds a string."""
    own = split_name(name)
    return _SECRET.search(" ".join(own)) is not None or (holds_text and own[-1:] == ("token",))


def is_password(name: str) -> bool:
    """Whether a name says that it holds a password itself, and not its hash or a token for resetting it."""
    own = split_name(name)
    return own[-1:] in _PASSWORDS and not {"hash", "hashed", "encrypted", "encoded", "has", "is"} & set(own)
