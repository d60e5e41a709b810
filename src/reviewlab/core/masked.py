"""Masked views of a changed file and of a tree. Reports, prompts and the index read these."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache

from reviewlab.core.change import FileChange, Side
from reviewlab.core.hunks import Hunk
from reviewlab.core.project import Tree
from reviewlab.core.secret_files import mask_values
from reviewlab.core.secrets import MASK, find_secrets, find_spans, mask_secrets, mask_spans
from reviewlab.core.text import printable, split_lines

_SIDES: tuple[Side, ...] = ("old", "new")
_SHORTEST_SCRUBBED = 6  # a shorter value is too likely to stand in a message as an ordinary word


def mask_file(path: str, text: str) -> str:
    """The whole text of a file, masked. Every line keeps its number."""
    return mask_values(mask_secrets(text, path), [path])


def find_values(path: str, text: str) -> frozenset[str]:
    """What masking hides in a file."""
    return _find_hidden(text, mask_file(path, text))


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


def _find_hidden(text: str, masked: str) -> frozenset[str]:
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


@dataclass(frozen=True)
class MaskedTree:
    """A tree whose files are read masked."""

    unmasked: Tree

    def read(self, path: str) -> str | None:
        text = self.unmasked.read(path)
        return text and mask_file(path, text)

    def blob_ids(self) -> Mapping[str, str]:
        return self.unmasked.blob_ids()

    def paths_with(self, words: Collection[str], suffixes: Collection[str]) -> list[str]:
        return self.unmasked.paths_with(words, suffixes)


class MaskedFileChange(FileChange):
    """A changed file with each side masked whole, on first use. Every line keeps its number."""

    unmasked: FileChange

    @classmethod
    def wrap(cls, file: FileChange) -> "MaskedFileChange":
        view = object.__new__(cls)  # `__init__` would set the three texts, which are computed lazily instead
        names = {field.name for field in fields(file)} - {"before", "after", "hunks"}
        vars(view).update({name: getattr(file, name) for name in names}, unmasked=file, masked=view)
        return view

    @cached_property
    def before(self) -> str | None:
        return self.unmasked.before and self._sides[0]

    @cached_property
    def after(self) -> str | None:
        return self.unmasked.after and self._sides[1]

    @cached_property
    def hunks(self) -> tuple[Hunk, ...]:
        old, new = map(split_lines, self._sides)
        in_order = sorted(old)
        hunks = []
        for hunk in self.unmasked.hunks:
            lines = (
                row.mark + "".join(old[row.old - 1 : row.old] if row.mark == "-" else new[row.new - 1 : row.new])
                for row in hunk.rows()
            )
            hunks.append(replace(hunk, lines=tuple(lines), heading=self._mask_heading(hunk.heading, in_order)))
        return tuple(hunks)

    @property
    def whole(self) -> bool:
        return self.unmasked.whole

    @cached_property
    def values(self) -> frozenset[str]:
        """What the masks hide, for `scrub`."""
        old, new = self._sides
        return _find_hidden(self.unmasked.text("old"), old) | _find_hidden(self.unmasked.text("new"), new)

    @cached_property
    def stable_lines(self) -> dict[Side, list[str]]:
        """The lines that fingerprints are made from, never shown. They must not shift when masking learns a form."""
        lines = {}
        for side in _SIDES:
            text = self.unmasked.text(side)
            spans = [(secret.start, secret.end) for secret in find_secrets(text)]
            masked = mask_values(mask_spans(text, spans, {text[start:end] for start, end in spans}), self.paths)
            lines[side] = list(map(printable, split_lines(masked)))
        return lines

    @cached_property
    def _sides(self) -> list[str]:
        """The old text and the new. A value that either shows to be a secret is masked in both."""
        texts = self.unmasked.text("old"), self.unmasked.text("new")
        spans = find_spans(texts[0], self.old_path or ""), find_spans(texts[1], self.path)
        values = {text[start:end] for text, found in zip(texts, spans, strict=True) for start, end in found}
        paths = [path for path in (self.old_path, self.new_path) if path]
        return [mask_values(mask_spans(text, found, values), paths) for text, found in zip(texts, spans, strict=True)]

    def _mask_heading(self, heading: str, sorted_lines: Sequence[str]) -> str:
        """Git copies a heading from a line above the hunk, which may be any part of a secret."""
        if self.whole:
            at = bisect_left(sorted_lines, heading)
            return heading if "".join(sorted_lines[at : at + 1]).startswith(heading) else ""
        return mask_file(self.path, heading) if re.search(r"[ (:]", heading) else ""
