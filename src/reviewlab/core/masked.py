"""Masks whole files, and takes their secrets out of messages."""

import re
from functools import lru_cache

from reviewlab.core.secret_files import mask_values
from reviewlab.core.secrets.masking import MASK, mask_secrets
from reviewlab.core.text import split_lines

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
