"""The release that brought each piece of syntax or library, and the oldest that a project says it runs on."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from reviewlab.analysis.symbols.layout import list_ancestors
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import Source

Version = tuple[int, ...]
Read = Callable[[str], str | None]


class Minimum(NamedTuple):
    """The oldest supported release, and where it is declared.

    `library` is `enforced` if the build rejects newer API, `promised` if only that release does, and `unknown` if the
    code runs against another library, as on Android. Code that `is_transpiled` may use any syntax.
    """

    version: Version
    path: str
    line: int
    library: str = "promised"
    is_transpiled: bool = False


class Feature(NamedTuple):
    """A piece of syntax, and the release that brought it."""

    name: str
    since: Version


class Platform(NamedTuple):
    """A language's releases.

    A name in `library` is a module, `module.name`, `Type#method`, or `#method` for a receiver of any type.
    `builtins` are the names that come with the language, unless the project defines them. `iterables` are the types
    that a loop could not always range over.
    """

    name: str
    find_minimum: Callable[[str, str, Read], Minimum | None]  # from a source file's path and text
    find_syntax: Callable[[Source], Feature | None]
    newest_syntax: Version
    library: Mapping[str, Version]
    builtins: Mapping[str, Version] = {}
    iterables: Mapping[str, Feature] = {}
    name_type: Callable[[str], str] = str  # the type of a library call's result, such as `java.util.List.stream()`


def load_platform(language: Language) -> Platform:
    platform: Platform = language.load("platform")
    return platform


def parse_version(text: str) -> Version:
    return tuple(int(number) for number in text.split("."))


def index_releases(releases: Mapping[str, str]) -> dict[str, Version]:
    """Expands each release's list of names, in which `a.b,c` stands for `a.b` and `a.c`."""
    index: dict[str, Version] = {}
    for release, entries in releases.items():
        for entry in entries.split():
            first, *others = entry.split(",")
            prefix = first[: max(first.rfind("."), first.rfind("#")) + 1]
            index |= dict.fromkeys([first, *(prefix + name for name in others)], parse_version(release))
    return index


def find_manifests(path: str, names: tuple[str, ...], read: Read) -> Iterator[tuple[str, str]]:
    """The path and text of each file with one of these names in the folders above `path`, nearest first."""
    for folder in list_ancestors(path):
        for name in names:
            if (text := read(manifest := posixpath.join(folder, name))) is not None:
                yield manifest, text


def count_lines(text: str, offset: int) -> int:
    """The number of the line that holds this offset."""
    return text.count("\n", 0, offset) + 1
