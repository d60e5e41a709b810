"""Whether two versions of a file are the same code, however each is written.

It reads the grammar's own tree, since the neutral one leaves out types and patterns. Only what differs is visited.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewlab.analysis.syntax.lowering import Source, text

_MIRRORS = {">": "<", ">=": "<="}
_NEGATIONS = {"!=": "==", "!==": "===", "is not": "is", "not in": "in"}
_SYMMETRIC = ("==", "===", "is")
_COMPARISONS = frozenset({*_MIRRORS, *_MIRRORS.values(), *_NEGATIONS, *_NEGATIONS.values()})
_DUALS = {"and": "or", "or": "and", "&&": "||", "||": "&&"}
_OPERATIONS = ("binary_expression", "comparison_operator", "boolean_operator")
_PREFIXED = ("not_operator", "unary_expression", "prefix_unary_expression", "unary_op_expression")
_CONDITIONALS = ("conditional_expression", "ternary_expression")
_QUOTED = ("string", "encapsed_string")
_TUPLES = ("tuple", "expression_list", "tuple_pattern", "pattern_list")
_BLOCKS = ("block", "statement_block", "compound_statement")
_IS_TEXT = re.compile(r"string|template|heredoc|nowdoc|format_spec|char|rune|regex|text").search
_IS_BRANCH = re.compile(r"(if|else|else_if|for|foreach|for_in|enhanced_for|while)_(statement|clause)").fullmatch
_HAS_EFFECT = re.compile(r"assignment|named_expression|update|await|yield|postfix|prefix_unary").search
_IS_CALL = re.compile(r"call|invocation|creation|new_expression").search


class _Form(NamedTuple):
    """One level of a tree, written in a standard way."""

    kind: str
    parts: Sequence["Source | _Form | str"]


_Part = Source | _Form | str


def are_equivalent(one: Source, other: Source) -> bool:
    """Whether two trees differ only in layout, comments, quotes, optional punctuation, or how a test is put.

    `a < b` is `b > a`, and `not a == b` is `a != b`. `not a < b` is not `a >= b`, since NaN and sets tell them apart.
    """
    try:
        return _match(one, other)
    except RecursionError:
        return False


def _match(one: _Part, other: _Part) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    if isinstance(one, Source) and isinstance(other, Source) and (one.type, one.text) == (other.type, other.text):
        return True
    (kind, ours), (other_kind, theirs) = _normalise(one), _normalise(other)
    if kind != other_kind or len(ours) != len(theirs):
        return False
    return all(map(_match, ours, theirs)) or (kind in _SYMMETRIC and all(map(_match, ours, reversed(theirs))))


def _normalise(part: Source | _Form) -> _Form:
    if isinstance(part, _Form):
        return part
    kind, children = part.type, _list_children(part)
    named = [child for child in children if child.is_named]
    if len(named) == 1 and _is_wrapper(part):
        return _normalise(named[0])
    if kind in _QUOTED and len(children) > 1:
        return _read_string([part])
    if kind == "concatenated_string" and len({_read_prefix(child) for child in children}) == 1:
        return _read_string(children)
    if kind == "argument_list" and [child.type for child in named] == ["generator_expression"]:
        return _normalise(named[0])
    if kind in _PREFIXED and len(children) == 2 and children[0].type in ("not", "!"):
        return _negate(_normalise(children[1]))
    if kind in _OPERATIONS and len(children) == 3 and (form := _read_operation(*children)):
        return form
    if kind in _CONDITIONALS and len(named) == 3:
        return (
            _read_conditional(named[1], named[0], named[2]) if children[1].type == "if" else _read_conditional(*named)
        )
    if kind in _TUPLES and len(named) > 1:
        return _Form("tuple", named)
    return _Form(kind, _drop_punctuation(kind, list(_list_parts(part))))


def _is_wrapper(source: Source) -> bool:
    """Whether these are parentheses or braces that the tree's shape makes needless."""
    if source.type == "parenthesized_expression":
        after = source.next_sibling
        return not (b"?." in (source.text or b"") and after and after.type in (".", "[", "arguments"))
    return source.type in _BLOCKS and bool(source.parent and _IS_BRANCH(source.parent.type))


def _list_children(source: Source) -> list[Source]:
    return [child for child in source.children if not _is_layout(child)]


def _is_layout(source: Source) -> bool:
    return "comment" in source.type or source.type == "line_continuation"


