"""How strongly a name suggests a secret, and whether the value beside it could be one."""

import re
from enum import IntEnum
from functools import lru_cache

from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words

# Every name that `rate_name` rates holds one of these, so that a plain search finds the places worth a look.
HINTS = (
    "pass", "pw", "secret", "token", "key", "cred", "auth", "salt", "pepper", "psk", "cookie", "bearer", "login",
    "sig", "_pat", "_pin", "mnemonic", "identified by", "session", "hmac", "jwt",
)  # fmt: skip

_PASSWORD = Pattern(
    r"\w*(?:pass(?:word|wort|wd|phrase|code)|secret|pwd)s?|\w*(?:api|access|secret|private|master|license)keys?"
    r"|(?:db|pg|ssh|mail|require|store|key|user|admin|root|smtp|bind)(?:pass|pw)|psk|mnemonic|masterauth|identified"
)
_TOKEN = Pattern(r"\w*token|tokens|keys?|\w{2,4}key|cred(?:ential)?s?|o?auth|authori[sz]ation|salt|pepper|pass|pw|pat")
_OTHER = Pattern(r"cookies?|bearer|login|sig|signature|session(?:id)?|\w+sess(?:ion)?id|authenticat\w+|hmac|jwt")
_KEY_OWNERS = frozenset({
    "api", "secret", "access", "private", "signing", "encryption", "auth", "master", "license", "shared", "account",
    "crypto", "aes", "hmac", "jwt",
})  # fmt: skip
_PLAIN_KEYS = frozenset({
    "sort", "primary", "foreign", "cache", "partition", "unique", "row", "group", "lookup", "idempotency", "storage",
    "meta", "state", "context", "config", "attribute", "index", "hot", "short", "parameter", "item", "next",
})  # fmt: skip
# After one of these, a name is about a secret, as `password_file` is, and does not hold one.
_ABOUT = frozenset({
    "field", "fields", "file", "filename", "path", "dir", "name", "names", "url", "uri", "endpoint", "label", "type",
    "length", "len", "size", "id", "header", "env", "var", "prompt", "regex", "re", "pattern", "error", "message",
    "msg", "format", "mode", "method", "policy", "prefix", "suffix", "param", "ref", "class", "template", "title",
    "hint", "help", "placeholder", "description", "count", "ttl", "timeout", "expiry", "required", "enabled", "min",
    "max", "reset", "input", "column", "attr", "provider", "backend", "algorithm", "scheme", "host", "user",
    "username", "version", "encoder", "hashers", "validators", "form", "view", "kind", "manager", "property",
    "status", "query", "sql", "command", "cmd", "html",
})  # fmt: skip
_REFERENCE = Pattern(
    r"(?i)\[masked\]?|[$#]?\{\{.*|[$#%]?\{[\w .:!\[\]'\"()-]*\}|\$\(.*"
    r"|\$(?-i:[A-Z_][A-Z_\d]*|[a-z_]+|\d)|%\w+%|%(?:\(\w+\))?[sv]"
    r"|<[\w -]*>|<%.*|!(?:ref|sub|getatt|vault)\b.*|true|false|yes|no|on|off|none|null|nil|undefined|str|string|\W*"
)
_NAME_OR_PATH = Pattern(r"[\w-]*[\s.:/{\[(].*|[a-z\d]*_\w*|[a-z]+(?:[A-Z][a-z]+)+|[A-Z][a-z]*(?:-[A-Z][a-z]*)+|[\d-]+")
_WORDS = Pattern(r"[\W_]*+(?:(?:[A-Z]?[a-z]++|[A-Z]++)(?:\d{1,3}+(?![A-Za-z]))?+[\W_]*+)*+")


class Suspicion(IntEnum):
    """What must be true of a value for it to be masked."""

    NONE = 0
    SLIGHT = 1  # it looks generated
    FAIR = 2  # it is not made of plain words
    HIGH = 3  # it is long, and not written as a name is
    STRONG = 4  # it is a literal


