"""Grounding: a model's claim becomes a finding only if the code that it quotes is at a changed line."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

from reviewlab.core.change import FileChange, Side
from reviewlab.core.finding import Evidence, Finding, Fix, Withheld, fingerprint
from reviewlab.core.secrets import MASK
from reviewlab.core.text import printable, split_lines
from reviewlab.engine.fix.dropped_code import withhold_lossy_fix
from reviewlab.engine.reviewers.model.batch import Batch
from reviewlab.engine.reviewers.model.claims import ModelClaim
from reviewlab.engine.reviewers.model.listing import Listing

_MARGIN = re.compile(r"^[ \t]*[+-]?\d*\|", re.MULTILINE)
_DIFF_MARK = re.compile(r"^[+-]", re.MULTILINE)
_FENCE = re.compile(r"\A\s*(?:```[^\n`]*\n|`+)|`+\s*\Z")
_ELLIPSIS = re.compile(r"(?:\.{3,}|…)(?:[)\]};:]*\Z)?")
_SHORTEST_PIECE = 4
_MAX_ELIDED = 400
RULE = "model"
_MAX_STATED_LINES = 30  # beyond which a range says nothing of where the fault is
_SHORTEST_MOVABLE_QUOTE = 4
_EVEN_ODDS = 0.5
_MAX_QUOTE = 1000
_MAX_EVIDENCE = 4
_SIDES: tuple[Side, ...] = ("new", "old")


class QuoteMatch(NamedTuple):
    """Where a quote occurs. `before` and `after` are the rest of its first and last line, without whitespace."""

    side: Side
    start: int
    end: int
    before: str
    after: str


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _make_elision_pattern(variant: str) -> str:
    """A pattern for a quote that leaves out its start, its end or one stretch between. Empty if too little is left."""
    pieces = list(filter(None, _ELLIPSIS.split(variant)))
    is_specific = len(pieces) <= 2 and all(len(piece) >= _SHORTEST_PIECE for piece in pieces)
    return f".{{0,{_MAX_ELIDED}}}?".join(map(re.escape, pieces)) if is_specific else ""


class QuoteFinder:
    """Finds quotes in one side of a file, ignoring whitespace and copied line numbers."""

    def __init__(self, lines: Sequence[str], side: Side) -> None:
        self._side = side
        compact = [remove_whitespace(line) for line in lines]
        self._text = "".join(compact)
        self._starts = [0, *accumulate(map(len, compact))]

    def locations(self, quote: str) -> list[QuoteMatch]:
        """Returns every occurrence of the most literal variant of `quote` that occurs at all."""
        quote = printable(quote.replace("\r\n", "\n"))
        unfenced, other_side = _FENCE.sub("", quote), "-" if self._side == "new" else "+"
        own = "\n".join(line for line in unfenced.split("\n") if not line.startswith(other_side))
        spellings = (quote, unfenced, _MARGIN.sub("", own), _DIFF_MARK.sub("", own))
        variants = list(filter(None, map(remove_whitespace, spellings)))
        for pattern in filter(None, [*map(re.escape, variants), *map(_make_elision_pattern, variants)]):
            if found := [self._make_match(*match.span()) for match in re.finditer(pattern, self._text)]:
                return found
        return []

    def _make_match(self, start: int, end: int) -> QuoteMatch:
        first, last = bisect_right(self._starts, start), bisect_right(self._starts, end - 1)
        before, after = self._text[self._starts[first - 1] : start], self._text[end : self._starts[last]]
        return QuoteMatch(self._side, first, last, before, after)


class ClaimGrounder:
    """Checks claims against the change as the models saw it."""

    def __init__(self, listings: Mapping[str, Listing]) -> None:
        by_old_path = {listing.file.old_path: listing for listing in listings.values() if listing.file.old_path}
        self._listings = by_old_path | dict(listings)
        self._finders: dict[tuple[str, Side], QuoteFinder] = {}

    def check(self, claim: ModelClaim, batch: Batch, reviewer: str) -> Finding | Withheld:
        unverified = _make_unverified_finding(claim, batch, reviewer)
        if not (listing := self._find_listing(claim.path.strip())):
            return Withheld(unverified, "the file is not among those that were reviewed")
        unverified = replace(unverified, path=listing.path)
        if not (locations := list(self._locate_quote(claim, listing))):
            why = "the quoted code is not in the file" if claim.quote.strip() else "it quotes no code"
            return Withheld(unverified, why)
        # Code that stands where the model says is what it means, even if a changed line elsewhere looks the same.
        intended = [location for location in locations if _is_as_stated(location, claim)] or locations
        touched = [match for match in intended if _list_changed_lines(listing.file, _choose_range(match, claim))]
        if not touched:
            return Withheld(unverified, "the change does not touch these lines")
        location = min(touched, key=lambda match: (match.side != claim.side, abs(match.start - claim.start_line)))
        is_a_guess = not _is_as_stated(location, claim) and sum(other.side == location.side for other in touched) > 1
        return withhold_lossy_fix(_anchor_finding(unverified, claim, batch, listing, location, is_a_guess=is_a_guess))

    def _find_listing(self, path: str) -> Listing | None:
        names = (path, re.sub(r"^(\./|[ab]/|/)", "", path.strip('"`').replace("\\", "/")))
        shown = (listing for listing in self._listings.values() if printable(listing.path) in names)
        # A model may put an imagined root before the path. The longest ending is the likeliest.
        endings = [names[1][slash.end() :] for slash in re.finditer("/", names[1])]
        shortened = (self._listings[ending] for ending in endings if ending in self._listings)
        return self._listings.get(names[0]) or self._listings.get(names[1]) or next(chain(shown, shortened), None)

    def _locate_quote(self, claim: ModelClaim, listing: Listing) -> Iterator[QuoteMatch]:
        can_move = len(remove_whitespace(claim.quote)) >= _SHORTEST_MOVABLE_QUOTE
        for side in _SIDES:
            if (listing.path, side) not in self._finders:
                self._finders[listing.path, side] = QuoteFinder(listing.lines[side], side)
            found = self._finders[listing.path, side].locations(claim.quote)
            yield from (location for location in found if can_move or _is_as_stated(location, claim))


def _make_unverified_finding(claim: ModelClaim, batch: Batch, reviewer: str) -> Finding:
    # A code smell must not block, nor a claim that its author thinks unlikely, whoever joins it.
    is_minor = claim.category == "code_smell" or claim.confidence < _EVEN_ODDS
    return Finding(
        path=claim.path,
        side=claim.side,
        start_line=max(claim.start_line, 1),
        end_line=max(claim.end_line, 1),
        category=claim.category,
        severity="minor" if is_minor else claim.severity,
        rule=RULE,
        title=batch.expand_citations(claim.title),
        body=batch.expand_citations(claim.body),
        quote=claim.quote,
        confidence=claim.confidence,
        reviewers=(reviewer,),
        fingerprint=fingerprint(claim.path, claim.quote, claim.category),
    )


def _is_as_stated(location: QuoteMatch, claim: ModelClaim) -> bool:
    is_narrow = claim.end_line - claim.start_line < max(_MAX_STATED_LINES, location.end - location.start + 1)
    is_inside = claim.start_line <= location.start <= location.end <= claim.end_line
    return is_narrow and is_inside and location.side == claim.side


def _choose_range(location: QuoteMatch, claim: ModelClaim) -> QuoteMatch:
    return location._replace(start=claim.start_line, end=claim.end_line) if _is_as_stated(location, claim) else location


def _list_changed_lines(file: FileChange, location: QuoteMatch) -> list[int]:
    """The changed lines in a range. With none added, the lines next to a removal count."""
    lines = range(location.start, location.end + 1)
    if location.side == "old":
        return [line for line in lines if line in file.removed]
    if added := [line for line in lines if line in file.added]:
        return added
    gaps = {row.new for row in file.rows() if row.mark == "-" and row.new not in file.added}
    return [line for line in lines if line in gaps or line + 1 in gaps]


def _anchor_finding(
    unverified: Finding, claim: ModelClaim, batch: Batch, listing: Listing, location: QuoteMatch, *, is_a_guess: bool
) -> Finding:
    file, lines, extent = listing.file, listing.lines[location.side], _choose_range(location, claim)
    quoted = "\n".join(lines[location.start - 1 : location.end]).strip()
    # One whole line, so that the fingerprint holds however much of the code around it a model quotes next time.
    stable = file.stable_lines[location.side]
    changed = [stable[line - 1] for line in _list_changed_lines(file, location)]
    anchor = next(filter(str.strip, changed), "\n".join(stable[location.start - 1 : location.end]))
    caveat = [Evidence("the quoted code stands in several changed places, and this is the nearest to the line given")]
    return replace(
        unverified,
        side=location.side,
        start_line=extent.start,
        end_line=min(extent.end, len(lines)),
        quote=(claim.quote.strip() if claim.quote.strip() in quoted else quoted)[:_MAX_QUOTE],
        evidence=(*_select_evidence(claim, batch, listing, location), *(caveat if is_a_guess else ())),
        fix=None if is_a_guess else _make_fix(claim, listing, location),
        fingerprint=fingerprint(file.old_path or file.path, anchor, claim.category),
    )


def _select_evidence(claim: ModelClaim, batch: Batch, listing: Listing, location: QuoteMatch) -> list[Evidence]:
    """What the model cites, or else the pieces about names that it mentions; and the function around the fault."""
    text = f"{claim.title} {claim.body}"
    words = set(re.findall(r"\w+", text))
    named = [piece for piece in batch.evidence if words.intersection(re.findall(r"(\w+)`", piece.note)[-1:])]
    line = location.start if location.side == "new" else listing.file.new_line_at(location.start)
    bodies = (body for body in batch.bodies if body.path == listing.path)
    around = [body for body in bodies if (body.start_line or 0) <= line <= (body.end_line or 0)]
    return list(dict.fromkeys([*(batch.list_cited(text) or named), *around]))[:_MAX_EVIDENCE]


def _make_fix(claim: ModelClaim, listing: Listing, location: QuoteMatch) -> Fix | None:
    """Turns the replacement into a fix, unless it is unclear which lines it replaces."""
    is_same_length = location.end - location.start == claim.end_line - claim.start_line
    if not claim.replacement or location.side == "old" or not is_same_length:
        return None
    span = slice(location.start - 1, location.end)
    original, lines = listing.file.unmasked.lines("new")[span], split_lines(claim.replacement)
    compact = remove_whitespace(claim.replacement)
    is_altered = original != listing.lines["new"][span] or MASK in compact or list(map(printable, lines)) != lines
    if is_altered or location.before not in compact or location.after not in compact:
        return None
    indent = original[0][: len(original[0]) - len(original[0].lstrip())]
    if indent and lines[0][:1].strip():
        if len(lines) > 1:
            return None
        lines = [indent + lines[0]]
    return Fix(location.start, location.end, "\n".join(original), "\n".join(lines)) if lines != original else None
