"""Turns a model's claim into a finding only if its file, its quote and a changed line bear it out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Evidence, Finding, Fix, Severity, Withheld, fingerprint
from reviewlab.core.secrets import MASK
from reviewlab.core.text import printable, split_lines
from reviewlab.engine.fix.dropped import withhold_lossy_fix
from reviewlab.engine.panel.quotes import Place, QuoteFinder, squeezed
from reviewlab.engine.reviewers.model.batch import Batch
from reviewlab.engine.reviewers.model.claims import UNSTATED_CONFIDENCE, ModelClaim
from reviewlab.engine.reviewers.model.listing import Listing

RULE = "model"

_MAX_STATED_LINES = 30  # beyond which a range says nothing of where the fault is
_SHORTEST_MOVABLE_QUOTE = 4
_MAX_QUOTE = 1000
_MAX_EVIDENCE = 4
_SIDES: tuple[Side, ...] = ("new", "old")


class Grounds:
    """The change as the models saw it."""

    def __init__(self, listings: Mapping[str, Listing]) -> None:
        self._listings = {x.file.old_path: x for x in listings.values() if x.file.old_path} | dict(listings)
        self._finders: dict[tuple[str, Side], QuoteFinder] = {}

    def check(self, claim: ModelClaim, batch: Batch, reviewer: str) -> Finding | Withheld:
        stated = _as_stated(claim, batch, reviewer)
        if not (listing := self._listing(claim.path.strip())):
            return Withheld(stated, "the file is not among those that were reviewed")
        stated = replace(stated, path=listing.path)
        if not (places := list(self._places(claim, listing))):
            return Withheld(
                stated, "the quoted code is not in the file" if claim.quote.strip() else "it quotes no code"
            )
        # Code that stands where the model says is what it means, even if a changed line elsewhere looks the same.
        meant = [place for place in places if _is_as_stated(place, claim)] or places
        if not (touched := [place for place in meant if _changed_lines(listing.file, _extent(place, claim))]):
            return Withheld(stated, "the change does not touch these lines")
        place = min(touched, key=lambda each: (each.side != claim.side, abs(each.start - claim.start_line)))
        is_a_guess = not _is_as_stated(place, claim) and sum(each.side == place.side for each in touched) > 1
        return withhold_lossy_fix(_anchored(stated, claim, batch, listing, place, is_a_guess=is_a_guess))

    def _listing(self, path: str) -> Listing | None:
        names = (path, re.sub(r"^(\./|[ab]/|/)", "", path.strip('"`').replace("\\", "/")))
        shown = (listing for listing in self._listings.values() if printable(listing.path) in names)
        # A model may put an imagined root before the path. The longest ending is the likeliest.
        endings = [names[1][slash.end() :] for slash in re.finditer("/", names[1])]
        shortened = (self._listings[ending] for ending in endings if ending in self._listings)
        return self._listings.get(names[0]) or self._listings.get(names[1]) or next(chain(shown, shortened), None)

    def _places(self, claim: ModelClaim, listing: Listing) -> Iterator[Place]:
        can_move = len(squeezed(claim.quote)) >= _SHORTEST_MOVABLE_QUOTE
        for side in _SIDES:
            if (listing.path, side) not in self._finders:
                self._finders[listing.path, side] = QuoteFinder(listing.lines[side], side)
            found = self._finders[listing.path, side].places(claim.quote)
            yield from (place for place in found if can_move or _is_as_stated(place, claim))


def _as_stated(claim: ModelClaim, batch: Batch, reviewer: str) -> Finding:
    return Finding(
        path=claim.path,
        side=claim.side,
        start_line=max(claim.start_line, 1),
        end_line=max(claim.end_line, 1),
        category=claim.category,
        severity=_severity(claim),
        rule=RULE,
        title=batch.with_places(claim.title),
        body=batch.with_places(claim.body),
        quote=claim.quote,
        confidence=claim.confidence,
        reviewers=(reviewer,),
        fingerprint=fingerprint(claim.path, claim.quote, claim.category),
    )


def _severity(claim: ModelClaim) -> Severity:
    """What fails nothing yet, or what its own author doubts, may not block."""
    return "minor" if claim.category == "code_smell" or claim.confidence < UNSTATED_CONFIDENCE else claim.severity


def _is_as_stated(place: Place, claim: ModelClaim) -> bool:
    is_narrow = claim.end_line - claim.start_line < max(_MAX_STATED_LINES, place.end - place.start + 1)
    return is_narrow and place.side == claim.side and claim.start_line <= place.start <= place.end <= claim.end_line


def _extent(place: Place, claim: ModelClaim) -> Place:
    return place._replace(start=claim.start_line, end=claim.end_line) if _is_as_stated(place, claim) else place


def _changed_lines(file: FileChange, place: Place) -> list[int]:
    """In the new file, the lines on either side of a removal count, where no line is added."""
    lines = range(place.start, place.end + 1)
    if place.side == "old":
        return [line for line in lines if line in file.removed]
    if added := [line for line in lines if line in file.added]:
        return added
    gaps = {row.new for row in file.rows() if row.mark == "-" and row.new not in file.added}
    return [line for line in lines if line in gaps or line + 1 in gaps]


def _anchored(
    stated: Finding, claim: ModelClaim, batch: Batch, listing: Listing, place: Place, *, is_a_guess: bool
) -> Finding:
    file, lines, extent = listing.file, listing.lines[place.side], _extent(place, claim)
    quoted = "\n".join(lines[place.start - 1 : place.end]).strip()
    # One whole line, so that the fingerprint holds however much of the code around it a model quotes next time.
    stable = file.stable_lines[place.side]
    changed = [stable[line - 1] for line in _changed_lines(file, place)]
    anchor = next(filter(str.strip, changed), "\n".join(stable[place.start - 1 : place.end]))
    doubt = [Evidence("the quoted code stands in several changed places, and this is the nearest to the line given")]
    return replace(
        stated,
        side=place.side,
        start_line=extent.start,
        end_line=min(extent.end, len(lines)),
        quote=(claim.quote.strip() if claim.quote.strip() in quoted else quoted)[:_MAX_QUOTE],
        evidence=(*_evidence(claim, batch, listing, place), *(doubt if is_a_guess else ())),
        fix=None if is_a_guess else _fix(claim, listing, place),
        fingerprint=fingerprint(file.old_path or file.path, anchor, claim.category),
    )


def _evidence(claim: ModelClaim, batch: Batch, listing: Listing, place: Place) -> list[Evidence]:
    """What the model cites, or else the pieces about names that it mentions; and the function around the fault."""
    said = f"{claim.title} {claim.body}"
    words = set(re.findall(r"\w+", said))
    named = [piece for piece in batch.evidence if words.intersection(re.findall(r"(\w+)`", piece.note)[-1:])]
    line = place.start if place.side == "new" else listing.file.new_line_at(place.start)
    around = [x for x in batch.bodies if x.path == listing.path and (x.start_line or 0) <= line <= (x.end_line or 0)]
    return list(dict.fromkeys([*(batch.cited_in(said) or named), *around]))[:_MAX_EVIDENCE]


def _fix(claim: ModelClaim, listing: Listing, place: Place) -> Fix | None:
    """None wherever it is unclear which lines the replacement is for: a wrong fix is worse than none."""
    if not claim.replacement or place.side == "old" or place.end - place.start != claim.end_line - claim.start_line:
        return None
    span = slice(place.start - 1, place.end)
    original, lines = listing.file.unmasked.lines("new")[span], split_lines(claim.replacement)
    tight = squeezed(claim.replacement)
    is_altered = original != listing.lines["new"][span] or MASK in tight or any(printable(x) != x for x in lines)
    if is_altered or place.before not in tight or place.after not in tight:
        return None
    indent = original[0][: len(original[0]) - len(original[0].lstrip())]
    if indent and lines[0][:1].strip():
        if len(lines) > 1:
            return None
        lines = [indent + lines[0]]
    return Fix(place.start, place.end, "\n".join(original), "\n".join(lines)) if lines != original else None
