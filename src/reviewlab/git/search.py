"""Finds the files that hold any of some words, in time that does not grow with the number of words."""

import time
from collections.abc import Collection, Iterable

from reviewlab.core.text import decode, decode_path, find_words
from reviewlab.git import repository as git

MAX_GREP_WORDS = 16  # `git grep` passes over every file once for each word


def grep(repository: git.Repository, words: Collection[str], suffixes: Collection[str], *where: str) -> list[str]:
    if not words:
        return []
    options = ("-l", "-z", "-w", "-F", "--text", "--no-textconv", "--full-name", "--no-color", "-f", "-")
    files = [f"*.{ending}" for ending in suffixes]
    patterns = "\n".join(words).encode(errors="replace")
    run = repository.attempt("grep", *options, *where, "--", *files, stdin=patterns, is_limited=True)
    # Git goes on past a file that it cannot read, and only says so.
    if run.returncode not in (0, 1) or b"unable to read" in run.stderr:
        raise git.GitError(f"git grep failed: {decode(run.stderr).strip()}")
    return decode_path(run.stdout).split("\0")[:-1]


def scan(words: Collection[str], files: Iterable[tuple[str, str | None]]) -> list[str]:
    deadline, wanted, found = time.monotonic() + git.MAX_SECONDS, set(words), []
    for path, text in files:
        if time.monotonic() > deadline:
            raise git.GitError(f"searching the project took more than {git.MAX_SECONDS} s")
        if text and not wanted.isdisjoint(find_words(text)):
            found.append(path)
    return found
