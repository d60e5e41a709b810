"""Tells a failure for want of a dependency or the network from one that is the change's fault."""

import re
import sys
from posixpath import basename

from reviewlab.core.paths import is_lock_file
from reviewlab.core.project import Project

_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|[^/]*requirements(/?[^/]*)\.(txt|in)"
    r"|package\.json|go\.mod|Cargo\.toml)$"
)
_MISSING_PACKAGE = re.compile(
    r"No module named '(\w+)'"
    r"|(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['\"]?((?:@[\w.-]+/)?\w[\w.-]*)"
)
_NOT_DOWNLOADED = re.compile(
    r"module lookup disabled by GOPROXY|in offline mode|No cached version|--offline was specified|using offline mode"
)
_NO_NETWORK = re.compile(
    r"(?i)failure in name resolution|Name or service not known|nodename nor servname|network is unreachable"
    r"|connection refused|\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|ECONNREFUSED|UnknownHostException)\b|no such host"
)
_SOURCES = ("py", "js", "jsx", "mjs", "cjs", "ts", "tsx")


def explain_missing_dependency(error: str, project: Project) -> str:
    """Says which dependency is not installed, if that is the cause. A name that nothing declares is no dependency."""
    if _NOT_DOWNLOADED.search(error):
        return "a dependency has not been downloaded; build the new code once, and review again"
    name = "".join(found.groups("")) if (found := _MISSING_PACKAGE.search(error)) else ""
    if name and not _is_own(name, project) and _is_dependency(name, project):
        return f"the dependency {name} is not installed; install it, and review again"
    return ""


def explain_missing_network(error: str) -> str:
    remedy = "set network = true under [sandbox] in your settings, or run it yourself"
    return f"the sandbox has no network; {remedy}" if _NO_NETWORK.search(error) else ""


def _is_own(name: str, project: Project) -> bool:
    """Whether a module of the project has, or had, this name."""
    module = re.compile(rf"(?:src/|lib/)?{re.escape(name)}(?:/.*|\.\w+)|.*/{re.escape(name)}/__init__\.py")
    old, new = project.base.blob_ids(), project.head.blob_ids()
    removed = (basename(path) for path in old.keys() - new.keys())
    return any(map(module.fullmatch, {*old, *new, *removed}))


def _is_dependency(name: str, project: Project) -> bool:
    old, new = project.base.blob_ids(), project.head.blob_ids()
    manifests = [path for path in new if _MANIFEST.search(path) or is_lock_file(path)]
    # A distribution may be named nothing like its module, so one that the change declares may be any.
    if name in sys.stdlib_module_names or any(old.get(path) != new[path] for path in manifests):
        return True
    declared = re.compile(re.escape(name).replace("_", "[-_.]"), re.I)
    if any(declared.search(project.head.read(path) or "") for path in manifests):
        return True
    imported = re.compile(rf"\b(?:import|from|require)[ ('\"]+{re.escape(name)}\b")
    users = project.base.paths_with([max(re.findall(r"\w+", name), key=len)], _SOURCES)
    return any(imported.search(project.base.read(path) or "") for path in users)
