"""Where the scratch copy keeps the packages that the environment has an installed copy of."""

import configparser
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from reviewlab.core.paths import is_test
from reviewlab.sandbox import Scratch, UntrustedFolder


@dataclass
class ImportPlan:
    """`roots` go before the installed packages. `removed` are in the installed copy alone, and must not import."""

    roots: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


def plan_imports(scratch: Scratch, files: Sequence[str], site_folders: Sequence[Path]) -> ImportPlan:
    plan = ImportPlan(list(_editable_roots(scratch.checkout, site_folders)) if scratch.checkout else [])
    for name, paths in _installed_copies(scratch, site_folders):
        if (root := _root_of(name, paths, files)) is not None:
            plan.roots.append(root)
        elif not name.startswith("_") and (f"{name}/__init__.py" in paths or f"{name}.py" in paths):
            plan.removed.append(name)
    if "src/__init__.py" not in files and any(path.startswith("src/") and path.endswith(".py") for path in files):
        plan.roots.append("src")
    plan.roots = list(dict.fromkeys([*plan.roots, ""]))
    return plan


def _editable_roots(checkout: Path, site_folders: Sequence[Path]) -> Iterator[str]:
    """Python drops these lines of a .pth file, since the folders that they name are hidden."""
    for site in site_folders:
        for file in sorted(site.glob("*.pth")):
            text = (UntrustedFolder(site).read(file.name) or b"").decode(errors="replace")
            for line in re.findall(r"^[/.][^\0\r\n]*", text, re.M):
                folder = Path(os.path.realpath(site / line.rstrip()))
                if folder.is_relative_to(checkout) and "site-packages" not in folder.parts:
                    yield folder.relative_to(checkout).as_posix()


def _installed_copies(scratch: Scratch, site_folders: Sequence[Path]) -> Iterator[tuple[str, list[str]]]:
    """Each top-level name that came from this project, with its installed source files."""
    project_name = _project_name(scratch.project)
    for info in (UntrustedFolder(path) for site in site_folders for path in site.glob("*.dist-info")):
        if _normalised(info.path.name.partition("-")[0]) == project_name or _came_from(info, scratch.checkout):
            record = (info.read("RECORD", 1 << 24) or b"").decode(errors="replace")
            packages: dict[str, list[str]] = {}
            for path in re.findall(r"^([^,\n]+\.py),", record, re.M):
                packages.setdefault(path.partition("/")[0].removesuffix(".py"), []).append(path)
            yield from ((name, paths) for name, paths in packages.items() if _is_package_name(name))


def _is_package_name(name: str) -> bool:
    """An editable install lists only its import hook."""
    return name.isidentifier() and "editable" not in name


def _root_of(name: str, installed: Sequence[str], files: Sequence[str]) -> str | None:
    endings = tuple(f"/{path}" for path in installed)
    roots = [
        f"/{file}".removesuffix(ending)[1:]
        for file in files
        if name in file
        for ending in endings
        if f"/{file}".endswith(ending)
    ]
    outside_packages = {root for root in roots if f"{root}/__init__.py" not in files}
    return min(outside_packages, key=lambda root: (is_test(f"{root}/"), root.count("/"), root), default=None)


def _came_from(info: UntrustedFolder, checkout: Path | None) -> bool:
    origin = re.search(r'"file://([^"\0]*)"', (info.read("direct_url.json") or b"").decode(errors="replace"))
    if not (origin and checkout):
        return False
    source = Path(unquote(origin[1]))
    return source.suffix not in (".whl", ".gz", ".zip") and source.resolve().is_relative_to(checkout)


def _project_name(project: UntrustedFolder) -> str | None:
    with suppress(ValueError, KeyError, TypeError):
        settings = tomllib.loads((project.read("pyproject.toml") or b"").decode())
        return _normalised(settings["project"]["name"] if "project" in settings else settings["tool"]["poetry"]["name"])
    with suppress(ValueError, KeyError, configparser.Error):
        parser = configparser.ConfigParser()
        parser.read_string((project.read("setup.cfg") or b"").decode())
        return _normalised(parser["metadata"]["name"])
    declared = re.search(rb"""\bname\s*=\s*["']([\w.-]+)["']""", project.read("setup.py") or b"")
    return _normalised(declared[1].decode()) if declared else None


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
