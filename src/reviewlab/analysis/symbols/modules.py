"""Module resolution: which of a project's files an import refers to."""

import posixpath
import re
from collections.abc import Container
from functools import lru_cache

from reviewlab.analysis.languages.registry import LANGUAGES, language_of, semantics_of
from reviewlab.analysis.syntax.language import Import
from reviewlab.core.paths import suffix

_CACHE_SIZE = 4096
_FILE_MODULES = [language for language in LANGUAGES if not language.semantics.imports_folders]
_SUFFIXES = "|".join(ending for language in _FILE_MODULES for ending in language.suffixes)
_PACKAGE_FILES = "|".join({language.semantics.package_file for language in _FILE_MODULES} - {""})
_MODULE_ENDING = re.compile(rf"(/({_PACKAGE_FILES}))?(\.d)?\.({_SUFFIXES})$|/index$")


@lru_cache(maxsize=_CACHE_SIZE)
def family_of(path: str) -> str:
    """The file's language family, which is the same for files that can import each other."""
    return language.family if (language := language_of(path)) else suffix(path)


@lru_cache(maxsize=_CACHE_SIZE)
def module_of(path: str) -> str:
    """The path by which a file is imported, with slashes."""
    return posixpath.dirname(path) if semantics_of(path).imports_folders else _MODULE_ENDING.sub("", path)


def share_a_package(one: str, other: str) -> bool:
    """Whether two files see each other's names with no import."""
    package_of = semantics_of(one).package_of
    return package_of is not None and package_of(one) == package_of(other)


def leads_to(imported: Import, importer: str, target: str, paths: Container[str]) -> bool:
    """Whether an import names the file `target`, or something in it."""
    module, wanted = module_of(target), _as_path(imported.module, importer)
    semantics = semantics_of(importer)
    if semantics.imports_folders:
        return bool(module) and f"/{wanted}".endswith(f"/{module}")
    if semantics.package_of and imported.name == "*" and _is_at(posixpath.dirname(module), wanted, paths):
        return True
    return _is_at(module, wanted, paths) or _is_at(module, f"{wanted}/{imported.name}", paths)


def leads_above(imported: Import, importer: str, target: str, paths: Container[str]) -> bool:
    """Whether an import names a package that holds `target`, and so may re-export its names."""
    wanted, folder = _as_path(imported.module, importer), target
    while folder := posixpath.dirname(folder):
        if _is_at(folder, wanted, paths):
            return bool(semantics_of(importer).package_file)
    return False


@lru_cache(maxsize=_CACHE_SIZE)
def _as_path(module: str, importer: str) -> str:
    """An imported module as a path: from the root, with a leading slash, if it is relative; otherwise a path's end."""
    if semantics_of(importer).dotted_imports:
        name = module.lstrip(".")
        dots = len(module) - len(name)
        module = ("./" + "../" * (dots - 1) if dots else "") + name.replace(".", "/")
    if module.startswith("."):
        module = posixpath.normpath(posixpath.join("/", posixpath.dirname(importer), module))
    return _MODULE_ENDING.sub("", module.removeprefix("@/").removeprefix("~/"))


def _is_at(module: str, wanted: str, paths: Container[str]) -> bool:
    if wanted.startswith("/") or module == wanted:
        return module == wanted.removeprefix("/")
    # `import json` does not mean `app/json.py` when `app` is a package.
    return module.endswith(f"/{wanted}") and f"{module.removesuffix(wanted)}__init__.py" not in paths
