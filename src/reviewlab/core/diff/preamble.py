"""Tells prose before a diff from the remains of a file whose header was lost."""

import re
from collections.abc import Sequence
from itertools import takewhile

_HEADER_FIELD = (
    rb"(?:old|new|deleted file|new file) mode \d{6}|(?:rename|copy) (?:from|to) .+|(?:dis)?similarity index \d+%"
    rb"|index [0-9a-f]+\.\.[0-9a-f]+(?: \d{6})?|GIT binary patch|(?:literal|delta) \d+"
)
# What tools print between one file's last hunk and the next file's `---`.
_BETWEEN_FILES = (
    rb"diff -.*|Index: .*|={20,}|--|---|\d+\.\d+\.\d+.*"
    rb"| \S.* \| +(?:\d+ ?[+-]*|Bin.*)| \d+ files? changed.*| (?:(?:create|delete) mode|mode change) \d.*"
    rb"| (?:rename|copy|rewrite) .* \(\d+%\)"
)


def has_remains(preamble: Sequence[bytes]) -> bool:
    """Whether the lines before a diff's first file or commit end as a file's section does."""
    lines = [line for line in preamble if not re.fullmatch(_BETWEEN_FILES, line.rstrip())]
    last = next((line for line in reversed(lines) if line), b"")
    if re.fullmatch(_HEADER_FIELD, last.rstrip()) or _is_base85(last):
        return True
    tail = list(takewhile(lambda line: re.match(rb"[-+ \\]|\xc2\xa0|$", line), reversed(lines)))
    prose = lines[: len(lines) - len(tail)]
    is_list = all(re.match(rb" *[-+*] \S", line) for line in tail if line)
    if not prose or prose[-1].startswith((b"```", b"~~~")):
        return any(tail) and not (is_list and not tail[0])
    # After prose, a list and an indented paragraph are prose too.
    return not is_list and (bool(tail[0].strip()) or any(re.match(rb"[-+](?! \S|-*$)", line) for line in tail))


def _is_base85(line: bytes) -> bool:
    """A line of a binary patch, whose first letter says how many bytes it holds."""
    size = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz".find(line[:1]) + 1
    return size > 0 and len(line) - 1 == (size + 3) // 4 * 5 and not re.search(rb"[ .,:/]", line)
