"""Finds the credentials in a text that are likely enough to report as findings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words


class Secret(NamedTuple):
    """The span of a credential. It is `certain` if its issuer's format identifies it, and not just a name nearby."""

    start: int
    end: int
    kind: str
    certain: bool


_Formats = tuple[tuple[str, tuple[str, ...], str], ...]

# Each format comes with text that it must contain: most files then need no pattern compiled or run.
_FORMATS: _Formats = (
    ("an AWS access key", ("AKIA", "ASIA"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\bgh[pousr]_[A-Za-z0-9]{30,255}"),
    ("a GitHub token", ("github_pat_",), r"\bgithub_pat_\w{40,255}"),
    ("a GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,255}"),
    ("a Slack token", ("xox",), r"\bxox[abeprs]-\d[\w-]{10,255}"),
    ("a Slack webhook", ("hooks.slack.com",), r"(?<=hooks\.slack\.com/services/)T\w+/B\w+/\w{20,}"),
    ("a Stripe key", ("k_live_",), r"\b[sr]k_live_[A-Za-z0-9]{16,255}"),
    ("a model provider's key", ("sk-",), r"(?<![\w-])sk-(?:(?:ant|proj|svcacct)-[\w-]{20,255}|[A-Za-z0-9]{32,255})"),
    ("a Google API key", ("AIza",), r"\bAIza[\w-]{35}"),
    ("a Hugging Face token", ("hf_",), r"\bhf_[A-Za-z0-9]{34}\b"),
    ("an npm token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36}\b"),
    ("a PyPI token", ("pypi-AgE",), r"\bpypi-AgE[\w-]{50,}"),
    ("a SendGrid key", ("SG.",), r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("an Azure storage key", ("AccountKey=",), r"(?<=AccountKey=)[A-Za-z0-9+/]{86}=="),
)
_LIKELY_FORMATS: _Formats = (
    ("a JSON Web Token", ("eyJ",), r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})"),
    ("a password in a URL", ("://",), r"://[^\s/:@'\"]{0,100}:([^\s/@'\"]{3,200})@[\w\[]"),
    ("a password in a URL", ("password=",), r"[?&;]password=([^\s&;'\"]{3,200})"),
    ("a key in a URL", ("key=", "token=", "secret="),
     r"[?&](?:api_?key|\w{0,20}token|\w{0,20}secret)=([\w.~%-]{12,200})"),
    ("an authorisation header", ("Bearer ", "Basic ", "Token "),
     r"\b(?:Bearer|Basic|Token) ((?=\S{0,40}\d)[\w.+/~=-]{16,})"),
    ("a password", ("auth=", "Auth("), r"""(?:auth=|Auth)\(['"][^'"\n]{1,80}['"], *['"]([^'"\n]{4,200})['"]"""),
    ("a password", ("getConnection(",), r"""getConnection\([^,\n]{1,300},[^,\n]{1,80}, *"([^"\n]{4,200})"\)"""),
)  # fmt: skip
_KEY_BLOCK = r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(.{0,20000}?)(?:-----END|(?=-----BEGIN)|\Z)"
_KEY_LINE = r"[A-Za-z0-9+/]{16,}={0,2}|(?m:^[A-Za-z0-9+/]{2,}={0,2}\r?$)"
_HINTS = ("pass", "pwd", "secret", "token", "key", "credential")
_NAME = r"(?<![\w.-])(?P<name>[\w.-]{3,80})"
_QUOTED = r"""[rbu]?(?P<quote>["'`])(?P<value>(?:(?!(?P=quote))[^\n]){4,500})(?P=quote)"""
_BARE = r"""(?P<value>[^\s"'`,;(){}\[\]<>]{6,500})"""
_SETS = r"""["'\]]{0,2}(?:[ \t]{0,8}:[ \t]{0,8}(?:str|string|String))?[ \t]{0,40}(?::=|=>|==?|:)[ \t]{0,40}"""
# A value beside a name, each form with text that its line must contain.
_NAMED_FORMS = (
    ("", rf"{_NAME}{_SETS}(?:\(?\s{{0,40}})?{_QUOTED}"),
    ("", rf"{_NAME}{_SETS}{_BARE}(?=[ \t]+#|[ \t\r]*(?:\n|$))"),
    ("=", rf"(?<!\S){_NAME}={_BARE}(?=[ \t\"'])"),
    (",", rf"""(?:get|getenv|env|getProperty|config)\(["']{_NAME}["'], *(?:default=)?{_QUOTED}"""),
    ("</", rf"<{_NAME}>{_BARE}</"),
    ("ENV ", rf"^ENV {_NAME} +{_BARE}"),
)
_SECRET_WORDS = frozenset(
    {"password", "passwd", "pass", "pwd", "passphrase", "secret", "token", "apikey", "credential"}
)
_KEY_OWNERS = frozenset({"api", "secret", "access", "private", "signing", "encryption", "auth", "master", "license"})
_PLACEHOLDER = Pattern(
    r"(?i)example|sample|dummy|fake|placeholder|change.?(?:me|it)|your|redacted|masked|xxxx|\*\*\*|\.\.\.|<.*>"
    r"|\$\{.*\}|^\$\(|\{[\w .]*\}|^\$[A-Z_]+$|%s\b|%\(\w+\)"
    r"|^(?:pass(?:word|wd)?|pwd|secret|token|test|none|null|true|false)$"
)


def find_secrets(text: str) -> list[Secret]:
    """What is likely enough a credential to be reported, in order and without overlaps."""
    found: list[Secret] = []
    for secret in sorted(_find_candidates(text), key=lambda secret: (secret.start, not secret.certain)):
        if found and secret.start < found[-1].end:
            best = secret if secret.certain and not found[-1].certain else found[-1]
            found[-1] = best._replace(start=found[-1].start, end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return found


def _find_candidates(text: str) -> Iterator[Secret]:
    for kind, hints, pattern in _FORMATS:
        if any(hint in text for hint in hints):
            for found in re.finditer(pattern, text):
                if "EXAMPLE" not in found[0] and len(set(found[0][-16:])) > 2:
                    yield Secret(*found.span(), kind, certain=True)
    for kind, hints, pattern in _LIKELY_FORMATS:
        if any(hint in text for hint in hints):
            for found in re.finditer(pattern, text):
                if not _PLACEHOLDER.search(found[1]):
                    yield Secret(*found.span(1), kind, certain=False)
    for block in re.finditer(_KEY_BLOCK, text) if "PRIVATE KEY" in text else ():
        if re.search(r"[A-Za-z0-9+/]{40}", block[1][:300]):
            for line in re.compile(_KEY_LINE).finditer(text, *block.span(1)):
                yield Secret(*line.span(), "a private key", certain=True)
    yield from _find_named_values(text)


def _find_named_values(text: str) -> Iterator[Secret]:
    for start in _find_hinted_lines(text):
        end = text.find("\n", start)
        # A value in brackets may stand on the next line.
        if end > 0 and text[start:end].rstrip().endswith(("(", "=")):
            end = text.find("\n", end + 1)
        line = text[start : end if end >= 0 else None]
        for found in (match for sign, form in _NAMED_FORMS if sign in line for match in re.finditer(form, line)):
            if names_a_secret(found["name"]) and _could_be_secret(found):
                kind = f"the value of `{found['name']}`"
                yield Secret(start + found.start("value"), start + found.end("value"), kind, certain=False)


def _find_hinted_lines(text: str) -> set[int]:
    """Where each such line starts. Searching the whole text is several times quicker than going line by line."""
    lowered = text.encode("ascii", errors="replace").lower().decode()  # keeps every offset
    starts = set()
    for hint in _HINTS:
        at = lowered.find(hint)
        while at >= 0:
            starts.add(lowered.rfind("\n", 0, at) + 1)
            at = lowered.find("\n", at)
            at = lowered.find(hint, at) if at >= 0 else at
    return starts


def names_a_secret(name: str) -> bool:
    """True of `DB_PASSWORD` and `apiKey`, and not of `password_field` or `sort_key`."""
    words = [word for word in split_words(name) if not word.isdigit()]
    if words[-1:] == ["key"] or words[-2:] == ["key", "base"]:
        return not _KEY_OWNERS.isdisjoint(words)
    return bool(words) and words != ["pass"] and words[-1] in _SECRET_WORDS


def _could_be_secret(found: re.Match[str]) -> bool:
    value, name = found["value"], found["name"]
    if _PLACEHOLDER.search(value):
        return False
    if "quote" in found.re.groupindex:
        return True
    # Without quotes it may be code, as in `token = self.next_token`, or a type, as in `password: SecretStr`.
    is_word = value.isalpha() and value.islower() and len(value) >= 10 and value not in name.lower()
    is_setting = " = " not in found[0] and (name.isupper() or "password" in name.lower())
    return (is_word and is_setting) or not re.fullmatch(r"[A-Za-z_.:]+\d?|\w+(\.[A-Za-z_]\w*)+|[\d._]+", value)
