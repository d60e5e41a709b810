"""The `Language` seam and its registry. A new language is one module and one line here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewlab.core.paths import suffix

if TYPE_CHECKING:
    from reviewlab.analysis.syntax.lowering import Builder, Source

_MODULES = {
    "python": ("py", "pyi", "pyw"),
    "java": ("java",),
    "javascript": ("js", "jsx", "mjs", "cjs", "ts", "mts", "cts", "tsx"),
    "go": ("go",),
}


class OutlineEntry(NamedTuple):
    """What a top-level or class-level node is. A class or group has `members`; `owner` is the type of a Go method."""

    kind: Literal["function", "class", "statement", "group"]
    name: str = ""
    members: Iterable["Source"] = ()
    owner: str = ""


class Import(NamedTuple):
    """`alias` is the name in this file. `name` is empty where the module itself is imported, and `*` for everything."""

    module: str
    name: str
    alias: str
    line: int


@dataclass(frozen=True)
class Language:
    """`builders` turn each kind of grammar node into the neutral tree; a kind with none becomes `Other`.

    `complete` closes what a diff's hunks leave open, without moving any line.
    """

    name: str
    suffixes: tuple[str, ...]
    grammar: Callable[[], object]
    builders: Mapping[str, "Builder"]
    classify: Callable[["Source"], OutlineEntry]
    imports: Callable[["Source"], Iterable[Import]]
    complete: Callable[[str], str]


def suffixes_like(path: str) -> tuple[str, ...]:
    """The endings of the files that can use this one's definitions."""
    return next((each for each in _MODULES.values() if suffix(path) in each), ())


def language_of(path: str) -> Language | None:
    ending = suffix(path)
    for module, suffixes in _MODULES.items():
        if ending in suffixes:
            languages: tuple[Language, ...] = import_module(f"reviewlab.analysis.languages.{module}").LANGUAGES
            return next(language for language in languages if ending in language.suffixes)
    return None
