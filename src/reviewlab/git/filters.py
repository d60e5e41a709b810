"""Clean filters, such as git-crypt and Git LFS. What git would store is reviewed, and not what is on disk."""

import re
from collections.abc import Iterable
from pathlib import Path

from reviewlab.core.text import decode_path, encode_path
from reviewlab.git.repository import Repository

IN_LFS = "stored in Git LFS"
LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\n(?:(?:oid|ext-\S+) sha256:\w+\n)+size \d+\n")


def find_filters(repository: Repository, paths: Iterable[str]) -> dict[str, str]:
    """The filter of each path that has one. An attribute counts only if the user's own git settings define it."""
    if not repository.clean_filters:
        return {}
    names = b"".join(encode_path(f"{path}\0") for path in paths)
    fields = decode_path(repository.run("check-attr", "-z", "--stdin", "filter", stdin=names)).split("\0")
    pairs = zip(fields[::3], fields[2::3], strict=False)
    return {path: name for path, name in pairs if name in repository.clean_filters}


def read_cleaned(repository: Repository, path: str, limit: int) -> tuple[bytes, int]:
    """A file on disk as `git add` would store it. The blob goes to a temporary folder, not into the repository."""
    from tempfile import TemporaryDirectory

    objects = repository.locate("objects")
    with TemporaryDirectory() as scratch:
        Path(scratch, "info").mkdir()
        Path(scratch, "info", "alternates").write_bytes(bytes(objects))
        with Repository(repository.root, variables={"GIT_OBJECT_DIRECTORY": scratch}) as writer:
            # Unless a filter is required, git stores the file as it is when the filter fails.
            required = (part for name in repository.clean_filters for part in ("-c", f"filter.{name}.required=true"))
            blob = writer.line(*required, "hash-object", "-w", "--", path)
            if not (content := blob and writer.read_object(blob, limit=limit)):
                raise OSError("its clean filter failed")
            return content
