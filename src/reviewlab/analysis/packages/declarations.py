"""What is known of whether a project has a package."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reviewlab.analysis.symbols.layout import Layout
from reviewlab.core.paths import suffix


class Undeclared(NamedTuple):
    """A package that the manifests lack. `manifest` is the nearest, and `folder` is that of its project."""

    manifest: str
    folder: str
    is_transitive: bool  # a lock file has it, or a declared package is known to bring it in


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
