"""Finds other copies of a task's code that the sandbox would show, since they hold the answer."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from glob import escape
from pathlib import Path
from posixpath import basename, join
from typing import NamedTuple

from reviewlab.builds.javascript.modules import parse_manifest
from reviewlab.builds.junit import BadReport, parse_xml
from reviewlab.builds.jvm.maven import find_local_repository
from reviewlab.builds.python.environment import PythonEnvironment
from reviewlab.builds.toolchains import ask
from reviewlab.evals.tasks.snapshots import Snapshot, list_folders, read_text

SYSTEM_PREFIXES = (Path("/usr"), Path("/usr/local"))

_SITES = ("lib*/python*/*-packages", "envs/*/lib/python*/site-packages", "pkgs/*/site-packages", "pkgs/*/lib/*/site-*")
_VENDOR = re.compile(r"vendor|extern|third.?party|^packages$")


class InstalledCopy(NamedTuple):
    """A file or folder to hide. If a tool needs it, the project's own, buggy `stand_in` is shown in its place."""

    path: Path
    stand_in: str | None = None


def find_copies(
    files: Snapshot, repaired: list[str], clone: Path, python: PythonEnvironment | None
) -> list[InstalledCopy]:
    """The installed copies of the packages that hold the `repaired` files."""
    copies: list[InstalledCopy] = []
    for path in repaired:
        if path.endswith(".py"):
            copies += _find_python(files, path, python)
        for folder in reversed(["", *list_folders(path)]):
            if found := [(name, find) for name, find in _FINDERS.items() if join(folder, name) in files]:
                copies += (InstalledCopy(copy) for name, find in found for copy in find(files, folder, name, clone))
                break
    return list(dict.fromkeys(copies))


def _find_python(files: Snapshot, path: str, python: PythonEnvironment | None) -> Iterator[InstalledCopy]:
    package = next((folder for folder in list_folders(path) if f"{folder}/__init__.py" in files), path)
    # Folders above the package may be namespaces, or roots such as `src`.
    names = (package[start.end() :] for start in re.finditer("^|/", package))
    for name in names:
        for place in _find_importable(name, python):
            is_vendored = _VENDOR.search(place.parents[name.count("/")].name)
            if package == path or any(place.parent.glob(f"{escape(place.name + path[len(package) :])}*")):
                yield InstalledCopy(place, package if is_vendored else None)
                yield from map(InstalledCopy, place.parent.glob(f"__pycache__/{escape(place.stem)}.*.pyc"))
        yield from map(InstalledCopy, _find_records(name, python))


@lru_cache(maxsize=64)
def _list_sites(python: PythonEnvironment | None) -> list[Path]:
    own = python.needed_paths() if python else []
    prefixes = [*SYSTEM_PREFIXES, Path.home() / ".local", *own]
    sites = {site.resolve() for prefix in prefixes for pattern in _SITES for site in prefix.glob(pattern)}
    inner = [folder for site in sites for pattern in ("*.egg/", "*/*/") for folder in site.glob(pattern)]
    # pip keeps the clone of an editable install from a URL in the environment's `src`.
    clones = [folder for prefix in own for pattern in ("src/*/", "src/*/src/") for folder in prefix.glob(pattern)]
    return sorted({*sites, *clones, *(at for at in inner if at.suffix == ".egg" or _VENDOR.search(at.name))})


def _find_importable(name: str, python: PythonEnvironment | None) -> list[Path]:
    sites = _list_sites(python)
    return [place for site in sites for place in (site / name, site / f"{name}c") if place.exists()]


@lru_cache(maxsize=256)
def _find_records(name: str, python: PythonEnvironment | None) -> list[Path]:
    """A RECORD has the hash of each right file. An egg or a git folder beside the copy has the files themselves."""
    found: list[Path] = []
    for site in _list_sites(python):
        found += (egg for egg in site.glob(f"{escape(name.removesuffix('.py'))}-*.egg") if egg.is_file())
        if (site / name).exists():
            entry = re.compile(rb"(?m)^%s[/,]" % re.escape(os.fsencode(name)))
            found += (record for record in site.glob("*.dist-info/RECORD") if entry.search(_read(record)))
            found += (git for git in (site / ".git", site.parent / ".git") if git.exists())
    return found


def _find_maven(files: Snapshot, folder: str, name: str, clone: Path) -> Iterator[Path]:
    with suppress(BadReport):
        pom = parse_xml(files[join(folder, name)].data)
        group, artifact, version = (
            (pom.findtext(tag) or pom.findtext(f"parent/{tag}", "")).strip()
            for tag in ("groupId", "artifactId", "version")
        )
        if group and artifact:
            yield from _find_artifacts(group, artifact, version)


