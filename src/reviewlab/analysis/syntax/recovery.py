"""Error recovery by local repair, after Burke and Fisher.

Tree-sitter's own recovery may give up a whole function or class over one token. Here the few tokens at which it fails
are overwritten, in a copy of the same length, so that all around them keeps its structure and its place.
"""

import re
import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import tree_sitter

from reviewlab.analysis.syntax.lexing import CLOSERS, Lexicon, SyntaxFault, Token
from reviewlab.analysis.syntax.lowering import text

_MAX_TRIALS = 5000
_REPAIRS_PER_TREE = 16  # each trial parses again all that was overwritten since the tree was made
_REACH = 4  # tokens or bracketed groups, on either side of a failure
_PROOF = 8  # tokens that must parse after a repair for it to be taken at once

_INFIX = frozenset({"=", ":=", "+=", "-=", "*=", "==", "!=", "===", "!==", "<=", "&&", "||", "."})
_BEFORE_OPERAND = _INFIX | {"+", "-", "/", "=>", "->"}
_ENDS = frozenset({")", "]", "}", ";", ","})
_VALUE_LISTS = ("arguments", "argument_list", "array", "array_initializer", "object", "literal_value", "named_imports")


class Repair(NamedTuple):
    """An edit to get past the token `failure`: `filler` overwrites the bytes from `start`, dropping `lost` tokens."""

    failure: int
    start: int
    filler: bytes
    lost: int


