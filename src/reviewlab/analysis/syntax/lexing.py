"""Splits source into tokens and matches its brackets with no grammar, so that new syntax cannot mislead it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from reviewlab.core.records import record

CLOSERS = {"(": ")", "[": "]", "{": "}"}
QUOTED = r""""(?:\\\r?.|[^"\\\n])*+"|'(?:\\\r?.|[^'\\\n])*+'"""
TRIPLE_QUOTED = r'"""(?:\\.|[^\\])*?"""'
C_COMMENT = r"//[^\n]*|/\*.*?\*/"

_WORD = r"[\w$\x80-\xff]"
_BEFORE_OPERANDS = frozenset({
    "await", "case", "default", "delete", "do", "else", "in", "instanceof", "new", "of", "return", "throw", "typeof",
    "void", "yield",
})  # fmt: skip
_REGEX = r"/(?:\\.|\[(?:\\.|[^]\\\n])*+\]|[^[/\\\n])++/\w*"
_TAG_NAME = r"[\w$\x80-\xff.:-]"
_TYPE_ARGUMENTS = r"<(?:=>|[^<>]|<(?:=>|[^<>]|<[^<>]*+>)*+>)*+>"


class Lexicon(NamedTuple):
    """A language's lexical rules. `comment` and `string` are regular expressions."""

    comment: str
    string: str
    line_comment: str = "//"
    escaped_sign: bytes = b""  # a pattern for an escape that spells a quote or a bracket, which the lexer misreads
    blanked: bytes = b""  # a pattern for text that the parser is not shown
    has_templates_and_regexes: bool = False
    has_jsx: bool = False
    is_indented: bool = False
    requires_semicolons: bool = False
    allows_trailing_commas: bool = True  # in a call's arguments
    reports_errors: bool = True
    # Rewrites common syntax that the grammar lacks as some of the same length that it has.
    respell: Callable[[bytes], bytes] | None = None


class Token(NamedTuple):
    """A token. `kind` is `word`, `literal`, `sign` or, in JSX, `text`. `start` counts bytes."""

    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@record
class SyntaxFault(Exception):
    """A mistake that no version of the language allows. `bracket` is the opener of a kind that does not pair up."""

    offset: int
    message: str
    bracket: str = ""


class _NotJsx(Exception):
    pass


def tokenize(lexicon: Lexicon, data: bytes) -> list[Token]:
    """The tokens of `data`, whose brackets all pair up. Raises `SyntaxFault` for an open bracket, string or comment."""
    lexer = _Lexer(lexicon, data.decode("latin-1"))
    lexer.read_code(None)
    return lexer.tokens


