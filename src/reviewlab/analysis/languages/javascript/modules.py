"""Where the imports of JavaScript and TypeScript lead: relative paths, tsconfig's `paths`, and workspace packages."""

import json
import posixpath
import re
from typing import Any

from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.symbols.scoping import Location

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts")
_MAX_EXTENDS = 5


def locate_module(layout: Layout, module: str, importer: str) -> Location:
    folder = posixpath.dirname(importer)
    if re.match(r"\.\.?(/|$)", module):
        stem = join(folder, module)
        return _probe(layout, stem, importer) or Location("missing" if _is_absent(layout, stem) else "unknown", module)
    if module.startswith("node:"):
        return Location("external", module.removeprefix("node:"))
    base, aliases = layout.shared(_read_nearest_config, folder)
    stems = [
        target.replace("*", found[1] if "*" in pattern else "")
        for pattern, targets in aliases
        if (found := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), module))
        for target in targets
    ]
    is_local = any(pattern != "*" and module.startswith(pattern.partition("*")[0]) and stems for pattern, _ in aliases)
    is_local = is_local or module.startswith(("@/", "~/", "#", "$", "/"))
    if is_guess := not stems and module.startswith(("@/", "~/")):
        stems = [join(root, usual, module[2:]) for usual in ("src", "") for root in list_ancestors(importer)]
    stems += [] if base is None else [join(base, module)]
    name = "/".join(module.split("/")[: 1 + module.startswith("@")])
    if not is_local and (package := layout.shared(_list_workspaces).get(name)):
        is_local = True
        stems += [join(package, usual, module[len(name) + 1 :]) for usual in ("", "src")]
    located = (_probe(layout, stem, importer) for stem in stems)
    location = next(filter(None, located), Location("unknown" if is_local else "external", module))
    return location._replace(is_guess=is_guess)


def _probe(layout: Layout, stem: str, importer: str) -> Location | None:
    # TypeScript names a file by what it compiles to.
    bare = re.sub(r"\.[cm]?jsx?$", "", stem)
    endings = _ENDINGS if re.search(r"\.[cm]?tsx?$", importer) else sorted(_ENDINGS, key=lambda ending: "t" in ending)
    candidates = [stem, *(bare + ending for ending in endings), *(join(stem, f"index{ending}") for ending in endings)]
    path = next((path for path in candidates if path in layout), None)
    return Location("project", stem, (path,)) if path else None


def _is_absent(layout: Layout, stem: str) -> bool:
    """Whether nothing can be at a path: no other kind of file, and nothing that a build may put there."""
    folder, name = posixpath.split(stem)
    if not layout.is_whole or folder not in layout.folders or stem in layout.folders or re.search(r"[?!+$]", name):
        return False
    word = name.partition(".")[0]
    if any(posixpath.basename(path).startswith(f"{word}.") for path in layout.folders[folder]):
        return False
    return not layout.may_ignore(stem) and not re.search(r"\.(?![cm]?[jt]sx?$)", name) and "generated" not in stem


def _read_json(layout: Layout, path: str) -> dict[str, Any]:
    """A file of JSON with comments and trailing commas; empty if it is anything else."""
    text = layout.read(path) or ""
    for noise in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[}\]])"):
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{noise}', lambda found: found[1] or "", text, flags=re.DOTALL)
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _read_nearest_config(layout: Layout, folder: str) -> tuple[str | None, list[tuple[str, list[str]]]]:
    """The `baseUrl`, and the `paths` with the most specific first, as paths from the root."""
    configs = (
        join(one, name) for one in (folder, *list_ancestors(folder)) for name in ("tsconfig.json", "jsconfig.json")
    )
    return layout.shared(_read_config, next((path for path in configs if path in layout), ""))


def _read_config(layout: Layout, path: str) -> tuple[str | None, list[tuple[str, list[str]]]]:
    base, aliases, home = None, None, ""
    for _ in range(_MAX_EXTENDS if path else 0):
        config, folder = _read_json(layout, path), posixpath.dirname(path)
        options = found if isinstance(found := config.get("compilerOptions"), dict) else {}
        if base is None and isinstance(options.get("baseUrl"), str):
            base = join(folder, options["baseUrl"])
        if aliases is None and isinstance(options.get("paths"), dict):
            aliases, home = options["paths"], folder
        if not isinstance(parent := config.get("extends"), str):
            break
        path = join(folder, parent.removesuffix(".json") + ".json")
    root = home if base is None else base
    listed = ((pattern, targets) for pattern, targets in (aliases or {}).items() if isinstance(targets, list))
    resolved = [(pattern, [join(root, str(target)) for target in targets]) for pattern, targets in listed]
    return base, sorted(resolved, key=lambda alias: -len(alias[0].partition("*")[0]))


def _list_workspaces(layout: Layout) -> dict[str, str]:
    """The folder of each package of a monorepo, by its name."""
    if "pnpm-workspace.yaml" not in layout and "workspaces" not in _read_json(layout, "package.json"):
        return {}
    folders = (folder for folder in layout.folders if folder.count("/") < 3 and f"{folder}/package.json" in layout)
    return {str(_read_json(layout, f"{folder}/package.json").get("name")): folder for folder in folders}
