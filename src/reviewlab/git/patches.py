"""Patches that git makes for us."""

import re

from reviewlab.core.diff.parser import parse_sections
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.file_change import FileChange

PATCH_FLAGS = (
    "--patch", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/",
    "--diff-algorithm=myers", "--indent-heuristic", "--inter-hunk-context=0", "--submodule=short",
    "--ignore-submodules=dirty",
)  # fmt: skip


def read_patch(patch: bytes) -> dict[str, FileChange]:
    """Each file's section by path. Nothing relies on one being there: a file that is missing is compared afresh."""
    files: dict[str, FileChange] = {}
    for section in re.split(rb"(?m)^(?=diff --git )", patch):
        try:
            files |= {file.path: file for group in parse_sections(section).patches for file in group}
        except ReviewlabError:
            continue
    return files
