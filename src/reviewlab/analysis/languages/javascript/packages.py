"""Whether a JavaScript or TypeScript project declares the package that a file imports."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from reviewlab.analysis.languages.javascript.modules import locate_module
from reviewlab.analysis.languages.packages import (
    PackageImport,
    Packages,
    Undeclared,
    is_installed_by_a_script,
    is_locked,
    is_optional,
)
from reviewlab.analysis.symbols.layout import Layout, join, list_ancestors
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import field_text, line, text
from reviewlab.core.patterns import Pattern

_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")
_LISTS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# Modules that a runtime or a framework supplies under a package's name.
_VIRTUAL = Pattern(
    r"(vscode|bun|k6|meteor|atom|electron|ember|rsvp|server-only|client-only|pnpapi|uno\.css|windi\.css|aws-sdk"
    r"|@(theme[\w-]*|site|generated|docusaurus|ember|ember-data|glimmer|env|wordpress|odoo|salesforce|minecraft|std)"
    r"|@qwik-city-plan|.*virtual.*)(/.*)?"
)
_CONFIGURATION = Pattern(
    r"(^|/)([tj]sconfig[\w.-]*\.json|[\w.-]*(config|conf|webpack|rollup|esbuild|gulpfile|alias|import_?-?map)[\w.-]*"
    r"\.([cm]?[jt]s|json)|\.babelrc[\w.]*|index\.html|package\.json)$"
)
# What the common packages bring in and people import, for projects that have no lock file.
_BRINGS = {
    "express": "body-parser qs debug cookie serve-static", "mongoose": "mongodb bson", "mongodb": "bson",
    "react-router-dom": "react-router", "nuxt": "vue vue-router h3 ofetch", "next": "styled-jsx postcss",
    "vite": "rollup esbuild postcss", "jest": "@jest/globals", "@playwright/test": "playwright playwright-core",
    "react-scripts": "jest webpack", "@mui/material": "@mui/system @mui/utils", "axios": "form-data",
    "@nestjs/platform-express": "express multer", "expo": "@expo/vector-icons",
    "@reduxjs/toolkit": "redux immer reselect",
}  # fmt: skip
_NODE = frozenset({
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants", "crypto", "dgram",
    "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2", "https", "inspector", "module", "net",
    "os", "path", "perf_hooks", "process", "punycode", "querystring", "readline", "repl", "stream", "string_decoder",
    "sys", "timers", "tls", "trace_events", "tty", "url", "util", "v8", "vm", "wasi", "worker_threads", "zlib",
})  # fmt: skip
_NPM_NAME = r"((?:@[a-z0-9][\w.-]*/)?[a-z0-9][a-z0-9._-]*)(?:/[^!:]*)?"
_LOADERS = ("require", "import")
_IMPORT = Pattern(r"""\b(?:from|import|require)[\s(]{0,200}["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]""")


def _list_named(code: str) -> set[str]:
    return {found[1] for found in _IMPORT.finditer(code)}


def _list_imports(document: Document) -> Iterator[PackageImport]:
    """Unlike `Document.imports`, this has the imports that bind no name, and those inside functions."""
    data = document.text.encode(errors="replace")
    for found in re.finditer(rb"""\b(?:from|import|require)[\s(]{0,200}(["'][@a-z0-9][^"'\n]{0,200}["'])""", data):
        string = document.find_source(*found.span(1))
        parent = string.parent
        if string.type != "string" or not parent or not (name := re.fullmatch(_NPM_NAME, text(string)[1:-1])):
            continue
        is_call = parent.type == "arguments" and parent.parent and field_text(parent.parent, "function") in _LOADERS
        if (is_call or parent.type.startswith(("import_", "export_"))) and name[1] not in _NODE:
            yield PackageImport(name[1], name[0], line(string), is_optional(string))


def _find_undeclared(imported: PackageImport, path: str, layout: Layout, _: Layout) -> Undeclared | None:
    name, folders = imported.package, list_ancestors(path)
    paths = [one for folder in folders if (one := join(folder, "package.json")) in layout]
    manifests = {one: layout.shared(_read_manifest, one) for one in paths}
    is_deno = any(join(folder, one) in layout for folder in folders for one in ("deno.json", "deno.jsonc"))
    if None in manifests.values() or is_deno or _VIRTUAL.fullmatch(imported.module):
        return None
    lists = {one: _list_declared(manifest or {}) for one, manifest in manifests.items()}
    # One with no name and no dependencies only sets `type` for its folder.
    nearest = next((one for one in paths if lists[one] or "name" in (manifests[one] or {})), None)
    declared = {one for names in lists.values() for one in names}
    if not nearest or {name, f"@types/{name.lstrip('@').replace('/', '__')}"} & declared:
        return None
    # Where the project cannot be seen, a path may well start at one of its folders.
    if not layout.is_whole and "/" in imported.module:
        return None
    if locate_module(layout, imported.module, path).status != "external":
        return None
    folder = posixpath.dirname(nearest)
    if _is_own(imported, layout, folder) or _is_configured(name, layout, folders):
        return None
    word = max(re.findall(r"\w+", name), key=len)
    if _is_declared_as_a_module(name, word, layout) or layout.shared(
        is_installed_by_a_script, name, "npm|pnpm|yarn|bun"
    ):
        return None
    locks = [join(one, lock) for one in folders for lock in _LOCKS]
    locked = rf"""(?m)(node_modules/|^\s*["'/]?){re.escape(name)}(@|["']:|/\d)"""
    is_brought = any(name in _BRINGS.get(one, "").split() for one in declared)
    return Undeclared(
        nearest, folder, is_brought or layout.shared(is_locked, tuple(filter(layout.__contains__, locks)), locked, word)
    )


def _read_manifest(layout: Layout, path: str) -> dict[str, Any] | None:
    try:
        manifest = json.loads(layout.read(path) or "")
    except (ValueError, RecursionError):
        return None
    return manifest if isinstance(manifest, dict) else None


def _list_declared(manifest: dict[str, Any]) -> list[str]:
    return [name for key in _LISTS if isinstance(manifest.get(key), dict) for name in manifest[key]]


def _list_workspace_names(layout: Layout) -> set[str]:
    paths = (path for folder in layout.folders if (path := join(folder, "package.json")) in layout)
    return {str((layout.shared(_read_manifest, path) or {}).get("name")) for path in paths}


def _is_own(imported: PackageImport, layout: Layout, project: str) -> bool:
    """Whether it may be the project's own code, reached from a base folder, by an alias, or as a workspace."""
    first = imported.package.partition("/")[0]
    roots = [join(project, one) for one in ("", "src", "app", "lib", "app/javascript", "resources/js", "node_modules")]
    for stem in (join(root, name) for root in roots for name in (first, first.lstrip("@"))):
        if stem in layout.folders or any(f"{stem}.{ending}" in layout for ending in ("js", "jsx", "ts", "tsx")):
            return True
    folder, _, name = imported.module.lstrip("@").rpartition("/")
    inside = (path for one in layout.find_folders(folder) if folder for path in layout.folders[one])
    is_a_path = folder and layout.find_folders(f"{folder}/{name}")
    if is_a_path or any(
        posixpath.basename(path).startswith(f"{name}.") or path.endswith(f"/{name}") for path in inside
    ):
        return True
    return imported.package in layout.shared(_list_workspace_names)


def _is_configured(name: str, layout: Layout, folders: list[str]) -> bool:
    """Whether the settings of a compiler, a bundler or a test runner have it as an alias or an external."""
    places = (join(folder, inner) for folder in folders for inner in ("", "config", "build", "webpack", ".storybook"))
    paths = (path for place in places for path in layout.folders.get(place, ()) if _CONFIGURATION.search(path))
    whole, scope = re.escape(name), re.escape(name.partition("/")[0])
    key = rf"""(?m)(["'^]|^\s*|[{{,]\s*)({whole}(/[^"'\s]*)?|{scope}(/[*(][^"'\s]*)?)\$?["']?\s*:"""
    listed = rf"""(find|external|alias)\w*\W[^\n]{{0,200}}["'^]({whole}|{scope})["'/]"""
    return any(re.search(f"{key}|{listed}", _drop_scripts(layout, path)) for path in paths)


def _drop_scripts(layout: Layout, path: str) -> str:
    """A file's text. Of `package.json` only the aliases count, since a script may have a package's name."""
    if not path.endswith("package.json"):
        return layout.read(path) or ""
    manifest = layout.shared(_read_manifest, path) or {}
    return json.dumps([manifest.get(key) for key in ("alias", "_moduleAliases", "browser", "jest", "babel")])


def _is_declared_as_a_module(name: str, word: str, layout: Layout) -> bool:
    paths = (path for path in layout.search(word, ("ts",)) or () if path.endswith(".d.ts"))
    return any(re.search(rf"""declare module ["']{re.escape(name)}["'/]""", layout.read(path) or "") for path in paths)


PACKAGES = Packages(_list_named, _list_imports, _find_undeclared)
