"""Which files declare a C# type or extension method.

A namespace says nothing of where its files are. A type is looked for in the files that are named after it, in those
beside its user and in those of the change, so one that is anywhere else is unknown.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence

from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.syntax.indexes import group_by, index_by
from reviewlab.core.paths import count_shared_folders
from reviewlab.core.patterns import Pattern

_NAMESPACE = Pattern(r"(?m)^[ \t]*namespace\s+([\w.]+)")
_TYPE = Pattern(r"(?:class|struct|interface|enum|record(?:[ \t]+(?:class|struct))?)[ \t]+@?(\w+)")
_MODIFIERS = Pattern(r"(?:^|[]{};])[ \t]*(?:[a-z]+[ \t]+){0,6}$")
_MAX_HEADING = 200  # characters before a type's keyword
_EXTENSION = Pattern(r"\b(\w+)(?:<[\w, ]*>)?\(\s*(?:\[[^]\n]*\]\s*)?this\s")
_GLOBAL_USING = Pattern(r'(?m)^[ \t]*global using ([\w.]+);|<Using Include="([\w.]+)"')
_HOLDS_EXTENSIONS = Pattern(r"Extension|Helper|Util")


def _list_sources(layout: Layout) -> list[str]:
    return [path for paths in layout.folders.values() for path in paths if path.endswith(".cs")]


def _index_stems(layout: Layout) -> dict[str, list[str]]:
    """The files by the type that they are named after: `Page` for `Page.Edit.cs`, `Page{T}.cs` and `PageOfT.cs`."""
    return group_by(layout.shared(_list_sources), lambda path: re.split(r"\W|OfT\b", posixpath.basename(path))[0])


def _list_types(layout: Layout, path: str) -> dict[str, bool]:
    """The types that a file seems to declare, and whether each is partial."""
    text, types = layout.read(path) or "", {}
    for found in _TYPE.finditer(text):
        before = text[max(found.start() - _MAX_HEADING, 0) : found.start()].rpartition("\n")[2]
        if modifiers := _MODIFIERS.search(before):
            types[found[1]] = "partial" in modifiers[0]
    return types


def _index_types(layout: Layout, folder: str | None) -> dict[str, list[str]]:
    """The files of a folder, or else of the change, by each type that they declare."""
    paths = sorted(layout.changed) if folder is None else layout.folders.get(folder, [])
    return index_by((path for path in paths if path.endswith(".cs")), lambda path: layout.shared(_list_types, path))


def list_namespaces(layout: Layout, path: str) -> list[str]:
    return [found[1] for found in _NAMESPACE.finditer(layout.read(path) or "")] or [""]


def list_declaring(layout: Layout, name: str, user: str) -> list[str]:
    """The files that declare a type of this name, in any namespace."""
    named = (path for path in layout.shared(_index_stems).get(name, ()) if name in layout.shared(_list_types, path))
    paths = [*named, *layout.shared(_index_types, None).get(name, ())]
    return list(dict.fromkeys(paths or layout.shared(_index_types, posixpath.dirname(user)).get(name, [])))


def select_visible(layout: Layout, paths: Sequence[str], visible: Iterable[str]) -> list[str]:
    """Those in the first of these namespaces that has any, or else in one that the project imports everywhere."""
    by_namespace = index_by(paths, lambda path: layout.shared(list_namespaces, path))
    found = next((by_namespace[namespace] for namespace in visible if namespace in by_namespace), [])
    if found or not paths:
        return found
    return [
        path
        for namespace in by_namespace
        if namespace in layout.shared(_list_global)
        for path in by_namespace[namespace]
    ]


def _list_global(layout: Layout) -> set[str]:
    named = (
        path
        for paths in layout.folders.values()
        for path in paths
        if re.search(r"(?i)(using|import|global)s?\.cs$|\.(csproj|props)$", path)
    )
    return {found[1] or found[2] for path in named for found in _GLOBAL_USING.finditer(layout.read(path) or "")}


def pick_one_part(layout: Layout, name: str, paths: list[str], user: str) -> list[str]:
    """Any part of a partial type stands for the whole."""
    if len(paths) > 1 and all(layout.shared(_list_types, path).get(name) for path in paths):
        return [max(paths, key=lambda path: (count_shared_folders(path, user), -len(path)))]
    return paths


def list_parts(layout: Layout, name: str, path: str) -> list[str] | None:
    """The other files that declare a part of a partial type; None if they cannot be found."""
    if (paths := layout.search(name, ("cs",))) is None:
        return None
    own = set(layout.shared(list_namespaces, path))
    partial = (other for other in paths if other != path and layout.shared(_list_types, other).get(name))
    return [other for other in partial if not own.isdisjoint(layout.shared(list_namespaces, other))]


def index_extensions(layout: Layout) -> dict[str, list[str]]:
    """The files that declare each extension method, among those of the change and those that are named for some."""
    sources = layout.shared(_list_sources)
    paths = (path for path in sources if path in layout.changed or _HOLDS_EXTENSIONS.search(posixpath.basename(path)))
    return index_by(paths, lambda path: {found[1] for found in _EXTENSION.finditer(layout.read(path) or "")})
