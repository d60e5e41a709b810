"""Makes every Python process import the project from the scratch copy, however it was installed."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


def relocate(path: str, checkout: str, copy: str) -> str:
    real = os.path.realpath(path) + "/"
    if not checkout or not real.startswith(checkout + "/"):
        return path
    installations = {os.path.realpath(prefix) + "/" for prefix in (sys.prefix, sys.base_prefix)}
    if real.startswith(tuple(installations - {checkout + "/"})) or "site-packages" in real:
        return path
    return copy + real[len(checkout) : -1]


def redirect_editable_installs(checkout: str, copy: str) -> None:
    sys.path[:] = [relocate(entry, checkout, copy) for entry in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            table = getattr(module, "MAPPING", {})
            for folders in getattr(module, "NAMESPACES", {}).values():
                folders[:] = [relocate(folder, checkout, copy) for folder in folders]
        elif name == "editables.redirector":  # hatchling, pdm
            table = getattr(module.RedirectingFinder, "_redirections", {})
        else:
            continue
        table.update({package: relocate(path, checkout, copy) for package, path in table.items()})


def put_before_installed_packages(roots: list[str]) -> None:
    """They stay behind the standard library, as the installed copy was."""
    first = next((i for i, entry in enumerate(sys.path) if entry.endswith(("site-packages", "dist-packages"))), None)
    sys.path[first:first] = roots if first is not None else []


def run_shadowed_sitecustomize() -> None:
    """Homebrew's and Debian's interpreters have their own."""
    others = [entry for entry in sys.path if entry != __file__.rpartition("/")[0]]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


class UnittestFinder:
    """Installs the hooks for unittest once it is imported, so that no other process pays for the import."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "unittest" else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_with_hooks(module: ModuleType) -> None:
                load(module)
                if "REVIEWLAB_UNITTEST" in os.environ:
                    __import__("reviewlab_unittest").install(os.environ["REVIEWLAB_UNITTEST"])

            spec.loader.exec_module = load_with_hooks  # type: ignore[method-assign]
        return spec


if __name__ == "sitecustomize":
    run_shadowed_sitecustomize()
    if "REVIEWLAB_UNITTEST" in os.environ:
        sys.meta_path.insert(0, UnittestFinder())
    if "REVIEWLAB_COPY" in os.environ:
        redirect_editable_installs(os.environ["REVIEWLAB_CHECKOUT"], os.environ["REVIEWLAB_COPY"])
        put_before_installed_packages([root for root in os.environ["REVIEWLAB_ROOTS"].split(os.pathsep) if root])
        for removed in os.environ["REVIEWLAB_REMOVED"].split():
            sys.modules[removed] = None  # type: ignore[assignment]  # Python's mark for "cannot be imported"
    if "REVIEWLAB_COVERAGE" in os.environ:
        __import__("reviewlab_coverage").start(os.environ["REVIEWLAB_COVERAGE"])
