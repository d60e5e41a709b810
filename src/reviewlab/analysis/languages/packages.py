"""The packages that a file imports, and whether its project declares them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.symbols.layout import Layout
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Source, field_text, parts, text
from reviewlab.core.paths import suffix

_CONDITIONAL = ("try_statement", "if_statement", "ternary_expression")


class PackageImport(NamedTuple):
    """An import of what is neither relative nor in the standard library. `package` is the start of `module`."""

    package: str
    module: str
    line: int
    is_optional: bool  # it is tried, or made under a condition


class Undeclared(NamedTuple):
    """A package that the manifests lack. `manifest` is the nearest, and `folder` is that of its project."""

    manifest: str
    folder: str
    is_transitive: bool  # a lock file has it, or a declared package is known to bring it in


class Packages(NamedTuple):
    """A language's imports and manifests. `find_undeclared` is given a file's path, then the new and old layouts."""

    list_named: Callable[[str], set[str]]  # from a file's text: quick, and may hold more than a parser would find
    list_imports: Callable[[Document], Iterable[PackageImport]]
    find_undeclared: Callable[[PackageImport, str, Layout, Layout], Undeclared | None]


def list_around(source: Source | None) -> Iterator[Source]:
    while source:
        yield source
        source = source.parent


def is_optional(source: Source) -> bool:
    for one in list_around(source):
        if one.type in _CONDITIONAL and "__main__" not in field_text(one, "condition"):
            return True
        if one.type == "with_statement" and "suppress(" in text(parts(one)[0]):
            return True
        if one.type == "member_expression" and field_text(one, "property") == "catch":
            return True
    return False


def is_locked(layout: Layout, locks: Iterable[str], pattern: str, word: str) -> bool:
    """Whether a lock file matches `pattern`. One that is too large to read is searched for `word`."""
    for path in locks:
        if (text := layout.read(path)) is not None:
            if re.search(pattern, text):
                return True
        elif path.endswith(".lockb") or (found := layout.search(word, (suffix(path),))) is None or path in found:
            return True
    return False


def is_installed_by_a_script(layout: Layout, word: str, installer: str) -> bool:
    """Whether a workflow, a Dockerfile, a Makefile or a shell script installs a package by name."""
    paths = [*(layout.search(word, ("yml", "yaml", "sh", "ini", "toml")) or ())]
    paths += (path for path in layout.paths if re.search("Dockerfile|Makefile", path))
    pattern = rf"(?i)\b({installer})\b(?:[^\n]|(?<=\\)\n){{0,500}}?(?<![\w/.-]){re.escape(word)}(?![\w-])"
    return any(re.search(pattern, layout.read(path) or "") for path in paths)
