"""A repository, and the one way in which git is run."""

import os
import subprocess
from collections.abc import Generator, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import MAX_FILE_BYTES, SNIFFED_BYTES, decode_line, decode_path, encode_path

MAX_SECONDS = 60  # for a comparison, a search or a look at the history; a clone or a fetch has no limit

_PINNED_SETTINGS = (
    "core.quotePath=true", "color.ui=false", "diff.suppressBlankEmpty=false", "diff.autoRefreshIndex=true",
    "log.showSignature=false", "i18n.logOutputEncoding=UTF-8", "submodule.recurse=false",
    f"core.bigFileThreshold={MAX_FILE_BYTES}",
)  # fmt: skip
_DROPPED_VARIABLES = ("GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_PATH_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE")


class GitError(ReviewlabError):
    """A git command failed or ran out of time."""


class NotARepository(GitError):
    """The folder is in no repository, or git is not installed."""


class Repository:
    """A git repository. Use it in `with`, which ends the process that reads objects.

    `variables` are added to git's environment.
    """

    def __init__(self, root: Path, *, bare: bool = False, variables: Mapping[str, str] | None = None) -> None:
        self.root = root
        self.bare = bare
        self._variables = variables or {}
        self._reader: subprocess.Popen[bytes] | None = None

    @classmethod
    def containing(cls, folder: Path) -> "Repository":
        run = cls(folder).attempt("rev-parse", "--is-bare-repository", "--absolute-git-dir", "--show-toplevel")
        answers = decode_path(run.stdout).split("\n")
        if answers[0] == "true":
            return cls(Path(answers[1]), bare=True)
        if b"not a git repository" in run.stderr:
            raise NotARepository(f"{folder} is not in a git repository", "Go to one, or give a diff with --diff FILE.")
        if run.returncode:
            raise _make_error("rev-parse", run)
        return cls(Path(answers[2]))

    def __getstate__(self) -> dict[str, object]:
        """A copy in another process starts its own reader, and takes that process's environment."""
        return {name: value for name, value in self.__dict__.items() if name != "_env"} | {"_reader": None}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_reader()

    def run(self, *arguments: str, stdin: bytes = b"", is_limited: bool = False) -> bytes:
        run = self.attempt(*arguments, stdin=stdin, is_limited=is_limited)
        if run.returncode:
            raise _make_error(arguments[0], run)
        return run.stdout

    def attempt(
        self, *arguments: str, stdin: bytes = b"", is_limited: bool = False
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs a command that may fail. Only a timeout raises."""
        command, seconds = _build_command(arguments), MAX_SECONDS if is_limited else None
        try:
            return subprocess.run(
                command, input=stdin, capture_output=True, cwd=self.root, env=self._env, timeout=seconds
            )
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {arguments[0]} took more than {seconds} s") from error
        except FileNotFoundError as error:
            raise NotARepository("git is not installed", "Install it, or give a diff with --diff FILE.") from error

    def line(self, *arguments: str) -> str | None:
        """What a command prints, or None if it fails."""
        run = self.attempt(*arguments)
        return None if run.returncode else decode_line(run.stdout).strip()

    def paths(self, *arguments: str) -> list[str]:
        """The NUL-terminated paths that a command prints."""
        return decode_path(self.run(*arguments)).split("\0")[:-1]

    def locate(self, name: str) -> Path:
        """Where git keeps one of its own files."""
        return self.root.absolute() / decode_path(self.run("rev-parse", "--git-path", name)).removesuffix("\n")

    def commit_id(self, revision: str) -> str | None:
        if revision.startswith("-"):
            return None
        # After a colon, as in `:/text`, a suffix would be part of the text.
        found = self.line("rev-parse", "-q", "--verify", revision) if ":" in revision else revision
        return self.line("rev-parse", "-q", "--verify", f"{found}^{{commit}}") if found else None

    @cached_property
    def head(self) -> str | None:
        """The id of HEAD; None before the first commit."""
        return self.line("rev-parse", "-q", "--verify", "HEAD^{commit}")

    @cached_property
    def empty_tree(self) -> str:
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    @cached_property
    def is_shallow(self) -> bool:
        return self.line("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def clean_filters(self) -> set[str]:
        """The names of the clean filters that git's settings define."""
        keys = (key for key, value in self._settings if key.startswith("filter.") and value)
        return {key.partition(".")[2].rpartition(".")[0] for key in keys}

    @property
    def is_partial_clone(self) -> bool:
        return any(not key.startswith("filter.") for key, _ in self._settings)

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        """The keys and values that define clean filters or a partial clone."""
        keys = r"^(filter\..*\.(clean|process)|remote\..*\.promisor|extensions\.partialclone)$"
        entries = decode_line(self.attempt("config", "-z", "--get-regexp", keys).stdout).split("\0")[:-1]
        return [entry.partition("\n")[::2] for entry in entries]

    def read_object(self, name: str, kind: bytes = b"blob", limit: int = MAX_FILE_BYTES) -> tuple[bytes, int] | None:
        """An object's contents and size. Of one past the size limit, only enough to tell whether it is binary."""
        if "\n" in name or name.endswith("\r"):
            name = self.line("rev-parse", "-q", "--verify", name) or "missing"
        if self._reader is None:
            command, pipe = _build_command(("cat-file", "--batch")), subprocess.PIPE
            self._reader = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=self.root, env=self._env
            )
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(encode_path(name) + b"\n")
        self._reader.stdin.flush()
        header = self._reader.stdout.readline().split()
        if not header:
            self.stop_reader()
        if len(header) != 3 or not header[2].isdigit():
            return None
        if (size := int(header[2])) > limit:
            data = self._reader.stdout.read(SNIFFED_BYTES)
            self.stop_reader()
        else:
            data = self._reader.stdout.read(size + 1)[:-1]
        return (data, size) if header[1] == kind else None

    def read_blobs(self, ids: Iterable[str], limit: int = MAX_FILE_BYTES) -> Generator[bytes | None, None, None]:
        """Each blob in order, with None for one that is missing or too large. Git reads ahead of the caller."""
        from tempfile import TemporaryFile

        with TemporaryFile() as asked:
            asked.write("".join(f"{blob}\n" for blob in ids).encode())
            asked.seek(0)
            command, pipe = _build_command(("cat-file", "--batch", "--buffer")), subprocess.PIPE
            with subprocess.Popen(command, stdin=asked, stdout=pipe, cwd=self.root, env=self._env) as reader:
                assert reader.stdout
                while header := reader.stdout.readline().split():
                    size = int(header[2]) + 1 if len(header) == 3 else 0
                    for start in range(0, size, limit + 1):
                        data = reader.stdout.read(min(size - start, limit + 1))
                    yield data[:-1] if 0 < size <= limit + 1 else None
        if reader.returncode:
            raise GitError("git cat-file failed", "Check the repository with `git fsck`.")

    def stop_reader(self) -> None:
        """Ends the `cat-file` process. The next read starts a new one."""
        if reader := self._reader:
            self._reader = None
            with reader:
                reader.kill()

    @cached_property
    def _env(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if name not in _DROPPED_VARIABLES}
        # Hooks get these relative to where they start, and git is run from the root.
        kept |= {name: str(Path(kept[name]).absolute()) for name in _PATH_VARIABLES if kept.get(name)}
        return kept | {
            "LC_ALL": "C",
            "GIT_FLUSH": "0",  # or a listing is written to its pipe a commit at a time
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_LITERAL_PATHSPECS": "0",
            "GIT_TERMINAL_PROMPT": "0",
            **self._variables,
        }


def quote_pathspec(path: str) -> str:
    """A pathspec for exactly this path."""
    return f":(literal){path}"


def _build_command(arguments: tuple[str, ...]) -> list[str]:
    settings = list(_PINNED_SETTINGS)
    # In a container job of GitHub Actions, the job's own checkout belongs to another user.
    if workspace := os.environ.get("GITHUB_WORKSPACE"):
        settings.append(f"safe.directory={Path(workspace).resolve().as_posix()}")
    return ["git", "--no-pager", *(part for setting in settings for part in ("-c", setting)), *arguments]


def _make_error(command: str, run: subprocess.CompletedProcess[bytes]) -> GitError:
    return GitError(f"git {command} failed: {decode_line(run.stderr).strip().removeprefix('fatal: ')}")
