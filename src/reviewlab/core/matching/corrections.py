"""Whether the code that a comment proposes is the known fix, another edit, or the reverse."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from reviewlab.core.matching.quotes import Quote, Tokens, tokenize

_STATED = re.compile(r"`([^`]+)` should be `([^`]+)`")
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_NULL_TESTS = {"==": "is", "!=": "is-not", "is": "==", "is-not": "!="}
# Too many fixes add one of these for it to tell one fix from another.
_COMMON_TOKENS = frozenset(
    {"and", "or", "not", "is", "in", "if", "else", "none", "true", "false", "return", "self", "this", "new", "const"}
)


@dataclass(frozen=True)
class Correction:
    """Faulty code, and the code that should stand in its place."""

    wrong: Tokens
    right: Tokens

    @cached_property
    def added(self) -> frozenset[str]:
        return frozenset(Counter(self.right) - Counter(self.wrong))

    @cached_property
    def removed(self) -> frozenset[str]:
        return frozenset(Counter(self.wrong) - Counter(self.right))

    def is_made_by(self, quote: Quote) -> bool:
        """Whether a quote shows what the right code has and the faulty code lacks, or asks to delete the surplus."""
        if quote.role == "rejected":
            return not self.added and bool(self.removed) and set(quote.tokens) == self.removed
        if quote.role == "proposed" and (quote.tokens == self.right or set(quote.tokens) == self.added):
            return True
        return any(map(self._shows_change, _list_spellings(quote.tokens)))

    def is_approached_by(self, quote: Quote) -> bool:
        """Whether a quote brings in what the fix brings in and nothing else, though in another arrangement."""
        tokens = set(quote.tokens)
        if not list_operands(tokens) <= set(self.right) or (len(tokens) > 1 and self.is_silent_on(quote)):
            return False
        names = list_names(self.added)
        return not tokens.isdisjoint(names) if names else 2 * len(tokens & self.added) > len(self.added)

    def is_undone_by(self, quote: Quote) -> bool:
        """Whether a quote proposes the faulty code, or rejects the right code."""
        if quote.role == "proposed":
            return Correction(self.right, self.wrong).is_made_by(quote)
        return quote.role == "rejected" and not _contains(self.wrong, quote.tokens) and self._shows_change(quote.tokens)

    def is_silent_on(self, quote: Quote) -> bool:
        """Whether a quote only points at the faulty code."""
        return _contains(self.wrong, quote.tokens) or _contains(quote.tokens, self.wrong)

    def is_rivalled_by(self, quote: Quote) -> bool:
        """Whether a quote that is not the fix is another edit of the same code: a value, an operator, or a rewrite."""
        if self.is_silent_on(quote) or _contains(self.right, quote.tokens):
            return False
        if quote.tokens == ("not",):  # as it may be the one in `is not`
            return not {"is-not", "not-in"} & (self.added | self.removed)
        names = list_names(quote.tokens)
        return not names or (len(quote.tokens) > len(names) and names <= set(self.wrong))

    def _shows_change(self, tokens: Tokens) -> bool:
        shared = _find_overlap(tokens, self.right)
        if not shared or _contains(self.wrong, shared) or len(_find_overlap(tokens, self.wrong)) > len(shared):
            return False
        telling = list_names(self.added) or self.added
        return not telling or not telling.isdisjoint(shared)


def find_stated_edit(label: str) -> tuple[str, str] | None:
    """The wrong and the right code in a text that says "`a` should be `b`"."""
    found = _STATED.search(label)
    return (found[1], found[2]) if found else None


def make_correction(wrong: str, right: str) -> Correction | None:
    correction = Correction(tokenize(wrong), tokenize(right))
    return correction if correction.wrong != correction.right else None


def list_names(tokens: Iterable[str]) -> frozenset[str]:
    return frozenset(token for token in tokens if token.isidentifier()) - _COMMON_TOKENS


def list_operands(tokens: Iterable[str]) -> frozenset[str]:
    """The names and the numbers."""
    tokens = frozenset(tokens)
    return list_names(tokens) | {token for token in tokens if token[0].isdigit()}


def _list_spellings(tokens: Tokens) -> list[Tokens]:
    """The tokens, and what says the same: `b > a` for `a < b`, and `is None` for `== None`."""
    if "none" in tokens:
        return [tokens, tuple(_NULL_TESTS.get(token, token) for token in tokens)]
    signs = [index for index, token in enumerate(tokens) if token in _MIRRORED]
    if len(signs) != 1 or signs[0] in (0, len(tokens) - 1):
        return [tokens]
    return [tokens, (*tokens[signs[0] + 1 :], _MIRRORED[tokens[signs[0]]], *tokens[: signs[0]])]


def _find_overlap(quoted: Tokens, code: Tokens) -> Tokens:
    """The part of `code` that is quoted. A quote may run on past either end, but must not differ where both go on."""
    if _contains(code, quoted):
        return quoted
    if _contains(quoted, code):
        return code
    for size in range(min(len(quoted), len(code)) - 1, 1, -1):
        if quoted[-size:] == code[:size]:
            return code[:size]
        if quoted[:size] == code[-size:]:
            return code[-size:]
    return ()


def _contains(whole: Sequence[str], part: Sequence[str]) -> bool:
    return bool(part) and f" {' '.join(part)} " in f" {' '.join(whole)} "
