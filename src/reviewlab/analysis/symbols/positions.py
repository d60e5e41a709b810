"""Finds the node for a member at a place in a file's text, without lowering the function around it."""

import re

from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n


def find_member(file: FileSymbols, line: int, code: str, name: str) -> n.Attribute | None:
    """The first `.name`, `->name` or `::name` in `code`, which is the text of that line."""
    for match in re.finditer(rb"(?<=[.>:])%b(?![\w$])" % re.escape(name).encode(), code.encode(errors="replace")):
        source = file.document.root.named_descendant_for_point_range(*((line - 1, at) for at in match.span()))
        node = file.lower(source.parent) if source and source.parent and source.text == match[0] else None
        if isinstance(member := node.callee if isinstance(node, n.Call) else node, n.Attribute) and member.name == name:
            return member
    return None
