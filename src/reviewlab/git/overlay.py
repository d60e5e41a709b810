"""A temporary repository that borrows clones' objects, to make trees and commits without writing to a clone."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewlab.core.text import decode_line, encode_path
from reviewlab.git.repository import GitError, Repository

# The same tree gives the same commit, for anyone and at any time.
_IDENTITY = {"NAME": "reviewlab", "EMAIL": "", "DATE": "946684800 +0000"}
_NO_CONVERSION = "* -text -ident -filter -working-tree-encoding diff=overlay !merge\n"


class PatchError(GitError):
    """A patch does not apply."""


class Overlay(Repository):
    """Its methods take and return the ids of trees. Neither the user's settings nor a tree's attributes have a say."""

    def __init__(self, folder: Path) -> None:
        git = folder / "git"
        paths = {"DIR": git, "WORK_TREE": folder / "tree", "INDEX_FILE": git / "index"}
        paths |= {"OBJECT_DIRECTORY": git / "objects", "CONFIG_GLOBAL": Path(os.devnull)}
        variables = {f"GIT_{name}": str(path) for name, path in paths.items()} | {"GIT_CONFIG_NOSYSTEM": "1"}
        variables |= {f"GIT_{who}_{key}": text for who in ("AUTHOR", "COMMITTER") for key, text in _IDENTITY.items()}
        super().__init__(folder / "tree", variables=variables)

    def apply(self, tree: str, patch: str, *options: str) -> str:
        """Raises `PatchError`, with git's reason, unless the whole patch applies."""
        self.run("read-tree", tree)
        if patch:
            run = self.attempt("apply", "--cached", "--whitespace=nowarn", *options, stdin=encode_patch(patch))
            if run.returncode:
                reason = decode_line(run.stderr).strip().split("\n")[0].removeprefix("error: ")
                raise PatchError("it holds no diff" if reason.startswith("No valid patches") else reason)
        return self.write_tree()

    def replace(self, tree: str, files: Mapping[str, tuple[bytes, str] | None]) -> str:
        """Gives paths of the tree these contents and modes, or removes them for None."""
        entries = []
        for path, file in files.items():
            blob = self.run("hash-object", "-w", "--stdin", stdin=file[0]).decode().strip() if file else "0" * len(tree)
            entries.append(f"{file[1] if file else 0} {blob}\t{path}\0")
        self.run("read-tree", tree)
        self.run("update-index", "-z", "--index-info", stdin=encode_path("".join(entries)))
        return self.write_tree()

    def read_changes(self, old: str, new: str) -> dict[str, tuple[bytes, str] | None]:
        """What `replace` needs to turn one tree into the other. Submodules are left out."""
        fields = self.paths("diff-tree", "-r", "-z", "--ignore-submodules", old, new)
        changes: dict[str, tuple[bytes, str] | None] = {}
        for about, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, status = about.split()
            changes[path] = None if status == "D" else (self.run("cat-file", "blob", blob), mode)
        return changes

    def write_tree(self) -> str:
        return self.run("write-tree", "--missing-ok").decode().strip()

    def diff(self, old: str, new: str) -> str:
        """A binary patch if the text is not UTF-8, since JSON could not carry its bytes."""
        command = ("diff-tree", "-p", "--binary", old, new)
        try:
            return self.run(*command).decode()
        except UnicodeError:
            return self.run("-c", "diff.overlay.binary=true", *command).decode()

    def commit(self, tree: str, message: str) -> str:
        """A commit with no parent."""
        return self.run("commit-tree", "-m", message, tree).decode().strip()


@contextmanager
def open_overlay(clone: Repository, *others: Repository) -> Iterator[Overlay]:
    with TemporaryDirectory(prefix="reviewlab-overlay-") as name, Overlay(folder := Path(name).resolve()) as overlay:
        overlay.root.mkdir()
        overlay.run("init", "-q", "--template=", f"--object-format={clone.line('rev-parse', '--show-object-format')}")
        (folder / "git/info").mkdir(exist_ok=True)
        (folder / "git/info/attributes").write_text(_NO_CONVERSION)
        stores = (os.fsencode(each.locate("objects")) + b"\n" for each in (clone, *others))
        (folder / "git/objects/info/alternates").write_bytes(b"".join(stores))
        yield overlay


def encode_patch(patch: str) -> bytes:
    """A model's patch has often lost its last newline, without which git calls it corrupt."""
    return encode_path(patch if patch.endswith("\n") else f"{patch}\n")
