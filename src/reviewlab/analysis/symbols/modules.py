"""Which of a project's files an import leads to."""

import posixpath
import re
from collections.abc import Container
from functools import lru_cache

from reviewlab.analysis.syntax.language import Import
from reviewlab.core.paths import suffix

_REMEMBERED = 4096
_FAMILIES = {
    **dict.fromkeys(("py", "pyi", "pyw"), "python"),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "mts", "cts", "tsx"), "javascript"),
}
_MODULE_ENDING = re.compile(r"(/(__init__|index))?(\.d)?\.(py[iw]?|[cm]?[jt]sx?|java)$|/index$")


@lru_cache(maxsize=_REMEMBERED)
def family(path: str) -> str:
    """The same for files that can use each other's definitions."""
    return _FAMILIES.get(ending := suffix(path), ending)


@lru_cache(maxsize=_REMEMBERED)
def module_of(path: str) -> str:
    """The path by which a file is imported, with slashes."""
    return posixpath.dirname(path) if path.endswith(".go") else _MODULE_ENDING.sub("", path)


def share_a_package(one: str, other: str) -> bool:
    """Whether each sees the other's names with no import. Java keeps a package's tests in a second tree."""
    folders = [posixpath.dirname(path) for path in (one, other)]
    if one.endswith(".java"):
        return folders[0].replace("src/test/", "src/main/") == folders[1].replace("src/test/", "src/main/")
    return one.endswith(".go") and folders[0] == folders[1]


def leads_to(imported: Import, importer: str, target: str, paths: Container[str]) -> bool:
    """Whether it names the file `target`, or something in it."""
    module, wanted = module_of(target), _as_path(imported.module, importer)
    if importer.endswith(".go"):
        return bool(module) and f"/{wanted}".endswith(f"/{module}")
    if importer.endswith(".java") and imported.name == "*" and _is_at(posixpath.dirname(module), wanted, paths):
        return True
    return _is_at(module, wanted, paths) or _is_at(module, f"{wanted}/{imported.name}", paths)


def leads_above(imported: Import, importer: str, target: str, paths: Container[str]) -> bool:
    """Whether it names a package that holds `target`, and so may pass its names on."""
    wanted, folder = _as_path(imported.module, importer), target
    while folder := posixpath.dirname(folder):
        if _is_at(folder, wanted, paths):
            return not importer.endswith((".go", ".java"))
    return False


@lru_cache(maxsize=_REMEMBERED)
def _as_path(module: str, importer: str) -> str:
    """A relative import gives a path from the root, with a leading slash; any other gives the end of a path."""
    if family(importer) in ("python", "java"):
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
