"""All that is known of a fault, read once for the comments that are held against it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from reviewlab.core.matching.claim import MAX_CHARACTERS, Claim, read_claim
from reviewlab.core.matching.corrections import Correction, find_stated_edit, make_correction
from reviewlab.core.matching.opposites import Stance, read_stance
from reviewlab.core.matching.quotes import Quote, read_quotes, tokenize
from reviewlab.core.matching.words import to_term
from reviewlab.core.text import split_words

_EXCHANGEABLE = ("argument", "operand", "branch")


class FaultyCode(NamedTuple):
    """The `lines` at fault, those `nearby`, and what the former are once `fixed`."""

    lines: str = ""
    nearby: str = ""
    fixed: str | None = None


_NO_CODE = FaultyCode()


@dataclass(frozen=True)
class Reference:
    """A fault: `texts` that each state it, and its `code` where that is known."""

    texts: tuple[str, ...]
    code: FaultyCode

    @cached_property
    def wordings(self) -> tuple[Claim, ...]:
        return tuple(map(read_claim, self.texts))

    @cached_property
    def pooled(self) -> Claim:
        """All the wordings as one claim, with the names that the fix brings in."""
        nothing, claims = frozenset[str](), self.wordings
        return replace(
            read_claim(""),
            names=nothing.union(_list_terms(self.code.fixed or "") - self.visible, *(claim.names for claim in claims)),
            words=nothing.union(*(claim.words for claim in claims)),
            faults=nothing.union(*(claim.faults for claim in claims)),
            exceptions=nothing.union(*(claim.exceptions for claim in claims)),
        )

    @cached_property
    def faults(self) -> frozenset[str]:
        """The kinds of fault. In an exact edit, None is only part of the code."""
        return self.pooled.faults - {"null value"} if self.is_exact else self.pooled.faults

    @cached_property
    def stance(self) -> Stance:
        return read_stance(". ".join(self.texts))

    @cached_property
    def is_exact(self) -> bool:
        """Whether the first text says "`a` should be `b`", so that any other edit is wrong."""
        return bool(self._edit and make_correction(*self._edit))

    @cached_property
    def corrections(self) -> tuple[Correction, ...]:
        """The known ways to mend it, with the stated one first."""
        edits = [self._edit] if self._edit else []
        if self.code.fixed is not None:
            edits.append((self.code.lines, self.code.fixed))
        if self.code.lines and not self.is_exact:
            edits += [(self.code.lines, quote.text) for quote in self._quotes if quote.role == "proposed"]
        return tuple(filter(None, (make_correction(*edit) for edit in edits)))

    @cached_property
    def at_stake(self) -> frozenset[str]:
        """The tokens that an exact edit adds or removes."""
        return self.corrections[0].added | self.corrections[0].removed if self.is_exact else frozenset()

    @cached_property
    def exchanged(self) -> str | None:
        """The term for two things that an exact edit exchanges, if no other two could be meant."""
        if not (self._edit and self.is_exact) or self.at_stake or self._edit[0].count(",") > 1:
            return None
        return find_exchanged(self.wordings[0])

    @cached_property
    def visible(self) -> frozenset[str]:
        """The terms of the faulty code, which a comment can repeat without understanding it."""
        return _list_terms(f"{self.code.lines} {self._edit[0] if self._edit else ''}")

    @cached_property
    def nearby(self) -> frozenset[str]:
        return self.visible | _list_terms(self.code.nearby)

    @cached_property
    def quoted(self) -> frozenset[str]:
        """The tokens of the code that the texts quote."""
        return frozenset(token for quote in self._quotes for token in quote.tokens)

    @cached_property
    def tokens(self) -> frozenset[str]:
        """Every token of the texts, the faulty code and the fix."""
        return frozenset(tokenize(" ".join([*self.texts, self.code.lines, self.code.fixed or ""])))

    @cached_property
    def _edit(self) -> tuple[str, str] | None:
        return find_stated_edit(self.texts[0])

    @cached_property
    def _quotes(self) -> list[Quote]:
        return [quote for text in self.texts for quote in read_quotes(text)]


@lru_cache(maxsize=1024)  # a label is read for every comment that is held against it
def read_reference(texts: tuple[str, ...], code: FaultyCode = _NO_CODE) -> Reference:
    return Reference(tuple(text[:MAX_CHARACTERS] for text in texts), code)


def find_exchanged(claim: Claim) -> str | None:
    """The one sort of thing that a claim may say has changed places."""
    sorts = [term for term in map(to_term, _EXCHANGEABLE) if term in claim.spellings]
    return sorts[0] if len(sorts) == 1 else None


def _list_terms(code: str) -> frozenset[str]:
    return frozenset(filter(None, map(to_term, split_words(code))))
