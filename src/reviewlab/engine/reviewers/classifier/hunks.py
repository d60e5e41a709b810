"""A file's hunks as a tuned model sees them: masked, and as git prints them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from reviewlab.core.change import Side
from reviewlab.core.hunks import Row
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import one_line
from reviewlab.engine.reviewers.classifier.prompts import about_hunk
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.llm import estimate_tokens

MAX_TOKENS = 4000  # tuned models are often small ones


@dataclass(frozen=True)
class ShownHunk:
    listing: Listing
    rows: Sequence[Row]

    @property
    def prompt(self) -> str:
        first, marks = self.rows[0], [row.mark for row in self.rows]
        old, new = len(marks) - marks.count("+"), len(marks) - marks.count("-")
        header = f"@@ -{first.old - (not old)},{old} +{first.new - (not new)},{new} @@"
        path = one_line(mask_secrets(self.listing.path))
        return about_hunk(path, "\n".join([header, *(row.mark + row.text for row in self.rows)]))

    @property
    def changed(self) -> tuple[Side, list[Row]]:
        """The added rows, or the removed ones where nothing is added."""
        added = [row for row in self.rows if row.mark == "+"]
        return ("new", added) if added else ("old", [row for row in self.rows if row.mark == "-"])

    def pieces(self, tokens: int) -> Iterator["ShownHunk"]:
        """Itself, or else stretches of it that fit."""
        if not self.changed[1]:
            return
        if len(self.rows) == 1 or estimate_tokens(self.prompt) <= tokens:
            yield self
            return
        middle = len(self.rows) // 2
        for rows in (self.rows[:middle], self.rows[middle:]):
            yield from ShownHunk(self.listing, rows).pieces(tokens)


def hunks_of(listing: Listing) -> list[ShownHunk]:
    rows = iter(listing.rows)
    return [ShownHunk(listing, list(islice(rows, len(hunk.lines)))) for hunk in listing.file.hunks]
