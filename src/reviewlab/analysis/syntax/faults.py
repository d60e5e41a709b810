"""Tells a mistake from syntax that the grammar does not know, at the places where a parse failed."""

import tree_sitter

from reviewlab.analysis.syntax.lexing import Lexicon, SyntaxFault, Token
from reviewlab.analysis.syntax.lowering import text
from reviewlab.analysis.syntax.recovery import Recovery

_INFIX = frozenset({"=", ":=", "+=", "-=", "*=", "==", "!=", "===", "!==", "<=", "&&", "||", "."})
_BEFORE_OPERAND = _INFIX | {"+", "-", "/", "=>", "->"}
_ENDS = frozenset({")", "]", "}", ";", ","})
_VALUE_LISTS = ("arguments", "argument_list", "array", "array_initializer", "object", "literal_value", "named_imports")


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
    """Only among values: the members of a type need no commas, so one there may just be the grammar's need."""
    comma = root.descendant_for_byte_range(token.start - 1, token.start)
    return bool(comma and comma.type == "," != text(comma) and comma.parent and comma.parent.type in _VALUE_LISTS)
