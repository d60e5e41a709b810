"""Look-ups: what a model asks to see before it concludes, and the part of the next prompt that answers it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reviewlab.core.finding import Evidence
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.reviewers.model.claims import CLAIMS, ModelClaim
from reviewlab.engine.reviewers.model.prompts import quote_name, quote_text, render
from reviewlab.llm.replies import ReplySchema, choice_field, number_field, text_field
from reviewlab.llm.tokens import estimate_tokens
from reviewlab.retrieval.lookups import Lookup, LookupKind, LookupResult

_MAX_FIELD = 200
_HEADING_TOKENS = 20
_LISTING_SHARE = 0.4  # of one look-up's tokens, where it has code to show as well
_KINDS: dict[str, LookupKind] = {
    "definition": "definition", "uses": "uses", "lines": "lines", "search": "search", "references": "uses",
    "usages": "uses", "callers": "uses", "file": "lines", "read": "lines", "grep": "search",
}  # fmt: skip


def _read_lookup(item: Mapping[str, object]) -> Lookup:
    kind = choice_field(item, "kind", _KINDS)
    given = {name: value for name, value in item.items() if value not in (None, "")}
    text_field(given, "path" if kind == "lines" else "query")
    query, path = (mask_secrets(str(given.get(name, "")))[:_MAX_FIELD] for name in ("query", "path"))
    if kind != "lines":
        return Lookup(kind, query, path)
    start, end = (number_field(given, name) if name in given else None for name in ("start_line", "end_line"))
    return Lookup(kind, "", path, start or 1, end)


_LOOKUPS: ReplySchema[ModelClaim | Lookup] = ReplySchema(
    "lookups",
    {
        "kind": {"type": "string", "enum": list(dict.fromkeys(_KINDS.values()))},
        "query": {"type": ["string", "null"]},
        "path": {"type": ["string", "null"]},
        "start_line": {"type": ["integer", "null"]},
        "end_line": {"type": ["integer", "null"]},
    },
    _read_lookup,
)
CLAIMS_ALONE: ReplySchema[ModelClaim | Lookup] = ReplySchema(CLAIMS.key, CLAIMS.fields, CLAIMS.read)
CLAIMS_OR_LOOKUPS = replace(CLAIMS_ALONE, requests=_LOOKUPS)


@dataclass(frozen=True)
class Answered:
    """A look-up with its result. `first` is the number by which its first piece is cited."""

    lookup: Lookup
    first: int
    pieces: Sequence[Evidence]
    listing: str

    @property
    def text(self) -> str:
        return render("lookup", answered=self)


def fit_results(results: Mapping[Lookup, LookupResult], first: int, room: int, most: int) -> list[Answered]:
    """Cuts the results to `most` tokens each and `room` in all."""
    answers: list[Answered] = []
    for lookup, (pieces, lines) in results.items():
        share = min(most, room // (len(results) - len(answers)))
        share -= estimate_tokens(Answered(lookup, first, (), "").text) + _HEADING_TOKENS
        listing = _take_lines(lines, int(share * _LISTING_SHARE) if pieces else share)
        kept, is_whole = _take_pieces(pieces, share - estimate_tokens(quote_text("\n".join(listing))))
        if not is_whole or len(listing) < len(lines):
            listing.append("There was no room for the rest.")
        answers.append(Answered(lookup, first, kept, "\n".join(listing)))
        first, room = first + len(kept), room - estimate_tokens(answers[-1].text)
    return answers


def _take_pieces(pieces: Sequence[Evidence], room: int) -> tuple[list[Evidence], bool]:
    """The pieces that fit, the last perhaps cut short, and whether that is all of them."""
    kept = []
    for piece in pieces:
        room -= _HEADING_TOKENS + estimate_tokens(quote_name(f"{piece.path} {piece.note}"))
        whole = piece.text.split("\n")
        if lines := _take_lines(whole, room):
            kept.append(replace(piece, text="\n".join(lines), end_line=(piece.start_line or 1) + len(lines) - 1))
            room -= estimate_tokens(quote_text(kept[-1].text))
        if len(lines) < len(whole):
            return kept, False
    return kept, True


def _take_lines(lines: Sequence[str], room: int) -> list[str]:
    for at, line in enumerate(lines):
        if (room := room - estimate_tokens(f"|{line}\n")) < 0:
            return list(lines[:at])
    return list(lines)
