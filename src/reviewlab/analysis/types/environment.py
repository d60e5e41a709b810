"""Finds the packages that the project has installed. They are only read: nothing of theirs is run."""

import os
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from reviewlab.git.repository import Repository, quote_pathspec


def find_site_packages(repository: Repository | None, reviewed_paths: Collection[str]) -> Path | None:
    """The packages of `.venv`, `venv` or the active environment, unless git or the change supplies them."""
    if not repository or repository.bare:
        return None
    root = repository.root.resolve()
    active = [Path(name).absolute()] if (name := os.environ.get("VIRTUAL_ENV")) else []
    for folder in (root / ".venv", root / "venv", *active):
        with suppress(OSError):
            if not (folder / "pyvenv.cfg").is_file():
                continue
            sites = [*folder.glob("lib/python*/site-packages"), *folder.glob("Lib/site-packages")]
            inside = {path.relative_to(root).as_posix() for path in (folder, folder.resolve()) if root in path.parents}
            if (
                not sites
                or root == folder.resolve()
                or any(_is_supplied(repository, path, reviewed_paths) for path in inside)
            ):
                continue
            if inside or not folder.samefile(sys.prefix) or _has_installed(sites[0], root):
                return sites[0]
    return None


def _is_supplied(repository: Repository, folder: str, reviewed_paths: Collection[str]) -> bool:
    is_reviewed = any(path == folder or path.startswith(f"{folder}/") for path in reviewed_paths)
    return is_reviewed or bool(repository.paths("ls-files", "-z", "--", quote_pathspec(folder)))


def _has_installed(site: Path, root: Path) -> bool:
    """Whether the project was installed here from its checkout, which makes reviewlab's environment its own too."""
    address = f'"{root.as_uri()}"'.encode()
    return any(address in record.read_bytes() for record in site.glob("*.dist-info/direct_url.json"))
