"""Masks whole files, and takes their secrets out of messages."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from reviewlab.core.paths import is_source, suffix
from reviewlab.core.patterns import Pattern
from reviewlab.core.secrets.masking import MASK, mask_secrets
from reviewlab.core.text import split_lines

_SECRET_NAME = Pattern(
    r"^\.env|\.env(\.|$)|^id_(rsa|dsa|ecdsa|ed25519)|\.(pem|key|p8|ppk|token|pass|passwd|password)$"
    r"|^[._]?(netrc|pgpass|htpasswd|htdigest|authinfo|smbcredentials|curlrc|dev\.vars|shadow)(\.(conf|bak|old))?$"
    r"|^(\..*[_-]|\.|.*[._-](?=\w+\.txt$))?(pass(wd|words?)?|token|api[_-]?keys?)(\.txt)?$"
)
# `secrets.py` is code that handles secrets, and `secrets.yaml` holds them.
_SECRET_DATA = Pattern(r"(^|[._-])(secrets?|credentials?|service[_-]?account|kubeconfig)([._-]|$)")
# A bare key needs a value after its sign: the last line of base64 ends in one too.
_KEY = Pattern(
    r"""\s*(?:[#{-]\s*)?(?:export\s+)?(?:"[\w.-]{1,80}"\s*:|[A-Za-z_][\w.-]{0,79}(?:\s*=(?=\s*[^=\s])|:(?!\S)))\s*"""
    r"|\s*(?:export\s+)?[A-Z]+(?:_[A-Z\d]+)+=\s*$"
)
_STRUCTURE = Pattern(r"[\s{}\[\],|>-]*|\[[A-Za-z_. -]{1,40}\]\s*|-----[A-Z ]+-----\s*")
_STRING = Pattern(
    r'''(?s)"""(.*?)"""|\'\'\'(.*?)\'\'\'|`(.*?)`|(?<!\\)"((?:\\.|[^"\\\n])*)"|(?<!\\)'((?:\\.|[^'\\\n])*)\''''
)


def holds_secrets(path: str) -> bool:
    """Whether the path names a file of credentials."""
    folder, _, name = path.lower().rpartition("/")
    # Docker and Kubernetes keep each secret in a bare file of its own.
    is_mounted = re.search(r"(^|/)\.?secrets$", folder) and suffix(name) in ("", "txt")
    is_data = not is_source(name) and suffix(name) not in ("html", "css", "scss")
    return bool(is_mounted or _SECRET_NAME.search(name) or (_SECRET_DATA.search(name) and is_data))


def hides_all(paths: Iterable[str]) -> bool:
    """Whether masking leaves nothing of the file but its keys. Code must still be read, even in `run.env.py`."""
    return any(holds_secrets(path) and not is_source(path) for path in paths)


def mask_values(text: str, paths: Collection[str]) -> str:
    """Masks every value if any of `paths`, the file's old and new names, is that of a file of credentials."""
    if hides_all(paths):
        return "\n".join(_mask_lines(text.split("\n")))
    return _STRING.sub(_mask_string, text) if any(map(holds_secrets, paths)) else text


def _mask_string(found: re.Match[str]) -> str:
    start, end = found.span(found.lastindex or 0)
    inner = re.sub(r"[^\r\n]+", MASK, found.string[start:end])
    return found.string[found.start() : start] + inner + found.string[end : found.end()]


def _mask_lines(lines: Iterable[str]) -> Iterator[str]:
    open_quote = ""
    for line in lines:
        key = found[0] if not open_quote and (found := _KEY.match(line)) else ""
        value = line[len(key) :]
        yield line if not open_quote and _STRUCTURE.fullmatch(value) else key + MASK
        if open_quote:
            open_quote = "" if open_quote in value else open_quote
        elif key and value.startswith(("'", '"')) and value.count(value[0]) % 2:
            open_quote = value[0]


_SHORTEST_SCRUBBED = 6  # a shorter value is too likely to stand in a message as an ordinary word


def mask_file(path: str, text: str) -> str:
    """The whole text of a file, masked. Every line keeps its number."""
    return mask_values(mask_secrets(text, path), [path])


def find_values(path: str, text: str) -> frozenset[str]:
    """What masking hides in a file."""
    return find_hidden(text, mask_file(path, text))


def scrub(text: str, values: frozenset[str]) -> str:
    """Masks a message, a quote or a program's output, which may hold `values` with nothing to show what they are."""
    by_start = _group_by_start(values)
    starts = {text[at : at + _SHORTEST_SCRUBBED] for at in range(len(text))} if values else set()
    for value in sorted((value for start in starts for value in by_start.get(start, ())), key=len, reverse=True):
        text = re.sub(rf"\b{value}\b", MASK, text) if value.isalpha() else text.replace(value, MASK)
        start = text.find(value[:_SHORTEST_SCRUBBED])
        if 0 <= start < (end := text.find("...", start)) and value.startswith(text[start:end]):  # it was cut short
            text = text[:start] + MASK + text[end:]
    return mask_secrets(text)


@lru_cache(maxsize=8)
def _group_by_start(values: frozenset[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for value in values:
        groups.setdefault(value[:_SHORTEST_SCRUBBED], []).append(value)
    return groups


def find_hidden(text: str, masked: str) -> frozenset[str]:
    """The values that stand in `text` where `masked` has a mask."""
    values = set()
    for line, shown in zip(split_lines(text), split_lines(masked), strict=False):
        if line != shown:
            first, *between, last = shown.split(MASK)
            rest = line[len(first) : len(line) - len(last)]
            at = 0
            for part in filter(None, between):
                if (end := rest.find(part, at + 1)) >= 0:
                    values.add(rest[at:end])
                    at = end + len(part)
            values.add(rest[at:])
    return frozenset(bare for value in values if len(bare := value.strip(" \t\"',")) >= _SHORTEST_SCRUBBED)
