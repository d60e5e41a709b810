"""One-line fixes."""

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Fix
from reviewlab.rules.file_context import FileVersion


def replacing(version: FileVersion, node: n.Node, replacement: str) -> Fix | None:
    """None where the node spans lines."""
    if node.line != node.end_line:
        return None
    original = version.lines[node.line - 1].removesuffix("\r")
    line = original.encode(errors="replace")
    start, end = node.source.start_point[1], node.source.end_point[1]
    return Fix(node.line, node.line, original, line[:start].decode() + replacement + line[end:].decode())