class Recovery:
    """Repairs `data` in place. It stops at a failure that nothing near it repairs, or at the deadline."""

    def __init__(self, tree: tree_sitter.Tree, data: bytearray, tokens: list[Token], lexicon: Lexicon) -> None:
        self.tree, self.data, self.tokens, self.lexicon = tree, data, tokens, lexicon
        self.repairs: list[Repair] = []
        self.failures: list[int] = []  # indexes of tokens
        self.statement_ends: set[int] = set()  # the failures that a semicolon before them would cure
        self._trials = 0
        self._starts = [token.start for token in tokens]
        self._lines = [0, *(found.end() for found in re.finditer(b"\n", data))]
        self._partners: dict[int, int] = {}
        self._openers: list[int] = []  # of the brackets around each token; -1 for none
        stack = [-1]
        for at, token in enumerate(tokens):
            self._openers.append(stack[-1])
            if token.kind == "sign" and token.text in CLOSERS:
                stack.append(at)
            elif token.kind == "sign" and token.text in CLOSERS.values():
                self._partners |= {at: stack[-1], stack.pop(): at}

    def run(self, deadline: float) -> None:
        self._forget_errors()
        failure = self._find_failure(deadline)
        while 0 <= failure < len(self.tokens):
            self.failures.append(failure)
            if self._ends_statement(failure, deadline):
                self.statement_ends.add(failure)
            best, furthest, most = None, failure, 0
            for repair in self._propose(failure):
                if self._trials > _MAX_TRIALS or time.thread_time() > deadline:
                    return
                if best and most > 1 and repair.lost > best.lost + 2:
                    break
                reached = self._try(repair.start, repair.filler, deadline)
                gain = reached - max(failure, bisect_left(self._starts, repair.start + len(repair.filler)))
                if gain > most:
                    best, furthest, most = repair, reached, gain
                if gain >= (1 if self.tokens[failure].kind == "text" else _PROOF):
                    break
            if not best:
                return
            self._write(best.start, best.filler)
            self.repairs.append(best)
            failure = furthest
            if len(self.repairs) % _REPAIRS_PER_TREE == 0:
                self.tree = tree_sitter.Parser(self.tree.language).parse(bytes(self.data), self.tree)
                self._forget_errors()

    def _ends_statement(self, failure: int, deadline: float) -> bool:
        """Whether a semicolon before the failure would cure it. Unlike a repair, it may overwrite a line end."""
        token = self.tokens[failure]
        space = self.data[self.tokens[failure - 1].end : token.start]
        # Two words on one line may be a new modifier and its subject.
        is_apart = b"\n" in space or token.text == "}"
        return is_apart and space[-1:].isspace() and self._try(token.start - 1, b";", deadline) > failure + 2

    def _forget_errors(self) -> None:
        """Marks the nodes with errors as edited, since a parse that reuses one would not fail there."""
        pending, spans = [self.tree.root_node], []
        while pending:
            source = pending.pop()
            pending += (inner := [child for child in source.children if child.has_error])
            if source.is_error or not inner:
                spans.append((max(source.start_byte - 1, 0), source.start_byte + 1 if inner else source.end_byte + 1))
        for start, end in spans:
            self._write(start, bytes(self.data[start:end]))

    def _write(self, start: int, filler: bytes) -> bytes:
        end = start + len(filler)
        original, self.data[start:end] = bytes(self.data[start:end]), filler
        self.tree.edit(start, end, end, self._locate(start), self._locate(end), self._locate(end))
        return original

    def _locate(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self._lines, offset) - 1
        return row, offset - self._lines[row]

    def _try(self, start: int, filler: bytes, deadline: float) -> int:
        original = self._write(start, filler)
        reached = self._find_failure(deadline)
        self._write(start, original)
        return reached

    def _find_failure(self, deadline: float) -> int:
        """The index of the first token that cannot be parsed; well past the last if there is none.

        Only the parser's log tells this: an ERROR node shows what was given up, which may begin far earlier.
        """
        self._trials += 1
        state, stop, failed = "", "", False

        def listen(_: tree_sitter.LogType, message: str) -> None:
            nonlocal state, stop, failed
            if message.startswith("process version"):
                state = message
            elif message.startswith("detect_error") and not failed:
                stop = state
            elif message.startswith("resume version"):
                failed = True

        parser, view = tree_sitter.Parser(self.tree.language, logger=listen), memoryview(self.data)
        with suppress(ValueError):  # raised when the parse is stopped
            parser.parse(
                lambda at, _: view[at:], self.tree, progress_callback=lambda *_: failed or time.thread_time() > deadline
            )
        if not (failed and (place := re.search(r"row:(\d+), col:(\d+)", stop))):
            return len(self.tokens) + _PROOF
        offset = self._lines[int(place[1])] + int(place[2])
        return min(bisect_right(self.tokens, offset, key=lambda token: token.end), len(self.tokens) - 1)

    def _propose(self, failure: int) -> Iterator[Repair]:
        """The repairs to try, those that lose least first."""
        token, opener = self.tokens[failure], self._openers[failure]
        before = self.tokens[max(failure - 1, 0)]
        # A keyword in a new role often reads well as a plain name, and the signs in a text are not code.
        for near in dict.fromkeys((token, before, self.tokens[max(opener - 1, 0)])):
            if near.kind in ("word", "text"):
                yield Repair(failure, near.start, re.sub(rb"[^\s\"']", b"x", near.text.encode("latin-1")), 0)
        if failure and not self.lexicon.is_indented and self.data[token.start - 1] in b" \t":
            yield from (Repair(failure, token.start - 1, sign, 0) for sign in (b";", b","))
        for first, last in self._list_spans(failure):
            start = self._starts[first]
            blank = re.sub(rb"[^\n]", b" ", self.data[start : self.tokens[last - 1].end])
            name = b"x" * len(blank.partition(b"\n")[0])
            begins_line = self.lexicon.is_indented and not self.data[start - self._locate(start)[1] : start].strip()
            for filler in (name[:-1] + b";" if begins_line else b"", name):
                yield Repair(failure, start, filler + blank[len(filler) :], last - first)

    def _list_spans(self, failure: int) -> Iterator[tuple[int, int]]:
        """Runs of tokens with whole brackets: those near the failure by size, then the same a level further out."""
        while failure >= 0:
            opener = self._openers[failure]
            end = self._partners.get(opener, len(self.tokens))
            left, right = [failure], [failure]
            while left[-1] > opener + 1 and len(left) <= _REACH:
                left.append(self._partners.get(left[-1] - 1, left[-1] - 1))
            while right[-1] < end and len(right) <= _REACH:
                right.append(self._partners.get(right[-1], right[-1]) + 1)
            spans = {(first, last) for first in left for last in {*left, *right} if first < last}
            spans |= {self._find_line(failure, opener + 1, end)}
            yield from sorted(
                (span for span in spans if span[0] < span[1]), key=lambda span: (span[1] - span[0], span[0])
            )
            if 0 <= opener < end - 1:
                yield opener + 1, end
            failure = opener

    def _find_line(self, failure: int, start: int, end: int) -> tuple[int, int]:
        """The tokens on the failure's line, with the whole of any brackets that open or close on it."""

        def is_joined(at: int) -> bool:
            return b"\n" not in self.data[self.tokens[at - 1].end : self._starts[at]]

        first = last = failure
        while first > start and is_joined(first):
            first = self._partners.get(first - 1, first - 1)
        while last < end and (last == failure or is_joined(last)):
            last = self._partners.get(last, last) + 1
        return first, last