class _Lexer:
    def __init__(self, lexicon: Lexicon, text: str) -> None:
        self.text, self.at = text, 0
        self.tokens: list[Token] = []
        self.lexicon = lexicon
        self.not_jsx: set[int] = set()  # so that nested attempts are not repeated
        self.space = re.compile(rf"(?:\s+|{lexicon.comment})*+", re.DOTALL | re.ASCII)
        self.token = re.compile(
            rf"(?P<literal>{lexicon.string}|\.?\d[\w.]*)|(?P<word>{_WORD}+)|(?P<open>[\"'`]|/\*)"
            r"|(?P<sign>\.\.\.|\+\+|--|[-=]>|\?\.|::|(?:&&|\|\||\?\?|[=!]=|[-+*/%&|^<>=!:])=?|.)",
            re.DOTALL | re.ASCII,
        )

    def take(self, pattern: str, kind: str = "") -> str:
        """Moves past `pattern` if it is next, and keeps it as a token if it has a kind."""
        found = re.compile(pattern).match(self.text, self.at)
        if found and found[0] and kind:
            self.tokens.append(Token(kind, found[0], self.at))
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def skip_space(self) -> None:
        self.at = found.end() if (found := self.space.match(self.text, self.at)) else self.at

    def read_code(self, opener: Token | None) -> None:
        """Reads up to and including the bracket that closes `opener`, or to the end."""
        wants_operand = True
        while True:
            self.skip_space()
            if not (found := self.token.match(self.text, self.at)):
                if opener:
                    raise SyntaxFault(opener.start, f"`{opener.text}` is unmatched", opener.text)
                return None
            may_be_literal = self.lexicon.has_templates_and_regexes and found[0][0] in "`/<" and found[0] != "/*"
            if may_be_literal and self.read_operand(wants_operand):
                wants_operand = False
                continue
            if found.lastgroup == "open":
                raise SyntaxFault(self.at, f"a {'comment' if found[0] == '/*' else 'string'} is unterminated")
            before = self.tokens[-1].text if self.tokens else ""
            self.tokens.append(token := Token(found.lastgroup or "", found[0], self.at))
            self.at = found.end()
            if token.text in CLOSERS:
                self.read_code(token)
                wants_operand = token.text == "{" or before in ("if", "while", "for", "with")
            elif token.text in (")", "]", "}"):
                return _check_pair(opener, token)
            elif token.kind == "word":
                wants_operand = token.text in _BEFORE_OPERANDS and before not in (".", "?.")
            elif token.text not in ("++", "--", "!"):
                wants_operand = token.kind == "sign"

    def read_operand(self, is_wanted: bool) -> bool:
        """Reads a template, regular expression or JSX element, if one is next."""
        start, count = self.at, len(self.tokens)
        if self.take("`", "sign"):
            while self.take(r"(?s)(?:\\.|\$(?!\{)|[^\\`$])*+\$?", "text").endswith("$") and self.read_braces():
                pass
            if not self.take("`", "sign"):
                raise SyntaxFault(start, "a string is unterminated")
            return True
        may_be_jsx = is_wanted and self.lexicon.has_jsx and start not in self.not_jsx
        if may_be_jsx and not self.text.endswith(("<", "?."), 0, start):
            try:
                self.read_element()
                return True
            except _NotJsx:
                self.not_jsx.add(start)
                self.at, self.tokens[count:] = start, []
        return is_wanted and bool(self.take(_REGEX, "literal"))

    def read_braces(self) -> bool:
        if is_next := bool(self.take(r"\{", "sign")):
            self.read_code(self.tokens[-1])
        return is_next

    def read_element(self) -> None:
        start = self.at
        # `<T>(x: T) => T` is a type, unless the tag is closed further on.
        generic = re.compile(r"<\s*(?:const\s+)?([\w$]+)\s*(?:>\s*\(|extends\s|=|,)").match(self.text, start)
        if not self.take("<", "sign") or (generic and not re.search(rf"</\s*{re.escape(generic[1])}\s*>", self.text)):
            raise _NotJsx
        self.skip_space()
        name = self.take(f"{_TAG_NAME}+", "word")
        self.take(_TYPE_ARGUMENTS, "text")
        self.skip_space()
        while not (end := self.take(r"/\s*>|>", "sign")):
            if not (self.take(rf"""{_TAG_NAME}+|=|"[^"]*"|'[^']*'""", "text") or self.read_braces()):
                if self.tokens[-1].text != "=":
                    raise _NotJsx
                self.read_element()
            self.skip_space()
        while end == ">":
            self.take(r"[^<{]+", "text")
            if closing := self.take(rf"<\s*/(?![/*])\s*{_TAG_NAME}*\s*>", "sign"):
                if closing.strip("</> \t\r\n") == name:
                    return
                break
            if self.at == len(self.text):
                break
            if not self.read_braces():
                self.read_element()
        if end == ">":
            raise _NotJsx if generic else SyntaxFault(start, f"`<{name}>` is unmatched")


def _check_pair(opener: Token | None, closer: Token) -> None:
    if opener and CLOSERS[opener.text] == closer.text:
        return
    if opener and (opener.text != "{" or closer.text == "}"):
        raise SyntaxFault(opener.start, f"`{opener.text}` is unmatched", opener.text)
    raise SyntaxFault(closer.start, f"`{closer.text}` closes nothing", "([{"[")]}".index(closer.text)])