@lru_cache(maxsize=4096)
def rate_name(name: str) -> Suspicion:
    """`DB_PASSWORD_PROD` is strong, `STRIPE_KEY` high, `key` fair, `password_file` slight and `bypass` none."""
    words = [word for word in split_words(name) if not word.isdigit()]
    best = Suspicion.NONE
    for at, word in enumerate(words):
        is_last = at == len(words) - 1
        is_owned = word in ("key", "keys", "token") and not _KEY_OWNERS.isdisjoint(words[:at])
        if word in ("key", "keys") and at and words[at - 1] in _PLAIN_KEYS:
            rating = Suspicion.SLIGHT
        elif _PASSWORD.fullmatch(word) or is_owned or (at and is_last and word in ("pass", "pw", "pin")):
            rating = Suspicion.STRONG
        elif _TOKEN.fullmatch(word):
            if word.endswith("token") and (name.isupper() or name.startswith("-")):
                rating = Suspicion.STRONG
            else:
                is_common = word in ("keys", "tokens", "pat") or (at == 0 and word in ("key", "token"))
                rating = Suspicion.FAIR if is_common else Suspicion.HIGH
        elif _OTHER.fullmatch(word):
            rating = Suspicion.FAIR if is_last else Suspicion.SLIGHT
        else:
            continue
        best = max(best, rating if _ABOUT.isdisjoint(words[at + 1 :]) else Suspicion.SLIGHT)
    return best


def could_be_secret(value: str, suspicion: Suspicion) -> bool:
    if len(value) < 3 or not suspicion or _REFERENCE.fullmatch(value):
        return False
    if suspicion == Suspicion.STRONG:
        return not _is_text(value)
    if suspicion == Suspicion.HIGH and len(value) >= 8 and not _NAME_OR_PATH.fullmatch(value):
        return True
    if re.fullmatch(r"[A-Z\d]+(?:_[A-Z\d]+)*_[A-Z]+", value) and rate_name(value):  # an environment variable's name
        return False
    if re.search(
        r"\s|://|\[\w+(?:-\w+)*\]|^\d{4}-\d\d-\d\d|^(?i:utf|iso|sha|aes)[\w-]{1,8}$|^[./~]*/[a-z\d]+/|\{\w*\}", value
    ):
        return False
    if suspicion == Suspicion.SLIGHT:
        return len(value) >= 12 and _count_switches(value) >= 4
    if re.fullmatch(r"[a-z]{13,}|\d{8,}|[a-z]+(?:-[a-z]+){3,}", value) or (len(value) >= 10 and _is_jumbled(value)):
        return True
    has_both = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(has_both) and (len(value) >= 8 or (len(value) >= 6 and not _WORDS.fullmatch(value)))


def _is_text(value: str) -> bool:
    """Whether it is a label, a message, a query or code, which a reviewer needs to read."""
    is_label = re.fullmatch(r"(?i)password|secret|token|/[a-z\d]+/[a-z\d/_%{}-]*", value)
    is_message = re.fullmatch(r"[A-Z][A-Za-z]* [A-Za-z .,:'!?-]*", value) and rate_name(value)
    is_code = re.search(r"\$\{[\w.]+\(|^\s*(?i:select|insert|update|delete) .* ", value)
    return bool(is_label or is_message or is_code or ("\n" in value and "(" in value))


def looks_random(run: str) -> bool:
    """Whether a long run of letters and digits is a token whatever its name. Hashes and UUIDs are not."""
    if re.fullmatch(r"(?:[a-z]{2,8}[_.-]){1,3}(?<!sha256-)[a-z\d]{28,}|(?:SK|dapi)[a-f\d]{32}", run):
        return _count_switches(run) >= 4
    if run.islower() or run.isupper():
        return run.isalnum() and _count_switches(run) >= 6 and not re.fullmatch(r"(?i)(0x)?[a-f\d]+[ul]*", run)
    return _is_jumbled(run) and not re.search(r"[a-f\d]{16}|[A-F\d]{16}", run)


def _count_switches(value: str) -> int:
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value))


def _is_jumbled(value: str) -> bool:
    """Whether case and digits change more often than they do in any name."""
    words = split_words(value)
    letters = sum(map(len, words))
    in_real_words = sum(len(word) for word in re.findall(r"[A-Z]?[a-z]{3,}", value))
    is_mixed = not (value.islower() or value.isupper())
    longest_mean = 8 if len(value) >= 60 and not re.search(r"[_-]", value) else 3  # a key's padding is long runs of A
    is_choppy = letters < longest_mean * len(words) and in_real_words < letters / 2
    return is_mixed and is_choppy and 5 * letters >= 4 * len(value)
