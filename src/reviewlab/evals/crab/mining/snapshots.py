"""A revision's tracked files, held in memory: to be archived, or sent to a worker that has no clone."""

import gzip
import io
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

from reviewlab.core.text import decode_path, encode_path
from reviewlab.evals.crab.mining.outcomes import MiningError, Setback
from reviewlab.git.export import Folder, export
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.runtime.atomic import remove_leftovers
from reviewlab.runtime.outputs import open_output

MAX_BYTES = 500_000_000

_LINK = 0o777
_TIME = 1_000_000_000  # of every member, so that the same files always make the same archive


@dataclass
class Snapshot:
    """`files` holds each path's mode and contents. Those of a link are its target."""

    files: dict[str, tuple[int, bytes]] = field(default_factory=dict)
    size: int = 0

    @classmethod
    def of(cls, repository: Repository, revision: str) -> "Snapshot":
        export(CommitTree(repository, revision), snapshot := cls())
        return snapshot

    def write(self, name: str, data: bytes, *, executable: bool = False) -> None:
        self.size += len(data)
        if self.size > MAX_BYTES:
            raise MiningError(Setback.TOO_LARGE, f"Its files come to more than {MAX_BYTES // 1_000_000} MB")
        self.files[name] = (0o755 if executable else 0o644, data)

    def link(self, name: str, target: str) -> None:
        self.files[name] = (_LINK, encode_path(target))

    def share_with(self, other: "Snapshot") -> None:
        """Files that both have are then in memory, and pickled, once."""
        self.files = {
            name: other.files[name] if other.files.get(name) == file else file for name, file in self.files.items()
        }

    def lay(self, folder: Folder) -> None:
        for name, (mode, data) in self.files.items():
            if mode == _LINK:
                folder.link(name, decode_path(data))
            else:
                folder.write(name, data, executable=bool(mode & 0o100))

    def archive(self, path: Path) -> None:
        remove_leftovers(path)
        with (
            open_output(path) as file,
            gzip.GzipFile("", "wb", 6, file, 0) as packed,
            tarfile.open(fileobj=packed, mode="w") as tar,
        ):
            for name, (mode, data) in sorted(self.files.items()):
                member = tarfile.TarInfo(name)
                member.mode, member.mtime = mode, _TIME
                if mode == _LINK:
                    member.type, member.linkname = tarfile.SYMTYPE, decode_path(data)
                else:
                    member.size = len(data)
                tar.addfile(member, io.BytesIO(data))
