"""What taint analysis knows of libraries, whose code it cannot see. The tables are in `languages/flow`."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import cache
from importlib.resources import files
from typing import Any, Generic, Literal, TypeVar

from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.taint.values import MAX_NAMES, extend_names
from reviewlab.core.records import frozen, record
from reviewlab.settings.flow import Danger, FlowSettings, Sanitiser
from reviewlab.settings.validation import build

_Entry = TypeVar("_Entry")


@frozen
class Source:
    """Calls, attributes or parameters' annotations that give input. Plain `sources` give text that suits any attack.

    It can harm `only` some kinds of sink, or all but those that it is `safe_for`. With `doubted_for`, its `doubt`
    is about those kinds alone. An `is_structured` one may be an object as well as text. With `when`, the
    call's first argument must be one of those texts, and with `given`, go by one of those names.
    """

    names: tuple[str, ...]
    origin: Literal["request", "archive", "argument"] = "request"
    only: tuple[Danger, ...] = ()
    safe_for: tuple[Danger, ...] = ()
    doubted_for: tuple[Danger, ...] = ()
    is_structured: bool = False
    when: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    is_path: bool = False  # it is the URL's path, which a route with no variable parts fixes
    doubt: str = ""
    note: str = "The input comes from the request here"


@record
class Handler:
    """A kind of function that a framework calls for a request. All of the conditions that are set must hold.

    The conditions are the file's `imports`, and regular expressions for a `decorator`, a `base` of its class, the
    function's `name`, the names of its `parameters` joined by commas, and the call that it is `passed_to`.
    Its first parameters, after any that the group `before` matches, are the `objects` of these names.
    Of the others, `inputs` are `all` that are not `injected`, or
    those that its `route` names.
    """

    imports: tuple[str, ...] = ()
    decorator: str = ""
    base: str = ""
    name: str = ""
    parameters: str = ""
    passed_to: str = ""
    objects: tuple[str, ...] = ()
    inputs: Literal["", "all", "route"] = ""
    injected: str = ""
    doubt: str = ""
    returns: Literal["", "html", "view"] = ""  # what a string that it returns is taken for


@record
class Renderer:
    """Calls that render the template that one argument names. Its variables are the keywords and the `context`."""

    calls: tuple[str, ...]
    template: tuple[str | int, ...] = (0,)
    context: tuple[str | int, ...] = (1,)


@record
class Libraries:
    """One file of `languages/flow`: the keys of `[flow]`, and those that only the builtin tables have."""

    flow: FlowSettings
    sources: tuple[Source, ...] = ()
    handlers: tuple[Handler, ...] = ()
    renderers: tuple[Renderer, ...] = ()
    aliases: Mapping[str, tuple[str, ...]] = field(
        default_factory=dict
    )  # the other names of each key; `f()` is a call only
    decoders: tuple[Sanitiser, ...] = ()  # calls that undo what made input safe for these kinds
    checks: tuple[Sanitiser, ...] = ()  # calls that show their argument to be under test for these kinds
    normalisers: tuple[str, ...] = ()  # calls that take each `..` out of a path
    parsers: tuple[str, ...] = ()  # calls that fail, or are false, unless their argument is harmless
    formatters: tuple[str, ...] = ()  # calls whose first text is a format for the arguments after it
    fills: tuple[str, ...] = ()  # calls that put their result into an argument
    wrappers: tuple[str, ...] = ()  # calls that give their first argument back
    exits: tuple[str, ...] = ()  # calls that never return
    safe_fields: tuple[Sanitiser, ...] = ()  # the parts of input that are safe for these kinds
    model_setters: tuple[str, ...] = ()  # calls that set a variable for the template that is rendered later
    unsafe_xml_factories: tuple[str, ...] = ()  # calls whose parsers resolve external entities by default
    route_files: tuple[str, ...] = ()  # the names of the files that map URLs to handlers


class NameTable(Generic[_Entry]):
    """Entries that are found by the end of a dotted name. A pattern's last part may list alternatives with `|`.

    One that starts with `=` must be the whole name.
    """

    def __init__(self, entries: Iterable[tuple[Iterable[str], _Entry]]) -> None:
        self._by_last: dict[str, list[tuple[str, _Entry]]] = defaultdict(list)
        for patterns, entry in entries:
            for pattern in patterns:
                owner, dot, alternatives = pattern.rpartition(".")
                for last in alternatives.split("|"):
                    self._by_last[last.lstrip("=")].append((f".{owner}{dot}{last}", entry))

    def find(self, names: Iterable[str]) -> list[_Entry]:
        found: list[_Entry] = []
        for name in names:
            for ending, entry in self._by_last.get(name[name.rfind(".") + 1 :], ()):
                if (f".{name}".endswith(ending) or ending == f".={name}") and entry not in found:
                    found.append(entry)
        return found


def make_name_set(patterns: Iterable[str]) -> NameTable[bool]:
    return NameTable([(patterns, True)])


class TaintModels:
    """A language's sources, sinks and sanitisers, with the project's own. `requests` own the builtin sources."""

    def __init__(self, libraries: Libraries, own: FlowSettings) -> None:
        builtin = libraries.flow
        sources = (*libraries.sources, Source(builtin.sources))
        sinks = builtin.sinks + own.sinks
        self.libraries = libraries
        self.sources = NameTable((source.names, source) for source in (*sources, Source(own.sources)))
        owners = (name.rpartition(".")[0] for one in sources if not one.only for name in one.names)
        self.requests = make_name_set(owner for owner in owners if owner not in ("", "self"))
        self.builtin_sinks = builtin.sinks
        self.sinks = NameTable((sink.calls, sink) for sink in sinks)
        self.field_sinks = NameTable((sink.fields, sink) for sink in sinks)
        self.key_sinks = {key: sink for sink in sinks for key in sink.keys}
        self.sanitisers = NameTable((sanitiser.calls, sanitiser) for sanitiser in builtin.sanitisers + own.sanitisers)
        self.own_sanitisers = make_name_set(call for sanitiser in own.sanitisers for call in sanitiser.calls)
        self.passes = make_name_set(builtin.passes + own.passes + libraries.normalisers)
        self.predictable = make_name_set(builtin.predictable + own.predictable)
        self.aliases = NameTable((names, alias) for alias, names in libraries.aliases.items())
        self.renderers = NameTable((renderer.calls, renderer) for renderer in libraries.renderers)
        self.decoders = NameTable((decoder.calls, decoder) for decoder in libraries.decoders)
        self.checks = NameTable((check.calls, check) for check in libraries.checks)
        self.normalisers = make_name_set(libraries.normalisers)
        self.parsers = make_name_set(libraries.parsers)
        self.formatters = make_name_set(libraries.formatters)
        self.fills = make_name_set(libraries.fills)
        self.wrappers = make_name_set(libraries.wrappers)
        self.exits = make_name_set(libraries.exits)
        self.safe_fields = NameTable((field.calls, field) for field in libraries.safe_fields)
        self.model_setters = make_name_set(libraries.model_setters)
        self.unsafe_xml_factories = make_name_set(libraries.unsafe_xml_factories)
        self.known: tuple[NameTable[Any], ...] = (self.sources, self.sinks, self.sanitisers, self.passes, self.checks)
        self._expanded: dict[str, tuple[str, ...]] = {}

    def expand(self, name: str) -> tuple[str, ...]:
        """A dotted name, with those that it has through the aliases of any of its parts."""
        if name not in self._expanded:
            owner, _, last = name.rpartition(".")
            self._expanded[name] = self.add_aliases(extend_names(self.expand(owner) if owner else (), last))
        return self._expanded[name]

    def add_aliases(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.aliases.find(names), *names)))[:MAX_NAMES]


def load_models(language: Language, own: FlowSettings) -> TaintModels:
    return _load_family(language.family, own)


@cache
def _load_family(family: str, own: FlowSettings) -> TaintModels:
    text = files("reviewlab.analysis.languages").joinpath(family, "flow.toml").read_text(encoding="utf-8")
    return TaintModels(build(Libraries, tomllib.loads(text)), own)
