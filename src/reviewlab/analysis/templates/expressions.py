"""The variables whose text an expression yields. One loose grammar serves every dialect."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from reviewlab.analysis.templates.dialects import Dialect
from reviewlab.core.patterns import Pattern

_MAX_LENGTH = 2000
_MAX_DEPTH = 20
_MAX_READS = 16
_TOKEN = Pattern(
    r"""(?s)(["'`])(?:\\.|(?!\1).)*+\1?|[$*#@]\{|(?:\.\./)++"""
    r"|[$#@]?[^\W\d][\w$]*+|\d++|\?\.|\?[?:]|\|\||&&|[=!<>]=+|=>|\S"
)
_INTERPOLATION = Pattern(r"\$\{([^{}]*)\}|<%=([^%]*)%>")
_NAME = Pattern(r"[$#@]?[^\W\d][\w$]*|\$")
_LARAVEL_INPUT = Pattern(r"\b(?:old|request|[rR]equest(?:\(\))?\.(?:input|get|query|post))\((?!\))")
_GETTER = Pattern(r"get([A-Z])(\w*)")
_CONSTANTS = {"true", "false", "True", "False", "None", "none", "null", "nil", "undefined", "new", "await", "or", "for"}
_TESTS = {"==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "is", "not", "eq", "ne", "gt", "lt", "empty"}


class Read(NamedTuple):
    """An access path, and the filters and functions that its value then passes through, in order."""

    path: tuple[str, ...]
    calls: tuple[str, ...] = ()


def list_reads(expression: str, dialect: Dialect, look_up: Callable[[str], list[Read]]) -> list[Read]:
    """`look_up` gives what a name stands for. The current object is named `.`."""
    expression = expression[:_MAX_LENGTH]
    return _Parser(_drop_sigils(expression) if dialect.has_sigils else expression, dialect, look_up).read_sequence(0)


def _drop_sigils(expression: str) -> str:
    """PHP in the syntax that the other engines share. Laravel's ways to read input become `request.query`."""
    dotted = re.sub(r"\??->|::", ".", expression.replace(".", "+")).replace("$", "")
    return _LARAVEL_INPUT.sub(lambda _: "request.query.get(", dotted)


def select(reads: list[Read], key: str) -> list[Read]:
    """A member of each value. `*` is any element."""
    return [Read((*read.path[:_MAX_DEPTH], key), read.calls) for read in reads]


def _apply(name: str, reads: list[Read]) -> list[Read]:
    return [Read(read.path, (*read.calls[:_MAX_DEPTH], name)) for read in reads[:_MAX_READS]]


class _Parser:
    def __init__(self, expression: str, dialect: Dialect, look_up: Callable[[str], list[Read]]) -> None:
        self._dialect = dialect
        self._look_up = look_up
        self._tokens = list(_TOKEN.finditer(re.sub(r"\bfn:|\(String\)", "", expression)))[::-1]

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead][0] if ahead < len(self._tokens) else ""

    def _take(self) -> str:
        return self._tokens.pop()[0] if self._tokens else ""

    def _is_attached(self) -> bool:
        """Whether the next token goes on with the term. In `f .a .b` a space starts another."""
        token = self._tokens[-1]
        return not (self._dialect.calls_by_prefix and token.string[token.start() - 1].isspace())

    def read_sequence(self, depth: int) -> list[Read]:
        """Reads to the closing bracket. Conditions, arithmetic, keys and the names of keywords yield no text."""
        reads, operand = list[Read](), list[Read]()
        is_test, function = False, self._take_function()
        while depth < _MAX_DEPTH and (token := self._peek()) not in ("", ")", "]", "}"):
            if token == self._dialect.pipe and self._dialect.calls_by_prefix:
                self._take()
                operand = _apply(function, operand) if function else operand
                function = self._take()
            elif token in ("?", "&&", "and"):
                self._take()
                operand, is_test = [], False
            elif token in (",", ":", "else", "if", "||", "or"):
                reads += operand
                operand, is_test = [], self._take() == "if"
            elif token in _TESTS:
                self._take()
                operand, is_test = [], True
            else:
                term = self._read_term(depth)
                is_number = self._peek() in ("-", "/") and self._peek(1).isdigit()
                operand += [] if is_test or is_number or self._peek() in ("=", "=>") else term
        self._take()
        return _apply(function, operand) if function else (reads + operand)[:_MAX_READS]

    def _take_function(self) -> str:
        has_arguments = self._peek(1) not in ("", ")", "/") and self._tokens[-2].start() > self._tokens[-1].end()
        is_call = self._dialect.calls_by_prefix and self._peek().isidentifier() and has_arguments
        return self._take() if is_call else ""

    def _read_term(self, depth: int, has_filters: bool = True) -> list[Read]:
        reads = self._read_primary(depth)
        while (token := self._peek()) and self._is_attached():
            if token in (".", "?.") and (_NAME.fullmatch(self._peek(1)) or self._peek(1).isdigit()):
                self._take()
                reads = self._read_member(reads, self._take(), depth)
            elif token == "[":
                self._take()
                reads = select(reads, self._peek_key())
                self.read_sequence(depth + 1)
            elif token == self._dialect.pipe and has_filters and not self._dialect.calls_by_prefix:
                reads = self._read_filters(reads, depth)
            else:
                break
        return reads

    def _read_primary(self, depth: int) -> list[Read]:
        token = self._take()
        if token in ("(", "[", "{", "${", "*{", "#{", "@{"):
            reads = self.read_sequence(depth + 1)
            return [] if token in ("#{", "@{") else reads  # Thymeleaf's messages and links
        if token[:1] in ("'", '"', "`"):
            return list(self._interpolate(token, depth))
        if token == "." or (token == "this" and self._dialect.calls_by_prefix):
            is_member = _NAME.fullmatch(self._peek()) and self._is_attached()
            return select(self._look_up("."), self._take()) if is_member else self._look_up(".")
        if token.startswith("../"):
            return [Read((self._take(),))]
        if token in _CONSTANTS or not _NAME.fullmatch(token):
            return []
        if self._peek() == "(" and self._is_attached():
            self._take()
            has_none = self._peek() == ")"
            return _apply(token, self.read_sequence(depth + 1) or [Read((token,))] * has_none)
        return self._look_up(token)

    def _interpolate(self, string: str, depth: int) -> Iterator[Read]:
        for found in _INTERPOLATION.finditer(string):
            yield from _Parser(found[1] or found[2] or "", self._dialect, self._look_up).read_sequence(depth + 1)

    def _peek_key(self) -> str:
        return self._peek()[1:-1] if self._peek()[:1] in ("'", '"') and self._peek(1) in ("]", ")", ",") else "*"

    def _read_member(self, owner: list[Read], name: str, depth: int) -> list[Read]:
        if self._peek() != "(" or not self._is_attached():
            return select(owner, "*" if name.isdigit() else name)
        self._take()
        key, arguments = self._peek_key(), self.read_sequence(depth + 1)
        if name == "getAttribute":  # a servlet's request holds the view's context
            return [Read((key,))]
        if name in ("get", "Get", "getlist"):
            is_converted = Read(("int",)) in arguments  # as in Flask's `get("page", type=int)`
            return _apply("int", select(owner, key)) if is_converted else select(owner, key)
        if getter := _GETTER.fullmatch(name):
            return select(owner, getter[1].lower() + getter[2])
        return select(owner, name) if name.startswith("get_") else _apply(name, arguments + owner)

    def _read_filters(self, reads: list[Read], depth: int) -> list[Read]:
        self._take()
        name = self._take()
        if self._peek() in ("(", ":") and depth < _MAX_DEPTH:
            is_call = self._take() == "("
            arguments = self.read_sequence(depth + 1) if is_call else self._read_term(depth + 1, has_filters=False)
            reads = reads + arguments
        reads = _apply(name, reads)
        # Mako lists its filters, as in `| n, trim`.
        while self._dialect.marks == "n" and self._peek() == "," and self._take():
            reads = _apply(self._take(), reads)
        return reads
