"""BLEU, and paraphrases of the comments, which are added from a CSV file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from reviewlab.core.text import count
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.runtime.extras import require_extra
from reviewlab.runtime.progress import log
from reviewlab.runtime.spreadsheets import read_rows

NEAR_COPY_BLEU = 90
_PREFIX = re.compile(r"^[\s*-]*paraphrase\s*#?\s*\d+[\s*]*:(\*\*)?", re.IGNORECASE)
NearCopyFilter = Callable[[str, str, float], bool]  # given the comment, a near copy of it, and their BLEU


def compute_bleu(hypothesis: str, reference: str) -> float:
    """BLEU from 0 to 100, as CRAB computes it: sacreBLEU's sentence score, with its defaults."""
    require_extra("bench", "BLEU")
    from sacrebleu import sentence_bleu

    return float(sentence_bleu(hypothesis, [reference]).score)


def add_paraphrases(entries: Sequence[DatasetEntry], path: Path, keep_near_copy: NearCopyFilter) -> list[DatasetEntry]:
    """Adds the file's paraphrases, except copies of a comment or of a paraphrase that it already has."""
    by_id = {entry.id: entry for entry in entries}
    offered = added = 0
    for row in read_rows(path, ["id", "paraphrases"]):
        entry = by_id.get(row["id"])
        if entry is None or not entry.comments:
            log(f"warning: {path}, line {row.line}: the dataset has no comment with the id {row['id']!r:.80}")
            continue
        texts = [text for line in row["paraphrases"].split("\n") if (text := _PREFIX.sub("", line).strip())]
        first, *others = entry.comments
        known = [text.split() for text in (first.body, *first.paraphrases)]
        scores = {text: compute_bleu(first.body, text) for text in texts if text.split() not in known}
        new = [
            text for text, bleu in scores.items() if bleu <= NEAR_COPY_BLEU or keep_near_copy(first.body, text, bleu)
        ]
        by_id[entry.id] = replace(entry, comments=[replace(first, paraphrases=[*first.paraphrases, *new]), *others])
        offered, added = offered + len(texts), added + len(new)
    log(f"Added {count(added, 'paraphrase')}, and dropped {offered - added:,} as too close to what was there.")
    return list(by_id.values())
