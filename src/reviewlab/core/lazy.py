"""Definitions that cost nothing until they are used, so that a command starts quickly."""

from collections.abc import Callable, Mapping
from importlib import import_module


def export_lazily(package: str, modules: Mapping[str, str]) -> Callable[[str], object]:
    """A package's `__getattr__`, which imports each name from its module (given relative to `package`) on first use."""

    def load(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{modules[name]}")
        return module if name == modules[name] else getattr(module, name)  # a subpackage stands for itself

    return load
