"""What the words in a name suggest about code that cannot be seen."""

import re
from functools import lru_cache

from reviewlab.core.text import split_words

_SANITISING = {
    "escape", "escaped", "sanitize", "sanitise", "sanitized", "sanitised", "quote", "clean", "safe", "secure",
}  # fmt: skip
_VALIDATING = re.compile(r"valid|safe|allow|permit|verif|check|ensure|assert|require|whitelist|trusted|legal")
_DANGERS = {
    **dict.fromkeys(("html", "xml", "xss", "js", "javascript", "tags"), "html"),
    **dict.fromkeys(("path", "filename", "file"), "path"),
    **dict.fromkeys(("shell", "os", "command"), "shell"),
    **dict.fromkeys(("url", "redirect"), "redirect"),
    **{kind: kind for kind in ("sql", "ldap", "xpath")},
}
_LOOKING_UP = {
    "get", "find", "filter", "exclude", "query", "select", "search", "fetch", "load", "lookup", "list", "create",
    "save", "insert", "update", "delete", "post", "execute", "value",
}  # fmt: skip
_SECRET = re.compile(
    r"\b(password|passwd|passphrase|secret|nonce|salt|otp|csrf|session (id|key)|sessionid"
    r"|(api|secret|private|signing|encryption|access|auth) key|apikey"
    r"|(auth|access|refresh|reset|session|csrf|xsrf|api|bearer|verification|activation|login) (token|code))$"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(filter(str.isalpha, split_words(name.replace("XPath", "Xpath"))))


def kinds_named(name: str) -> set[str]:
    return {_DANGERS[word] for word in words(name) if word in _DANGERS}


def sanitised_kinds(name: str) -> set[str] | None:
    """The kinds of sink that a name promises safety for: empty for all, and None if it promises nothing."""
    own = words(name)
    if own[:1] == ("render",):
        return {"html"}
    kinds = kinds_named(name)
    return kinds if _SANITISING.intersection(own) or ("encode" in own and kinds) else None


def validates(name: str) -> bool:
    return _VALIDATING.search(name.lower()) is not None


def looks_up(method: str) -> bool:
    """Whether its arguments only choose what comes back, as with a database or a cache."""
    return not _LOOKING_UP.isdisjoint(words(method)[:1])


def is_secret(name: str, holds_text: bool) -> bool:
    """A bare `token` is as often a word of a sentence, so it counts only where a string was made for it."""
    own = words(name)
    return _SECRET.search(" ".join(own)) is not None or (holds_text and own[-1:] == ("token",))
