"""Looks names up among the sources, sinks and sanitisers: the builtin ones of a language, and the project's own."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Generic, TypeVar

from reviewlab.analysis.syntax.language import Language, TaintSupport
from reviewlab.settings.flow import FlowSettings
from reviewlab.settings.validation import build

_Entry = TypeVar("_Entry")


class NameTable(Generic[_Entry]):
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


def name_set(patterns: Iterable[str]) -> NameTable[bool]:
    return NameTable([(patterns, True)])


class TaintModels:
    """`requests` are the objects that the builtin sources belong to."""

    def __init__(self, libraries: TaintSupport, own: FlowSettings) -> None:
        text = files("reviewlab.analysis.languages").joinpath(libraries.models).read_text(encoding="utf-8")
        builtin = build(FlowSettings, tomllib.loads(text))
        self.libraries = libraries
        self.unsafe_xml_factories = name_set(libraries.unsafe_xml_factories)
        self.sources = name_set(builtin.sources + own.sources)
        self.requests = name_set(name.rpartition(".")[0] for name in builtin.sources if "." in name)
        self.sinks = NameTable((sink.calls, sink) for sink in builtin.sinks + own.sinks)
        self.sanitisers = NameTable((sanitiser.calls, sanitiser) for sanitiser in builtin.sanitisers + own.sanitisers)
        self.passes = name_set(builtin.passes + own.passes)
        self.predictable = name_set(builtin.predictable + own.predictable)


@cache
def knowledge_of(language: Language, own: FlowSettings) -> TaintModels:
    assert language.taint, f"{language.name} has no taint models"
    return TaintModels(language.taint, own)
