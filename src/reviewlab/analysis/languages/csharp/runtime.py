"""The oldest .NET that a project targets."""

import posixpath
import re

from reviewlab.analysis.languages.platform import Minimum, Read, count_lines, find_manifests
from reviewlab.analysis.languages.runtime import Runtime
from reviewlab.analysis.symbols.layout import list_ancestors

_COMMENT_OR_TARGET = r"(?s)<!--.*?(?:-->|\Z)|<TargetFrameworks?\b[^>]*>([^<]*)"


def _find_minimum(path: str, _source: str, read: Read) -> Minimum | None:
    """By the project file that is named for its folder, or else the shared properties above it."""
    projects = (f"{folder}/{posixpath.basename(folder)}.csproj" for folder in list_ancestors(path))
    if not (project := next(filter(read, projects), None)):
        return None
    for manifest, text in [(project, read(project) or ""), *find_manifests(project, ("Directory.Build.props",), read)]:
        if declared := [found for found in re.finditer(_COMMENT_OR_TARGET, text) if found[1] is not None]:
            # .NET Framework and .NET Standard are numbered apart, so no one version stands for them.
            names = [name.strip() for found in declared for name in found[1].split(";") if name.strip()]
            targets = [re.match(r"net(?:coreapp)?(\d{1,2})\.(\d)", name) for name in names]
            versions = [(int(target[1]), int(target[2])) for target in targets if target]
            line = count_lines(text, declared[0].start())
            return Minimum(min(versions), manifest, line) if versions and all(targets) else None
    return None


RUNTIME = Runtime(".NET", _find_minimum)
