"""The names of C#'s types and members, as the neutral tree has them: without type arguments."""

import re

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import MAX_DEPTH, Source, part, parts, text

PRIMITIVES = frozenset((
    "bool", "byte", "sbyte", "char", "decimal", "double", "float", "int", "uint", "long", "ulong", "short", "ushort",
    "object", "string", "void", "dynamic",
))  # fmt: skip


def read_name(source: Source | None) -> str:
    """`Get` for both `Get<T>` and `@Get`."""
    return text(part(source, "identifier") if source and source.type == "generic_name" else source).lstrip("@")


def read_type_name(written: str) -> str:
    """`System.List` for `global::System.List<T>?`."""
    return re.sub(r"(?s)^global::|<.*>|[\s?@]", "", written)


def make_path(source: Source, written: str) -> n.Node:
    """A type as a chain of names."""
    first, *rest = read_type_name(written).split(".")
    node: n.Node = n.Name(source, first)
    for name in rest[:MAX_DEPTH]:
        node = n.Attribute(source, node, name)
    return node


def list_modifiers(source: Source) -> tuple[str, ...]:
    return tuple(map(text, parts(source, "modifier")))


def find_value(source: Source) -> Source | None:
    """What follows the `=` of a variable, parameter or property."""
    is_past = False
    for child in source.children:
        if is_past and child.is_named and not child.is_extra:
            return child
        is_past = is_past or child.type == "="
    return None
