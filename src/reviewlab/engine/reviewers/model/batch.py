"""A batch: parts of the diff, with the instructions and evidence that there is room for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from reviewlab.core.finding import Evidence
from reviewlab.engine.reviewers.model.briefing import PromptContext
from reviewlab.engine.reviewers.model.options import Effort
from reviewlab.engine.reviewers.model.packing import FilePart
from reviewlab.engine.reviewers.model.prompts import as_name, quoted
from reviewlab.llm import estimate_tokens
from reviewlab.retrieval.gather import Piece

SMALLEST_ROOM = 700  # in tokens, as are the rest
DIFF_SHARE = 0.55  # of a prompt's room; evidence takes what the diff, the intent and the instructions leave

_INTENT_SHARE = 0.05
_INSTRUCTIONS_SHARE = 0.15
_MAX_INTENT = 600
_FRAME_TOKENS = 150
_HEADING_TOKENS = 15
_CITATION = re.compile(r"\[E(\d{1,4})\]")


@dataclass(frozen=True)
class Batch:
    """`bodies` are the changed functions, which `parts` now show whole. Models cite `evidence[0]` as [E1]."""

    parts: Sequence[FilePart]
    intent: str = ""
    instructions: Sequence[Evidence] = ()
    bodies: Sequence[Evidence] = ()
    evidence: Sequence[Evidence] = ()

    def cited_in(self, text: str) -> list[Evidence]:
        return [piece for found in _CITATION.finditer(text) if (piece := self._numbered(found))]

    def with_places(self, text: str) -> str:
        """A model's text with each citation spelled out, since its number means nothing outside the prompt."""

        def place(found: re.Match[str]) -> str:
            piece = self._numbered(found)
            return f"({piece.path}:{piece.start_line})" if piece else ""

        return _CITATION.sub(place, text)

    def _numbered(self, citation: re.Match[str]) -> Evidence | None:
        return self.evidence[int(citation[1]) - 1] if 0 < int(citation[1]) <= len(self.evidence) else None


def furnish(
    parts: Sequence[FilePart], briefing: PromptContext, effort: Effort, room: int, wanted: Sequence[Evidence] = ()
) -> Batch:
    """`wanted` goes before all other evidence."""
    paths = list(dict.fromkeys(part.path for part in parts))
    intent = beginning(briefing.intent, min(int(room * _INTENT_SHARE), _MAX_INTENT))
    applying = dict.fromkeys(each for path in paths for each in briefing.instructions.get(path, ()))
    instructions = _shortened(list(applying), int(room * _INSTRUCTIONS_SHARE))
    diff = sum(part.tokens for part in parts)
    left = room - _FRAME_TOKENS - diff - estimate_tokens(quoted(intent)) - sum(map(_tokens, instructions))

    pieces = sorted((piece for path in paths for piece in briefing.evidence.get(path, ())), key=lambda x: -x.score)
    share = int(diff * effort.evidence_share)
    parts, bodies = _with_bodies(parts, pieces, min(left, max(effort.body_tokens, share)))
    widening = sum(part.tokens for part in parts) - diff
    allowance = max(share - widening, effort.evidence_floor) + sum(map(_tokens, wanted))
    others = [*wanted, *(piece.evidence for piece in pieces if piece.role != "body")]
    return Batch(parts, intent, instructions, bodies, _unseen(others, parts, min(left - widening, allowance)))


def beginning(text: str, tokens: int) -> str:
    """As much of `text` as takes `tokens` once it is quoted."""
    while text and (size := estimate_tokens(quoted(text))) > tokens:
        text = text[: max(len(text) * tokens // size - 1, 0)]
    return text


def _shortened(instructions: Sequence[Evidence], room: int) -> list[Evidence]:
    """The short ones go first and leave what they do not need, so that a long one crowds out no other."""
    kept = {}
    for done, each in enumerate(sorted(instructions, key=_tokens)):
        if text := beginning(each.text, room // (len(instructions) - done) - _tokens(replace(each, text=""))):
            kept[each] = replace(each, text=text)
            room -= _tokens(kept[each])
    return [kept[each] for each in instructions if each in kept]


def _with_bodies(
    parts: Sequence[FilePart], pieces: Sequence[Piece], room: int
) -> tuple[list[FilePart], list[Evidence]]:
    widened, bodies = list(parts), []
    for body in (piece.evidence for piece in pieces if piece.role == "body"):
        lines = _lines(body)
        for at, part in enumerate(widened):
            if part.path == body.path and any(row.mark != " " and row.new in lines for row in part.rows):
                wider = FilePart(part.listing, part.listing.widened(part.rows, set(lines) - {x.new for x in part.rows}))
                if (cost := wider.tokens - part.tokens) <= room:
                    widened[at], room = wider, room - cost
                    bodies.append(body)
                break
    return widened, bodies


def _unseen(evidence: Iterable[Evidence], parts: Sequence[FilePart], room: int) -> list[Evidence]:
    """The pieces that fit, but for those whose lines the prompt mostly has already."""
    seen: set[tuple[str | None, int]] = {(part.path, x.new) for part in parts for x in part.rows if x.mark != "-"}
    chosen = []
    for each in evidence:
        lines = {(each.path, line) for line in _lines(each)}
        if room > _HEADING_TOKENS and 2 * len(lines - seen) > len(lines) and (cost := _tokens(each)) <= room:
            chosen.append(each)
            seen |= lines
            room -= cost
    return chosen


def _lines(evidence: Evidence) -> range:
    return range(evidence.start_line or 1, (evidence.end_line or 0) + 1)


def _tokens(evidence: Evidence) -> int:
    return _HEADING_TOKENS + estimate_tokens(as_name(f"{evidence.path} {evidence.note}") + quoted(evidence.text))