def _list_parts(source: Source) -> Iterator[Source | str]:
    """The named children, and as text the tokens, including those that the grammar hides."""
    data, start, position, is_text = source.text or b"", source.start_byte, 0, _IS_TEXT(source.type)
    for child in (*source.children, None):
        between = data[position : child.start_byte - start if child else None]
        if hidden := between if is_text else b"".join(between.replace(b"\\\n", b"").split()):
            yield hidden.decode(errors="replace")
        if child:
            position = child.end_byte - start
            if not _is_layout(child):
                yield child if child.is_named else text(child)


def _drop_punctuation(kind: str, parts: list[Source | str]) -> list[Source | str]:
    if kind in ("block", "module", "statement_list"):
        return [part for part in parts if part != ";"]
    if kind == "import_from_statement":
        return [part for part in parts if part not in ("(", ",", ")")]
    if parts[-1:] == [";"] and kind.endswith(("_statement", "_declaration")):
        return parts[:-1]
    # The only comma of `(a,)` or `x[a,]` makes a tuple, and the second of `[a,,]` a hole.
    is_needed = kind in (*_TUPLES, "subscript") and parts.count(",") == 1
    match parts:
        case [*start, Source() as last, ",", ")" | "]" | "}" as closer] if not is_needed:
            return [*start, last, closer]
    return parts


def _read_string(pieces: Sequence[Source]) -> _Form:
    """A string without its quotes, from adjacent literals that have one prefix."""
    prefix = _read_prefix(pieces[0])
    parts: list[Source | str] = [""]
    for part in (part for piece in pieces for part in list(_list_parts(piece))[1:-1]):
        if isinstance(part, Source) and not re.search("string_(content|fragment)|escape_sequence", part.type):
            parts += [part, ""]
        else:
            parts[-1] = f"{parts[-1]}{part if isinstance(part, str) else text(part)}"
    if "r" not in prefix:
        parts = [re.sub(r"""\\(['"])|(\\.)""", r"\1\2", part) if isinstance(part, str) else part for part in parts]
    # The kind of string decides what a backslash or a brace means.
    signs = {sign for part in parts if isinstance(part, str) for sign in part}
    escaping = (pieces[0].type, "r" in prefix) if "\\" in signs else None
    return _Form(
        f"string {sorted(prefix - {'r', 'f'})} {escaping} {'f' in prefix and not signs.isdisjoint('{}')}", parts
    )


def _read_prefix(string: Source) -> frozenset[str]:
    return frozenset(text(string.children[0]).lower()) - set("'\"u")


def _read_operation(left: Source, sign: Source, right: Source) -> _Form | None:
    operator = " ".join(text(sign).split())
    if operator in _DUALS:
        return _join(operator, [_normalise(left), _normalise(right)])
    if operator not in _COMPARISONS:
        return None
    positive = _NEGATIONS.get(operator, operator)
    if not _can_swap(left, right):
        form = _Form("comparison", [left, positive, right])
    else:
        form = _Form(_MIRRORS[operator], [right, left]) if operator in _MIRRORS else _Form(positive, [left, right])
    return _negate(form) if operator in _NEGATIONS else form


def _can_swap(left: Source, right: Source) -> bool:
    """Whether it cannot matter which is evaluated first."""
    kinds = [set(_list_kinds(side)) for side in (left, right)]
    return not any(map(_HAS_EFFECT, kinds[0] | kinds[1])) and not all(any(map(_IS_CALL, side)) for side in kinds)


def _list_kinds(source: Source) -> Iterator[str]:
    pending = [source]
    while pending:
        yield (node := pending.pop()).type
        pending += node.named_children


def _join(operator: str, operands: Sequence[_Form]) -> _Form:
    return _Form(operator, [part for one in operands for part in (one.parts if one.kind == operator else [one])])


def _negate(form: _Form) -> _Form:
    """Moves a `not` inwards. Two cancel only around a comparison, since `not not x` turns `x` into a boolean."""
    forms = [part for part in form.parts if isinstance(part, _Form)]
    if form.kind in _DUALS:
        return _join(_DUALS[form.kind], list(map(_negate, forms)))
    if form.kind == "not" and forms[0].kind in (*_COMPARISONS, "comparison"):
        return forms[0]
    return _Form("not", [form])


def _read_conditional(test: Source, then: Source, otherwise: Source) -> _Form:
    condition = _normalise(test)
    if condition.kind == "not":
        return _Form("conditional", [condition.parts[0], otherwise, then])
    return _Form("conditional", [condition, then, otherwise])
