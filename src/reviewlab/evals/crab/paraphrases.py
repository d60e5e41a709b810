"""Other wordings of the comments, added from a CSV file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from reviewlab.core.text import count
from reviewlab.evals.crab.bleu import bleu
from reviewlab.evals.crab.entry import CrabComment, DatasetEntry
from reviewlab.runtime.progress import Logger
from reviewlab.runtime.spreadsheets import read_rows

NEAR_COPY_BLEU = 90

_PREFIX = re.compile(r"^[\s*-]*paraphrase\s*#?\s*\d+[\s*]*:(\*\*)?", re.IGNORECASE)

Keeps = Callable[[str, str, float], bool]  # given the comment, a near copy of it, and their BLEU


def with_paraphrases(entries: Sequence[DatasetEntry], path: Path, keeps: Keeps, tell: Logger) -> list[DatasetEntry]:
    """Copies of a comment, or of a paraphrase that it already has, are dropped."""
    by_id = {entry.id: entry for entry in entries}
    offered = added = 0
    for row in read_rows(path, ["id", "paraphrases"]):
        entry = by_id.get(row["id"])
        if entry is None or not entry.comments:
            tell(f"warning: {path}, line {row.line}: the dataset has no comment with the id {row['id']!r:.80}")
            continue
        texts = [text for line in row["paraphrases"].split("\n") if (text := _PREFIX.sub("", line).strip())]
        first, *others = entry.comments
        new = _new(first, texts, keeps)
        by_id[entry.id] = replace(entry, comments=[replace(first, paraphrases=[*first.paraphrases, *new]), *others])
        offered, added = offered + len(texts), added + len(new)
    tell(f"Added {count(added, 'paraphrase')}, and dropped {offered - added:,} as too close to what was there.")
    return list(by_id.values())


def _new(comment: CrabComment, texts: Sequence[str], keeps: Keeps) -> list[str]:
    known = [text.split() for text in (comment.body, *comment.paraphrases)]
    fresh = [text for text in dict.fromkeys(texts) if text.split() not in known]
    return [
        text
        for text in fresh
        if (score := bleu(comment.body, text)) <= NEAR_COPY_BLEU or keeps(comment.body, text, score)
    ]
