"""The archives of a pull request's tracked files, which are untrusted input."""

import gzip
import shutil
import tarfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.entry import Metadata

DEFAULT_FOLDER = Path("dataset/archives")
MAX_BYTES = 2_000_000_000
MAX_MEMBERS = 500_000

# CRAB writes the first two. The third is optional: without it, the base is patched to give the reviewed tree.
State = Literal["base", "merged", "reviewed"]


def archive_path(folder: Path, metadata: Metadata, state: State) -> Path:
    return folder / f"{metadata.repo.replace('/', '_')}_{metadata.pr_number}_{state}.tar.gz"


def read_members(archive: Path, paths: Collection[str]) -> dict[str, bytes]:
    """Reads the regular files that have exactly these paths."""
    with _open_archive(archive) as tar:
        return {
            member.name: file.read()
            for member in _iter_members(archive, tar)
            if member.isfile() and member.name in paths and (file := tar.extractfile(member))
        }


def unpack(archive: Path, folder: Path) -> None:
    """Unpacks an archive into `folder` and nowhere else. Devices, hard links and links that lead out are left out."""
    folder.mkdir(parents=True, exist_ok=True)
    root = folder.resolve()
    links: list[tarfile.TarInfo] = []
    with _open_archive(archive) as tar:
        for member in _iter_members(archive, tar):
            if member.isdir():
                (root / member.name).mkdir(parents=True, exist_ok=True)
            elif member.issym():
                links.append(member)  # made last, so that no file is written through one
            elif member.isfile() and (source := tar.extractfile(member)):
                (target := root / member.name).parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(source, file)
                target.chmod(0o755 if member.mode & 0o100 else 0o644)
        _create_links(root, links)


def is_plain_path(path: str) -> bool:
    """Whether it names something inside a tree, in the one way that git would."""
    return "\0" not in path and {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))


def _create_links(root: Path, links: list[tarfile.TarInfo]) -> None:
    names = {member.name for member in links}
    made = []
    for member in links:
        link = root / member.name
        if names.isdisjoint(map(str, PurePosixPath(member.name).parents)) and not (link.exists() or link.is_symlink()):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(member.linkname)
            made.append(link)
    # Where a link leads depends on the others, so they are judged only when all stand.
    while stray := [link for link in made if link.is_symlink() and not _stays_inside(link, root)]:
        for link in stray:
            link.unlink()


def _stays_inside(link: Path, root: Path) -> bool:
    try:
        return link.resolve().is_relative_to(root)
    except (OSError, RuntimeError):  # a loop
        return False


def _iter_members(archive: Path, tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    size = 0
    for number, member in enumerate(tar, 1):
        size += member.size
        if size > MAX_BYTES or number > MAX_MEMBERS:
            limit = f"{MAX_BYTES // 1_000_000:,} MB or {MAX_MEMBERS:,} files"
            raise ReviewlabError(f"{archive} unpacks to more than the limit of {limit}")
        name = PurePosixPath(member.name)
        if name.is_absolute() or ".." in name.parts:
            raise ReviewlabError(f"{archive} holds {member.name!r:.200}, which lies outside its own tree")
        member.name = str(name)
        if is_plain_path(member.name):
            yield member


@contextmanager
def _open_archive(archive: Path) -> Iterator[tarfile.TarFile]:
    if not archive.is_file():
        raise ReviewlabError(f"there is no archive {archive}", "Give --archives the folder that `mine github` filled.")
    try:
        with tarfile.open(archive) as tar:
            yield tar
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ReviewlabError(f"{archive} is damaged or cut short", "Copy or mine it again.") from error
    except OSError as error:
        raise ReviewlabError(f"cannot unpack {archive}: {error.strerror}") from error
