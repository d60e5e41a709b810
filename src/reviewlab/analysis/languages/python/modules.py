"""Where Python's imports lead."""

import posixpath
import re
import sys
from collections.abc import Iterator

from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.symbols.scoping import Location, Scoping

_USUAL_ROOTS = ("", "src", "lib")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py")
_SIBLINGS = 3  # that a package must import by their bare names; fewer may be dependencies' namesakes
_MAX_SIBLINGS_READ = 50
_GENERATED = r"_?version|.*_pb2(_grpc)?|_build\w*|local_\w+|\w+_local"


class PythonModules(Scoping):
    """The part of Python's rules that reads the project's layout."""

    def locate(self, layout: Layout, module: str, importer: str) -> Location:
        name = module.lstrip(".")
        names, ancestors = name.split(".") if name else [], list_ancestors(importer)
        if dots := len(module) - len(name):
            if dots > len(ancestors):
                return Location("unknown")
            return self._descend(_locate_folder(layout, ancestors[dots - 1]), names, module, layout)
        if not names:
            return Location("unknown")
        if names[0] in sys.stdlib_module_names and f"{names[0]}.py" not in layout.changed:
            return Location("external", module)
        for _, top in find_tops(layout, names[0], importer):
            found = self._descend(top, names[1:], module, layout)
            # A folder with no `__init__.py` loses to an installed package, and may be one part of many.
            if top.paths or (found.status == "project" and (found.paths or _holds_code(layout, found))):
                return found
        return Location("external", module)

    def _descend(self, location: Location, names: list[str], module: str, layout: Layout) -> Location:
        for name in names:
            location = self.locate_submodule(location, name, layout) or Location("unknown")
            if location.status != "project":
                break
        return location._replace(name=module)

    def locate_file(self, path: str) -> Location:
        is_package = posixpath.basename(path).startswith("__init__.")
        return Location("project", path, (path,), posixpath.dirname(path) if is_package else None)

    def locate_submodule(self, package: Location, name: str, layout: Layout) -> Location | None:
        if package.folder is None:
            return None
        if found := _locate_in(layout, package.folder, name):
            return found
        # It may be compiled, generated, or found through a changed `__path__`.
        stem = join(package.folder, name)
        has_source = any(path.startswith(f"{stem}.") for path in layout.folders.get(package.folder, ()))
        is_sure = layout.is_whole and not has_source and not re.fullmatch(_GENERATED, name)
        texts = (layout.read(path) for path in package.paths)
        if not is_sure or any(text is None or re.search(r"__path__|sys\.(modules|meta_path)", text) for text in texts):
            return Location("unknown")
        return Location("unknown" if layout.may_ignore(stem) else "missing", name)

    def is_closed(self, package: Location, layout: Layout) -> bool:
        return bool(package.paths) and not package.paths[0].endswith(".pyi")

    def name_module(self, path: str, layout: Layout) -> str:
        module = re.sub(r"(/__init__)?\.py\w?$", "", path)
        packages = [folder for folder in list_ancestors(path) if folder and f"{folder}/__init__.py" in layout]
        root = posixpath.dirname(packages[-1]) if packages else "src" if path.startswith("src/") else ""
        return module.removeprefix(f"{root}/").replace("/", ".")


def find_tops(layout: Layout, name: str, importer: str) -> Iterator[tuple[str, Location]]:
    """The folders from which a file may import a top-level name, likeliest first, each with what it has by the name."""
    for root in [*layout.shared(_list_roots, importer), *layout.shared(_find_sibling_root, name)]:
        top = layout.shared(_locate_in, root, name)
        if not top or (top.paths == (importer,) and top.folder is None and root):
            continue
        # An example is often named for the library that it shows.
        if not (importer.startswith(f"{top.folder}/") and re.search(r"(^|/)(examples?|samples?|docs?)$", root)):
            yield root, top
    # A program that starts in a package's folder has that folder on its path.
    for root in list_ancestors(importer):
        if (top := layout.shared(_locate_sibling, root, name)) and layout.shared(_is_imported_from, root):
            yield root, top


def _locate_sibling(layout: Layout, folder: str, name: str) -> Location | None:
    """A folder's module of this name. One that imports its own name is a wrapper of a dependency."""
    found = layout.shared(_locate_in, folder, name) if name not in sys.stdlib_module_names else None
    return found if found and found.paths and name not in _list_imported(layout, found.paths[0]) else None


def _is_imported_from(layout: Layout, folder: str) -> bool:
    """Whether a folder's modules import one another by their bare names, as scripts and Python 2 can."""
    paths = [path for path in layout.folders.get(folder, ()) if path.endswith(".py")][:_MAX_SIBLINGS_READ]
    imported = (_list_imported(layout, path) for path in paths)
    # A script cannot make a relative import.
    bare = {name for names in imported if "." not in names for name in names}
    return sum(bool(layout.shared(_locate_sibling, folder, name)) for name in bare) >= _SIBLINGS


def _list_imported(layout: Layout, path: str) -> set[str]:
    """The top-level names that a file imports, and a dot if it makes a relative import."""
    found = re.findall(r"\n[ \t]*(?:from (\w+|\.)|import ([\w., ]+))", f"\n{layout.read(path) or ''}")
    return {name for first, listed in found for name in ([first] if first else re.findall(r"(?:^|,) *(\w+)", listed))}


def _list_roots(layout: Layout, importer: str) -> list[str]:
    """The folders that may be on a file's path, likeliest first."""
    ancestors = list_ancestors(importer)
    packages = [at for at, folder in enumerate(ancestors) if folder and f"{folder}/__init__.py" in layout]
    # The file's own imports show a package that has no `__init__.py`.
    for name in _list_imported(layout, importer) & {".", *map(posixpath.basename, ancestors)}:
        named = (at for at, folder in enumerate(ancestors[:-1]) if name in (".", posixpath.basename(folder)))
        at = next(named, None)
        if at is not None and (
            name == "." or not any(_locate_in(layout, join(ancestors[at], usual), name) for usual in _USUAL_ROOTS)
        ):
            packages.append(at)
    outside = ancestors[max(packages, default=-1) + 1 :]
    return list(dict.fromkeys(join(folder, usual) for folder in outside for usual in _USUAL_ROOTS))


def _find_sibling_root(layout: Layout, top: str) -> list[str]:
    """The root of the one other project of a monorepo that has this package."""
    roots = [
        root
        for package in layout.find_folders(top)
        if f"{package}/__init__.py" in layout
        and not re.search("test|example|doc|vendor", root := posixpath.dirname(package))
        if root.endswith("/src") or any(join(root, marker) in layout for marker in _PROJECT_FILES)
    ]
    return roots if len(roots) == 1 else []


def _locate_folder(layout: Layout, folder: str) -> Location:
    paths = [path for ending in ("py", "pyi") if (path := join(folder, f"__init__.{ending}")) in layout]
    return Location("project", folder.replace("/", "."), tuple(paths[:1]), folder)


def _locate_in(layout: Layout, folder: str, name: str) -> Location | None:
    stem = join(folder, name)
    if (package := _locate_folder(layout, stem)).paths:
        return package
    if path := next(filter(layout.__contains__, (f"{stem}.py", f"{stem}.pyw", f"{stem}.pyi")), None):
        return Location("project", name, (path,))
    return package if stem in layout.folders else None


def _holds_code(layout: Layout, package: Location) -> bool:
    prefix = f"{package.folder}/"
    inside = (paths for folder, paths in layout.folders.items() if f"{folder}/".startswith(prefix))
    return any(path.endswith(".py") for paths in inside for path in paths)
