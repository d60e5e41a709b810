"""Makes the scratch copy importable in place of the project's installed copy."""

import configparser
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import dirname, join
from urllib.parse import unquote

from reviewlab.core.paths import is_test
from reviewlab.sandbox.scratch import Scratch
from reviewlab.sandbox.untrusted import UntrustedFolder

_NAMES = ("_version.py", "version.py", "__version__.py", "_scm_version.py")
_MAX_BYTES = 8000
_GENERATED = re.compile(rb"#.*(generated|don't track)", re.I)


def plan_imports(scratch: Scratch, files: Sequence[str], site_folders: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Returns the roots to put before the installed packages, and the removed modules, which must not import."""
    roots = list(_find_editable_roots(scratch.checkout, site_folders)) if scratch.checkout else []
    removed = []
    for name, paths in _find_installed_copies(scratch, site_folders):
        if (root := _find_root(name, paths, files)) is not None:
            roots.append(root)
        elif not name.startswith("_") and (f"{name}/__init__.py" in paths or f"{name}.py" in paths):
            removed.append(name)
    if "src/__init__.py" not in files and any(path.startswith("src/") and path.endswith(".py") for path in files):
        roots.append("src")
    return list(dict.fromkeys([*roots, ""])), removed


def copy_version_files(scratch: Scratch, files: Sequence[str], site_folders: Sequence[UntrustedFolder]) -> None:
    """Copies in the version modules that a build backend generated, the only git-ignored files that are copied.

    The check of the header keeps a hand-written module that the change deleted from coming back.
    """
    checkout, present = UntrustedFolder(scratch.checkout) if scratch.checkout else None, set(files)
    for package in [dirname(path) for path in files if path.endswith("/__init__.py")]:
        for path in {join(package, name) for name in _NAMES} - present:
            copies = [checkout.read(path, _MAX_BYTES)] if checkout else []
            copies += [site.read(path.removeprefix("src/"), _MAX_BYTES) for site in site_folders]
            if data := next((copy for copy in copies if copy and _GENERATED.search(copy[:300])), None):
                scratch.project.write(path, data)


def _find_editable_roots(checkout: Path, site_folders: Sequence[Path]) -> Iterator[str]:
    """The folders of the checkout that .pth files name. Python drops those lines, as the checkout is hidden."""
    for site in site_folders:
        for file in sorted(site.glob("*.pth")):
            text = UntrustedFolder(site).read_text(file.name)
            for line in re.findall(r"^[/.][^\0\r\n]*", text, re.M):
                folder = Path(os.path.realpath(site / line.rstrip()))
                if folder.is_relative_to(checkout) and "site-packages" not in folder.parts:
                    yield folder.relative_to(checkout).as_posix()


def _find_installed_copies(scratch: Scratch, site_folders: Sequence[Path]) -> Iterator[tuple[str, list[str]]]:
    """Each top-level name that came from this project, with its installed source files."""
    project_name = _read_project_name(scratch.project)
    for info in (UntrustedFolder(path) for site in site_folders for path in site.glob("*.dist-info")):
        if _normalise_name(info.path.name.partition("-")[0]) == project_name or _came_from(info, scratch.checkout):
            record = info.read_text("RECORD", 1 << 24)
            packages: dict[str, list[str]] = {}
            for path in re.findall(r"^([^,\n]+\.py),", record, re.M):
                packages.setdefault(path.partition("/")[0].removesuffix(".py"), []).append(path)
            for name, paths in packages.items():
                if name.isidentifier() and "editable" not in name:  # an editable install lists only its import hook
                    yield name, paths


def _find_root(name: str, installed: Sequence[str], files: Sequence[str]) -> str | None:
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
    origin = re.search(r'"file://([^"\0]*)"', info.read_text("direct_url.json"))
    if not (origin and checkout):
        return False
    source = Path(unquote(origin[1]))
    return source.suffix not in (".whl", ".gz", ".zip") and source.resolve().is_relative_to(checkout)


def _read_project_name(project: UntrustedFolder) -> str | None:
    with suppress(ValueError, KeyError, TypeError):
        settings = tomllib.loads(project.read_text("pyproject.toml"))
        table = settings["project"] if "project" in settings else settings["tool"]["poetry"]
        return _normalise_name(table["name"])
    with suppress(ValueError, KeyError, configparser.Error):
        parser = configparser.ConfigParser()
        parser.read_string(project.read_text("setup.cfg"))
        return _normalise_name(parser["metadata"]["name"])
    declared = re.search(r"""\bname\s*=\s*["']([\w.-]+)["']""", project.read_text("setup.py"))
    return _normalise_name(declared[1]) if declared else None


def _normalise_name(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