def find_fault(recovery: Recovery, root: tree_sitter.Node) -> SyntaxFault | None:
    """The first failure that is certainly a mistake. `root` is the tree of the repaired text."""
    tokens, previous = recovery.tokens, 0
    for at in filter(None, recovery.failures):
        # Out of its place, `else` passes for a name, and the parse fails a token later.
        at -= at > 1 and tokens[at - 1].text == "else"
        before, token, *after = tokens[at - 1 : at + 2]
        begins_line = b"\n" in recovery.data[before.end : token.start]
        if _cannot_follow(before, token, after[0].text if after else "", begins_line, recovery.lexicon):
            return SyntaxFault(before.start, f"{_describe(token)} cannot follow {_describe(before)}")
        # Failures close together may come from one piece of unknown syntax.
        is_alone = not previous or any(between.text in (";", "{", "}") for between in tokens[previous:at])
        if is_alone and (before.kind != "sign" or before.text in (")", "]", "}", "++", "--")):
            if recovery.lexicon.requires_semicolons and at in recovery.statement_ends:
                return SyntaxFault(before.end - 1, "`;` is missing")
            is_apart = begins_line or "literal" in (before.kind, token.kind)
            if is_apart and token.kind != "text" and _follows_an_inserted_comma(token, root):
                return SyntaxFault(before.end - 1, "`,` is missing")
        previous = at
    return None


def _describe(token: Token) -> str:
    return f"`{token.text}`" if token.kind == "sign" or token.text == "else" else "a value"


def _cannot_follow(before: Token, token: Token, after: str, begins_line: bool, lexicon: Lexicon) -> bool:
    if "text" in (before.kind, token.kind):
        return False
    if before.kind == "literal" and not begins_line:
        return token.kind == "literal" or (token.kind == "word" and after in _ENDS)
    if token.text == "else":
        return before.text in (";", "}") and after in ("{", "if")
    if before.text in ("(", ","):
        is_trailing = (before.text, token.text) == (",", ")")
        return token.text in _INFIX or token.text == "," or (is_trailing and not lexicon.allows_trailing_commas)
    return before.text in _BEFORE_OPERAND and token.text in _ENDS | _INFIX


def _follows_an_inserted_comma(token: Token, root: tree_sitter.Node) -> bool:
    """Whether recovery put a comma before this token, in a list of values.

    The members of a type need no commas, so one there may only satisfy the grammar.
    """
    comma = root.descendant_for_byte_range(token.start - 1, token.start)
    return bool(comma and comma.type == "," != text(comma) and comma.parent and comma.parent.type in _VALUE_LISTS)
