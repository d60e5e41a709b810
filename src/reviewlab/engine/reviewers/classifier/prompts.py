"""A classifier's prompts, and the parsing of its replies. `cases export` writes the same prompts for tuning."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from reviewlab.core.change import Side
from reviewlab.core.finding import Category
from reviewlab.core.hunks import Row
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import one_line
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.llm.replies import FreeText, InvalidItem
from reviewlab.llm.tokens import estimate_tokens
from reviewlab.runtime import loose_json

CLEAN = "clean"
LABELS = ("bug", "vulnerability", "code_smell", CLEAN)

SUGGEST = (
    "Review this hunk of a code change. Reply with the one change that you would ask its author to make, "
    "in one to three sentences and with no patch."
)
MAX_SENTENCES = 3
_MAX_SUGGESTION = 700
_MAX_READ = 20_000
_LABEL_KEYS = ("label", "category", "class", "classification", "type")
_SUGGESTION_KEYS = ("suggestion", "refactor", "advice", "explanation", "reason")
_CATEGORIES: dict[str, Category] = {"bug": "bug", "vulnerability": "vulnerability", "code_smell": "code_smell"}
_LEAD_IN = r"(?:(?:label|category|class|classification|answer)\W{1,6}|this (?:hunk |change |code )?(?:is|has) (?:a )?)?"
_OPENING_LABEL = re.compile(
    rf"[\W_]*{_LEAD_IN}(?:(?P<bug>bug)|(?P<vulnerability>vulnerability)|(?P<code_smell>(?:code[ _-]?)?smell)"
    # These can approve a change, so each must stand alone: "Clean up the handler" is no verdict.
    r"|(?:clean|none|no[ _-]issues?(?: found)?)(?= *(?:$|[^\w ]|_)))(?![a-z\d]|[ -]free)",
    re.IGNORECASE,
)
_FENCE = re.compile(r"```.*?(```|\Z)", re.DOTALL)
_CODE_OR_STOP = re.compile(r"`[^`]*`|\b(?:e\.g|i\.e|vs)\.|(?P<stop>(?<! )[.!?][\"')]*)(?= |$)")
_LIST_MARK = re.compile(r"(?m)^\s*(?:[-*]|\d{1,2}[.)]) +")
MAX_TOKENS = 4000  # tuned models are often small ones


def classify(labels: Iterable[str] = LABELS) -> str:
    return (
        f"Classify this hunk of a code change. Begin your reply with one of these words: {', '.join(labels)}. "
        f"Unless it is {CLEAN}, you may add one to three sentences on what to change and why."
    )


def about_hunk(path: str, hunk: str) -> str:
    return f"File: {path}\n{hunk}"


class Classification(NamedTuple):
    """A hunk's label. `category` is None for a clean hunk, and `suggestion` may be empty."""

    category: Category | None
    suggestion: str = ""


def _read_verdict(reply: str) -> Classification:
    record = _parse_record(reply)
    text = reply[:_MAX_READ] if record is None else _find_text(record, _LABEL_KEYS)
    if not (found := _OPENING_LABEL.match(text)):
        raise InvalidItem(f"it does not begin with one of {', '.join(LABELS)}")
    if not found.lastgroup:
        return Classification(None)
    rest = re.sub(r"^[^\w`]*(?i:suggestion\W+)?", "", text[found.end() :], count=1)
    suggestion = _take_sentences(_find_text(record, _SUGGESTION_KEYS) if record else rest)
    return Classification(_CATEGORIES[found.lastgroup], suggestion)


def _read_suggestion(reply: str) -> str:
    record = _parse_record(reply)
    if suggestion := _take_sentences(reply if record is None else _find_text(record, _SUGGESTION_KEYS)):
        return suggestion
    raise InvalidItem("it holds no sentence")


def _take_sentences(text: str) -> str:
    """Returns the first few sentences on one line, without any code block."""
    prose = " ".join(_LIST_MARK.sub("", _FENCE.sub(" ", mask_secrets(text[:_MAX_READ]))).split())
    stops = [found.end() for found in _CODE_OR_STOP.finditer(prose) if found["stop"]]
    kept = prose[: stops[MAX_SENTENCES - 1]] if len(stops) >= MAX_SENTENCES else prose
    return kept if len(kept) <= _MAX_SUGGESTION else kept[:_MAX_SUGGESTION].rsplit(" ", 1)[0] + "…"


def _parse_record(reply: str) -> dict[str, object] | None:
    value = loose_json.parse(reply.strip().removeprefix("```json").strip("`"))
    return {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else None


def _find_text(record: dict[str, object], keys: tuple[str, ...]) -> str:
    return next(filter(None, (loose_json.text_at(record, key) for key in keys)), "")


VERDICT = FreeText(_read_verdict)
SUGGESTION = FreeText(_read_suggestion)


@dataclass(frozen=True)
class PromptHunk:
    """A masked hunk, or part of one, as a classifier sees it."""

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

    def split(self, tokens: int) -> Iterator["PromptHunk"]:
        """Yields the hunk, in pieces if it takes more than `tokens`."""
        if not self.changed[1]:
            return
        if len(self.rows) == 1 or estimate_tokens(self.prompt) <= tokens:
            yield self
            return
        middle = len(self.rows) // 2
        for rows in (self.rows[:middle], self.rows[middle:]):
            yield from PromptHunk(self.listing, rows).split(tokens)


def list_hunks(listing: Listing) -> list[PromptHunk]:
    rows = iter(listing.rows)
    return [PromptHunk(listing, list(islice(rows, len(hunk.lines)))) for hunk in listing.file.hunks]
