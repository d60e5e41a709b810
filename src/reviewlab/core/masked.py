"""Masked views of a changed file and of a tree. Reports, prompts and the index read these."""

from bisect import bisect_left
from dataclasses import fields, replace
from functools import cached_property
from typing import TYPE_CHECKING

from reviewlab.core.change import FileChange, Side
from reviewlab.core.hunks import Hunk
from reviewlab.core.secret_files import mask_values
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import split_lines

if TYPE_CHECKING:
    pass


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
    def before(self) -> str | None:  # type: ignore[override]
        return self.unmasked.before and self._texts["old"]

    @cached_property
    def after(self) -> str | None:  # type: ignore[override]
        return self.unmasked.after and self._texts["new"]

    @cached_property
    def hunks(self) -> tuple[Hunk, ...]:  # type: ignore[override]
        old, new = split_lines(self._texts["old"]), split_lines(self._texts["new"])
        shown = sorted(old)
        hunks = []
        for hunk in self.unmasked.hunks:
            lines = (
                row.mark + "".join(old[row.old - 1 : row.old] if row.mark == "-" else new[row.new - 1 : row.new])
                for row in hunk.rows()
            )
            hunks.append(replace(hunk, lines=tuple(lines), heading=self._mask_heading(hunk.heading, shown)))
        return tuple(hunks)

    def _mask_heading(self, heading: str, shown: list[str]) -> str:
        """Git copies a heading from a line above the hunk, which may be any part of a secret."""
        if self.whole:
            at = bisect_left(shown, heading)
            return heading if "".join(shown[at : at + 1]).startswith(heading) else ""
        is_code = any(sign in heading for sign in " (:")
        return mask_values(mask_secrets(heading), self.paths) if is_code else ""

    @cached_property
    def _texts(self) -> dict[Side, str]:
        sides: tuple[Side, ...] = ("old", "new")
        return {side: mask_values(mask_secrets(self.unmasked.text(side)), self.paths) for side in sides}
