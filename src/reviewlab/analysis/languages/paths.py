"""What a file's path alone says about its module. `analysis.symbols` resolves imports."""

import posixpath
from functools import lru_cache

from reviewlab.analysis.languages.registry import entry_of, language_of, semantics_of
from reviewlab.core.paths import suffix

_CACHE_SIZE = 4096


@lru_cache(maxsize=_CACHE_SIZE)
def family_of(path: str) -> str:
    """The file's language family, which is the same for files that can import each other."""
    return entry.family if (entry := entry_of(path)) else suffix(path)


@lru_cache(maxsize=_CACHE_SIZE)
def module_of(path: str) -> str:
    """The path by which a file is imported, with slashes."""
    if not (language := language_of(path)):
        return path
    if language.semantics.imports_folders:
        return posixpath.dirname(path)
    stem, package_file = path.rpartition(".")[0].removesuffix(".d"), language.semantics.package_file
    return stem.removesuffix(f"/{package_file}") if package_file else stem


def share_a_package(one: str, other: str) -> bool:
    """Whether two files see each other's names with no import."""
    package_of = semantics_of(one).package_of
    return package_of is not None and package_of(one) == package_of(other)
