"""File names in a diff's headers: quoting, time stamps and prefixes."""

import re
from os.path import commonprefix

from reviewlab.core.text import decode_path

_QUOTED = rb'"(?:[^"\\]|\\.)*"'
_ESCAPES = {b"a": b"\a", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
_STAMP_AFTER_SPACES = (
    rb" +(?=\d{4}-\d\d-\d\d \d\d:\d\d|\w{3} \w{3} +\d+ \d\d:\d\d|\((?:revision \d+|working copy|nonexistent)\))"
)
_ABSENT_STAMP = rb"1970-01-01 |1969-12-31 |\w{3} (?:Jan +0?1|Dec 31) [\d:]+ 19(?:70|69)|\(nonexistent\)|\(revision 0\)"
_GIT_PREFIXES = ("a/", "b/", "c/", "i/", "o/", "w/", "1/", "2/")


def unquote(name: bytes) -> str:
    if re.fullmatch(_QUOTED, name):
        name = re.sub(rb"\\([0-3][0-7]{2}|.)", _unescape, name[1:-1])
    return decode_path(name)


def _unescape(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if len(escape[1]) == 3 else _ESCAPES.get(escape[1], escape[1])


def parse_label(label: bytes) -> tuple[str | None, bool]:
    """The name after `---` or `+++` (None for /dev/null), and whether its stamp is that of an absent file."""
    name, *stamp = re.split(rb"\t|" + _STAMP_AFTER_SPACES, label, maxsplit=1)
    if name.rstrip() in (b"/dev/null", b"nul", b"NUL"):
        return None, True
    # A name that really ends in a space is followed by a tab.
    return unquote(name if stamp else name.rstrip(b" ")), bool(stamp and re.match(_ABSENT_STAMP, stamp[0]))


def split_pair(pair: bytes, separator: bytes = b" ") -> tuple[str, str] | None:
    """Two names on one line. Either may hold the separator, so the split that makes them most alike wins."""
    for pattern in (rb"(%s)%s(.+)" % (_QUOTED, separator), rb'([^"]+)%s(%s)' % (separator, _QUOTED)):
        if found := re.fullmatch(pattern, pair):
            return unquote(found[1]), unquote(found[2])
    splits = [(pair[: found.start()], pair[found.end() :]) for found in re.finditer(separator, pair[:8192])]
    if not splits:
        return None
    old, new = max(
        splits, key=lambda names: (len(_find_common_suffix(*map(decode_path, names))), names[1][1:2] == b"/")
    )
    return decode_path(old), decode_path(new)


def strip_prefixes(old: str, new: str, *, from_git: bool) -> tuple[str, str]:
    """Takes off `a/` and `b/`, or whatever stands for them. Equal names have no prefix."""
    if old == new:
        return (old.removeprefix("./"),) * 2
    if old[:2] != new[:2] and old.startswith(_GIT_PREFIXES) and new.startswith(_GIT_PREFIXES):
        return old[2:], new[2:]
    old, new = old.removeprefix("./"), new.removeprefix("./")
    shared = _find_common_suffix(old, new)
    old_prefix, new_prefix = old.removesuffix(shared), new.removesuffix(shared)
    if all(not prefix or prefix.endswith(("/", ":")) for prefix in (old_prefix, new_prefix)) and shared:
        return shared, shared
    # Git names one file twice unless it says otherwise, so whatever differs is a prefix.
    if from_git and shared[:1] in (":", "_", "-") and shared[1:]:
        return shared[1:], shared[1:]
    if rest := shared.partition("/")[2]:
        return rest, rest
    return old, new


def _find_common_suffix(old: str, new: str) -> str:
    return commonprefix([old[::-1], new[::-1]])[::-1]  # noqa: RUF071 (characters are meant, not folders)