def _find_gradle(files: Snapshot, folder: str, name: str, clone: Path) -> Iterator[Path]:
    scripts = [path for path in files if re.search(r"\.gradle(\.kts)?$|gradle\.properties$", path)]
    text = "\n".join(read_text(files, path) or "" for path in scripts)
    groups, versions, roots = (
        re.findall(rf"""(?mi)^\s*(?:{key})\s*[= ]\s*["']?([\w.-]+)""", text)
        for key in ("group", "version|version_name", r"rootProject\.name")
    )
    for group in set(groups):
        yield from _find_artifacts(group, basename(folder) or [*roots, clone.name][0], [*versions, ""][0])


def _find_artifacts(group: str, artifact: str, own_version: str) -> list[Path]:
    """Every release, but for the classes of those that another artifact, such as a plugin, may need."""
    gradle = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle") / "caches/modules-2/files-2.1"
    found: list[Path] = []
    for root, place in ((find_local_repository(), group.replace(".", "/")), (gradle, group)):
        home = root / place / artifact
        for version in home.glob("*/"):
            is_own = version.name == own_version or version.name.endswith("-SNAPSHOT")
            is_needed = any(not is_own or f">{version.name}<".encode() in pom for pom in _list_users(root, home))
            found += version.rglob("*-sources.*") if is_needed else [version]
    return found


@lru_cache(maxsize=64)
def _list_users(repository: Path, home: Path) -> list[bytes]:
    """The POMs of other artifacts that name the one in `home`."""
    poms = (_read(pom) for pom in repository.rglob("*.pom") if home not in pom.parents)
    return [pom for pom in poms if f"<artifactId>{home.name}</artifactId>".encode() in pom]


def _find_node(files: Snapshot, folder: str, name: str, clone: Path) -> Iterator[Path]:
    if isinstance(package := parse_manifest(read_text(files, join(folder, name))).get("name"), str):
        for modules in {clone / place / "node_modules" for place in ("", *list_folders(join(folder, name)))}:
            yield from _find_node_package(modules, package)


@lru_cache(maxsize=64)
def _find_node_package(modules: Path, name: str) -> list[Path]:
    """Unless another package depends on it. A link leads to the clone, or to one of these folders."""
    homes = ("", "*/node_modules/", "@*/*/node_modules/", ".pnpm/*/node_modules/")
    copies = [copy for home in homes for copy in modules.glob(home + escape(name)) if not copy.is_symlink()]
    patterns = [f"{home}{package}/package.json" for home in homes for package in ("*", "@*/*")] if copies else []
    manifests = (parse_manifest(_read(path).decode(errors="replace")) for at in patterns for path in modules.glob(at))
    return [] if any(name in (manifest.get("dependencies") or ()) for manifest in manifests) else copies


def _find_go(files: Snapshot, folder: str, name: str, clone: Path) -> Iterator[Path]:
    module = re.search(r'(?m)^module\s+"?([^\s"]+)', read_text(files, join(folder, name)) or "")
    if module and (cache := _find_go_cache()):
        path = escape(re.sub("[A-Z]", lambda letter: f"!{letter[0].lower()}", module[1]).lstrip("/"))
        yield from Path(cache).glob(f"{path}@*")
        yield from Path(cache).glob(f"cache/download/{path}/@v/*.zip")


@lru_cache(maxsize=1)
def _find_go_cache() -> str:
    return ask(["go", "env", "GOMODCACHE"], env={"GOTOOLCHAIN": "local"})


def _find_cargo(files: Snapshot, folder: str, name: str, clone: Path) -> Iterator[Path]:
    """The crate's releases, but for those that the project itself depends on."""
    try:
        crate = str(tomllib.loads(read_text(files, join(folder, name)) or "")["package"]["name"])
    except (tomllib.TOMLDecodeError, KeyError, TypeError):
        return
    locks = (read_text(files, "Cargo.lock"), _read(clone / "Cargo.lock").decode(errors="replace"))
    needed = re.findall(rf'name = "{re.escape(crate)}"\s+version = "(.*)"\s+source', "".join(filter(None, locks)))
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for pattern in ("registry/src/*/", "registry/cache/*/", "git/db/", "git/checkouts/"):
        for copy in home.glob(f"{pattern}{escape(crate)}-*"):
            version = copy.name.removeprefix(f"{crate}-").removesuffix(".crate")
            if re.match(r"\d+\.\d" if "registry" in pattern else "[0-9a-f]{16}$", version) and version not in needed:
                yield copy


def _read(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""


_FINDERS = {
    "pom.xml": _find_maven,
    "build.gradle": _find_gradle,
    "build.gradle.kts": _find_gradle,
    "package.json": _find_node,
    "go.mod": _find_go,
    "Cargo.toml": _find_cargo,
}
