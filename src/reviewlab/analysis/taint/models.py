"""What taint analysis knows of code that it cannot see: sources, sinks and sanitisers, and hints from names."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Generic, TypeVar

from reviewlab.analysis.syntax.language import Language, TaintSupport
from reviewlab.analysis.taint.values import Presumption
from reviewlab.core.text import split_words
from reviewlab.settings.flow import FlowSettings
from reviewlab.settings.validation import build

_SANITISING = {
    "escape", "escaped", "sanitize", "sanitise", "sanitized", "sanitised", "quote", "clean", "safe", "secure",
    "encode",
}  # fmt: skip
_VALIDATING = re.compile(r"valid|safe|allow|permit|verif|check|ensure|assert|require|whitelist|trusted|legal")
_SINK_KINDS = {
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

_Entry = TypeVar("_Entry")


@lru_cache(maxsize=4096)
def split_name(name: str) -> tuple[str, ...]:
    return tuple(filter(str.isalpha, split_words(name.replace("XPath", "Xpath"))))


def find_named_kinds(name: str) -> set[str]:
    return {_SINK_KINDS[word] for word in split_name(name) if word in _SINK_KINDS}


def find_presumption(name: str) -> Presumption | None:
    """What a name promises, if it says for which sinks: `escape_html` does, and `clean` does not."""
    own = split_name(name)
    kinds = {"html"} if own[:1] == ("render",) else find_named_kinds(name) if sanitises(name) else set()
    return Presumption("sanitiser", name, frozenset(kinds)) if kinds else None


def sanitises(name: str) -> bool:
    return not _SANITISING.isdisjoint(split_name(name))


def validates(name: str) -> bool:
    return _VALIDATING.search(name.lower()) is not None


def looks_up(method: str) -> bool:
    """Whether its arguments only choose what comes back, as with a database or a cache."""
    return not _LOOKING_UP.isdisjoint(split_name(method)[:1])


def is_secret(name: str, holds_text: bool) -> bool:
    """Whether a name suggests a secret. A bare `token` may be a lexer's, so it counts only if it holds a string."""
    own = split_name(name)
    return _SECRET.search(" ".join(own)) is not None or (holds_text and own[-1:] == ("token",))


class NameTable(Generic[_Entry]):
    """Entries that are found by the end of a dotted name. A pattern's last part may list alternatives with `|`."""

    def __init__(self, entries: Iterable[tuple[Iterable[str], _Entry]]) -> None:
        self._by_last: dict[str, list[tuple[str, _Entry]]] = defaultdict(list)
        for patterns, entry in entries:
            for pattern in patterns:
                owner, dot, alternatives = pattern.rpartition(".")
                for last in alternatives.split("|"):
                    self._by_last[last].append((f".{owner}{dot}{last}", entry))

    def find(self, names: Iterable[str]) -> list[_Entry]:
        found = (
            entry
            for name in names
            for ending, entry in self._by_last.get(name.rpartition(".")[2], ())
            if f".{name}".endswith(ending)
        )
        return list(dict.fromkeys(found))


def make_name_set(patterns: Iterable[str]) -> NameTable[bool]:
    return NameTable([(patterns, True)])


class TaintModels:
    """A language's sources, sinks and sanitisers, with the project's own. `requests` own the builtin sources."""

    def __init__(self, libraries: TaintSupport, own: FlowSettings) -> None:
        text = files("reviewlab.analysis.languages").joinpath(libraries.models).read_text(encoding="utf-8")
        builtin = build(FlowSettings, tomllib.loads(text))
        self.libraries = libraries
        self.unsafe_xml_factories = make_name_set(libraries.unsafe_xml_factories)
        self.sources = make_name_set(builtin.sources + own.sources)
        self.requests = make_name_set(name.rpartition(".")[0] for name in builtin.sources if "." in name)
        self.sinks = NameTable((sink.calls, sink) for sink in builtin.sinks + own.sinks)
        self.sanitisers = NameTable((sanitiser.calls, sanitiser) for sanitiser in builtin.sanitisers + own.sanitisers)
        self.own_sanitisers = make_name_set(call for sanitiser in own.sanitisers for call in sanitiser.calls)
        self.passes = make_name_set(builtin.passes + own.passes)
        self.predictable = make_name_set(builtin.predictable + own.predictable)


@cache
def load_models(language: Language, own: FlowSettings) -> TaintModels:
    assert language.taint, f"{language.name} has no taint models"
    return TaintModels(language.taint, own)
