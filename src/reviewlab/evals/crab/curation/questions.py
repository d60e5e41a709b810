"""What is asked about one entry, and what the replies make of it. No input or output, so undoing is replaying."""

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Category
from reviewlab.evals.crab.dataset import is_revision_judged
from reviewlab.evals.crab.entry import DatasetEntry, Facts, Patches, Selection
from reviewlab.evals.crab.patches import split_patch
from reviewlab.evals.crab.reasons import FailureReason

Mode = Literal["comment", "refinement"]
Topic = Literal["redo", "suggests", "category", "hunk", "addressed"]

YES, NO, SKIP = "y", "n", "s"
CATEGORIES: Mapping[str, Category] = {"b": "bug", "v": "vulnerability", "c": "code_smell"}


@dataclass(frozen=True)
class CurationOptions:
    """Which questions to ask."""

    mode: Mode = "comment"
    overwrite: bool = False
    check_diff_relevance: bool = False
    categorize: bool = False

    def __post_init__(self) -> None:
        if self.check_diff_relevance and self.mode != "refinement":
            raise ReviewlabError("--check-diff-relevance does nothing in comment mode", "Add --mode refinement.")

    def includes(self, entry: DatasetEntry) -> bool:
        if not entry.comments or entry.metadata.reason_for_failure == FailureReason.IN_PROGRESS:
            return False
        return self.mode == "comment" or bool(entry.metadata.is_covered)


class FileHunk(NamedTuple):
    """One hunk of a file's patch."""

    path: str
    text: str


@dataclass(frozen=True)
class CurationQuestion:
    """One question to the curator.

    `entry` holds every reply so far. `hunks` are those of the revision to show, and `place` is one's number.
    """

    topic: Topic
    entry: DatasetEntry
    hunks: Sequence[FileHunk] = ()
    place: tuple[int, int] | None = None


_Dialogue = Generator[CurationQuestion, str, DatasetEntry]


def replay(
    entry: DatasetEntry, options: CurationOptions, replies: Sequence[str]
) -> tuple[DatasetEntry, CurationQuestion | None]:
    """The entry after these replies, and what to ask next. A reply is a key, or an edited hunk."""
    dialogue = _ask(entry, options)
    try:
        question = next(dialogue)
        for reply in replies:
            if reply == SKIP:
                return question.entry, None
            question = dialogue.send(reply)
    except StopIteration as end:
        return end.value, None
    return question.entry, question


def recount_hunk(edited: str) -> str:
    """An edited hunk, with its header's line counts corrected."""
    header, *lines = edited.rstrip("\n").split("\n")
    lines = [line or " " for line in lines]
    found = re.fullmatch(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@(.*)", header)
    if not (found and lines and all(line[0] in " +-\\" for line in lines)):
        raise ReviewlabError("that is not one hunk", "Keep its @@ line, and begin each other with +, - or a space.")
    old, new = (sum(line[0] in marks for line in lines) for marks in (" -", " +"))
    return "\n".join([f"@@ -{found[1]},{old} +{found[2]},{new} @@{found[3]}", *lines])


def _ask(entry: DatasetEntry, options: CurationOptions) -> _Dialogue:
    is_redone = False
    if options.overwrite and entry.metadata.selection:
        is_redone = (yield CurationQuestion("redo", entry)) == YES
    if is_redone or not entry.metadata.selection:
        suggests = (yield CurationQuestion("suggests", entry)) == YES
        entry = _with_selection(entry, comment_suggests_change=suggests)
        if not suggests or options.mode != "comment":  # the later answers are reset
            entry = replace(_with_selection(entry, diff_after_address_change=None), diffs_after=entry.whole_diffs_after)
            category = entry.facts.category if suggests else None
            entry = _with_facts(entry, uncurated_diffs_after=None, judged_hunks=None, category=category)
    if not entry.suggests_change:
        return entry
    if options.categorize and (is_redone or not entry.facts.category):
        entry = _with_facts(entry, category=CATEGORIES[(yield CurationQuestion("category", entry))])
    if options.mode == "comment" or is_revision_judged(entry):
        return entry
    if options.check_diff_relevance:
        entry = yield from _ask_about_hunks(entry)
    hunks = _list_hunks(entry.diffs_after)
    is_addressed = bool(hunks) and (yield CurationQuestion("addressed", entry, hunks)) == YES
    return _with_facts(_with_selection(entry, diff_after_address_change=is_addressed), judged_hunks=None)


def _ask_about_hunks(entry: DatasetEntry) -> _Dialogue:
    whole = entry.whole_diffs_after
    hunks, judged = _list_hunks(whole), entry.facts.judged_hunks or []
    for hunk in hunks[len(judged) :]:
        reply = yield CurationQuestion("hunk", entry, [hunk], (len(judged) + 1, len(hunks)))
        judged = [*judged, {YES: hunk.text, NO: ""}.get(reply, reply)]
        entry = _with_facts(entry, judged_hunks=judged)
    kept: dict[str, list[str]] = {}
    for hunk, text in zip(hunks, judged, strict=False):
        if text:
            kept.setdefault(hunk.path, []).append(text)
    diffs: Patches = {path: "\n".join(texts) for path, texts in kept.items()}
    return _with_facts(replace(entry, diffs_after=diffs), uncurated_diffs_after=None if diffs == whole else whole)


def _list_hunks(patches: Patches) -> list[FileHunk]:
    return [FileHunk(path, text) for path, patch in patches.items() for text in split_patch(patch or "")]


def _with_selection(entry: DatasetEntry, **answers: Any) -> DatasetEntry:
    selection = replace(entry.metadata.selection or Selection(False), **answers)
    return replace(entry, metadata=replace(entry.metadata, selection=selection))


def _with_facts(entry: DatasetEntry, **changes: Any) -> DatasetEntry:
    """Updates the entry's `reviewlab` key, which an entry of CRAB's gains only when there is something to put in it."""
    facts = replace(entry.facts, **changes)
    return replace(entry, reviewlab=None if facts == Facts() else facts)
