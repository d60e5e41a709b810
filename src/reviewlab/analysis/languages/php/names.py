"""Finds the file that declares a PHP class, function or constant, by its qualified name."""

import json
import re
from contextlib import suppress

from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.symbols.scoping import Location
from reviewlab.analysis.syntax.indexes import group_by

SUFFIXES = ("php", "phtml")

_KEYWORDS = ("class", "interface", "trait", "enum", "function")
_NAMESPACE = r"(?m)^(?:\ufeff?<\?php)?[ \t]*(?:declare ?\(.*\); *)?namespace\s+([\w\\]+)\s*[;{]"
_MAX_CANDIDATES = 200


def read_namespace(layout: Layout, path: str) -> str:
    return found[1] if (found := re.search(_NAMESPACE, layout.read(path) or "")) else ""


def locate(layout: Layout, qualified: str, importer: str) -> Location:
    """Autoloaders name a file after its class, so the project is searched only for what has no such file."""
    namespace, _, name = qualified.rpartition("\\")
    likely = {*layout.shared(_index_files).get(name.rpartition("_")[2].lower(), ()), *layout.shared(_list_changed)}
    if not namespace and name[:1].islower():  # separate scripts may each declare a function of this name
        likely.update(_search(layout, name))
    if not (paths := [path for path in sorted(likely) if _declares(layout, path, namespace, name)]):
        vendor = namespace.partition("\\")[0]
        if vendor and vendor not in (
            *layout.shared(_list_vendors),
            layout.shared(read_namespace, importer).partition("\\")[0],
        ):
            return Location("external", namespace.replace("\\", "."))
        paths = (
            [] if name.isupper() else [one for one in _search(layout, name) if _declares(layout, one, namespace, name)]
        )
    return Location("project", qualified, tuple(paths)) if paths else Location("unknown")


def _is_own(path: str) -> bool:
    return path.endswith(SUFFIXES) and not path.startswith("vendor/")


def _list_changed(layout: Layout) -> list[str]:
    return list(filter(_is_own, layout.changed))


def _index_files(layout: Layout) -> dict[str, list[str]]:
    paths = (path for paths in layout.folders.values() for path in paths if _is_own(path))
    return group_by(paths, lambda path: path.rpartition("/")[2].partition(".")[0].lower())


def _list_vendors(layout: Layout) -> set[str]:
    """The first parts of the namespaces that `composer.json` maps to the project's folders."""
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        manifest = json.loads((layout.read("composer.json") or "").lstrip("\ufeff"))
        maps = (
            manifest.get(key, {}).get(kind, ()) for key in ("autoload", "autoload-dev") for kind in ("psr-4", "psr-0")
        )
        return {prefix.partition("\\")[0] for prefixes in maps for prefix in prefixes}
    return set()


def _search(layout: Layout, name: str) -> list[str]:
    """The files that name it. A class's file starts with a capital, and is the less likely to hold anything else."""
    found = filter(_is_own, layout.search(name, SUFFIXES) or ())
    return sorted(found, key=lambda path: path.rpartition("/")[2][:1].isupper())[:_MAX_CANDIDATES]


def _declares(layout: Layout, path: str, namespace: str, name: str) -> bool:
    return name.lower() in layout.shared(_list_declared, path) and (
        layout.shared(read_namespace, path).lower() == namespace.lower()
    )


def _list_declared(layout: Layout, path: str) -> set[str]:
    """A cheap test that spares parsing. It also lets through a method that states no visibility."""
    heading = (
        rf"(?m)(?:^|<\?php|[]{{}}])[ \t]*(?:(?:abstract|final|readonly) +)*(?:{'|'.join(_KEYWORDS)}|const)\s+&?(\w+)"
    )
    return {name.lower() for name in re.findall(heading, layout.read(path) or "")}
