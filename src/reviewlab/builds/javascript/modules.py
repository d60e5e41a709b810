"""Gives the scratch copy the checkout's `node_modules`.

The copy gets folders of its own, in which tools can keep caches, with a link for each installed package. Links to
workspace packages lead into the copy. Node resolves a package's imports from its real place, so the few installed
packages that import a workspace package are copied too.
"""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from posixpath import basename, dirname, join
from typing import Any

from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

_MODULES = "node_modules"
_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
_STORES = (".pnpm", ".store")
_DEPENDENCY_KINDS = ("dependencies", "peerDependencies", "optionalDependencies")
_MAX_COPIED_BYTES = 1 << 30


def parse_manifest(text: str | None) -> dict[str, Any]:
    """A `package.json`. One that is absent or malformed is empty."""
    with suppress(ValueError, RecursionError):
        if isinstance(manifest := json.loads((text or "").removeprefix("\ufeff")), dict):
            return manifest
    return {}


def link_modules(scratch: Scratch, files: Collection[str]) -> list[Path]:
    """Fills the copy's `node_modules` folders, and returns the folders that their links need."""
    if not (checkout := scratch.checkout):
        return []
    packages = {dirname(path) for path in files if basename(path) == "package.json" and _MODULES not in path.split("/")}
    folders = [name for package in sorted({"", *packages}) if _is_installed(scratch, name := join(package, _MODULES))]
    entries = {name: checkout / name for folder in folders for name in _list_entries(checkout, folder)}
    links = {name: _read_link(checkout, name) for name, path in entries.items() if path.is_symlink()}
    workspaces = {name: target for name, target in links.items() if _is_workspace(target)}
    copied = _find_dependents(checkout, entries.keys() - links.keys(), workspaces)
    homes = {
        str(parse_manifest(scratch.project.read_text(join(at, "package.json"))).get("name")): at for at in packages
    }
    for name, path in entries.items():
        if os.path.lexists(scratch.project.path / name):  # committed, or left by an earlier run
            continue
        if name in workspaces and workspaces[name] not in packages and _get_package_name(name) in homes:
            scratch.project.link(name, str(scratch.project.path / homes[_get_package_name(name)]))  # It has moved.
        elif name in links or name in copied or not path.is_dir():
            _copy(scratch, checkout, name)
        else:
            scratch.project.link(name, str(path))
    return [checkout / folder for folder in folders]


def _is_installed(scratch: Scratch, folder: str) -> bool:
    """A link counts only if it leads to another `node_modules`, since a change could commit one that leads anywhere."""
    path = (scratch.checkout or Path()) / folder
    return path.is_dir() and path.resolve().name == _MODULES and not (scratch.project.path / folder).is_symlink()


def _list_entries(checkout: Path, folder: str) -> Iterator[str]:
    """The packages, links and files in a `node_modules`, with those of its scopes, its `.bin` and pnpm's store."""
    with suppress(OSError), os.scandir(checkout / folder) as entries:
        for entry in entries:
            is_group = entry.name.startswith("@") or entry.name in (".bin", _MODULES, *_STORES)
            if basename(folder) in _STORES and entry.name != _MODULES:
                is_group = False
            if is_group and entry.is_dir(follow_symlinks=False):
                yield from _list_entries(checkout, f"{folder}/{entry.name}")
            elif entry.name not in _CACHES:
                yield f"{folder}/{entry.name}"


def _read_link(checkout: Path, name: str) -> str:
    """Where a link leads, relative to the checkout."""
    return os.path.relpath(checkout / dirname(name) / (checkout / name).readlink(), checkout).removesuffix(".")


def _is_workspace(target: str) -> bool:
    return not target.startswith("../") and _MODULES not in target.split("/")


def _get_package_name(path: str) -> str:
    return path.rpartition(f"{_MODULES}/")[2]


def _find_dependents(checkout: Path, packages: Collection[str], workspaces: Collection[str]) -> set[str]:
    """The installed packages that depend on a workspace package, directly or not."""
    if not workspaces:
        return set()
    dependents: dict[str, list[str]] = defaultdict(list)
    for package in packages:
        for dependency in _list_dependencies(checkout, package):
            dependents[dependency].append(package)
    found: set[str] = set()
    pending = ["", *map(_get_package_name, workspaces)]
    while pending:
        new = set(dependents.pop(pending.pop(), ())) - found
        found |= new
        pending += [*new, *map(_get_package_name, new)]
    return found


def _list_dependencies(checkout: Path, package: str) -> Iterator[str]:
    """The names that a package depends on. For one in pnpm's store, the others' paths, and "" for a workspace's."""
    if basename(store := dirname(package)) not in _STORES:
        manifest = parse_manifest(UntrustedFolder(checkout / package).read_text("package.json"))
        yield from (
            name for kind in _DEPENDENCY_KINDS if isinstance(manifest.get(kind), dict) for name in manifest[kind]
        )
        return
    for name in _list_entries(checkout, f"{package}/{_MODULES}"):
        if (checkout / name).is_symlink():
            target = _read_link(checkout, name)
            yield "" if _is_workspace(target) else f"{store}/{target.removeprefix(f'{store}/').partition('/')[0]}"


def _copy(scratch: Scratch, checkout: Path, name: str) -> None:
    """Copies a file, a folder or a link. A link within the checkout becomes one within the copy."""
    if (path := checkout / name) in scratch.private:
        return
    if path.is_symlink():
        target = _read_link(checkout, name)
        root = checkout if target.startswith("../") else scratch.project.path
        scratch.project.link(name, os.path.normpath(root / target))
    elif path.is_dir():
        for child in path.iterdir():
            _copy(scratch, checkout, f"{name}/{child.name}")
    elif (data := UntrustedFolder(path.parent).read(path.name, _MAX_COPIED_BYTES)) is not None:
        scratch.project.write(name, data, executable=os.access(path, os.X_OK))
