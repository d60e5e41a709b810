"""Source code that is read and edited by byte offsets, which is how both parsers count."""

import ast
from collections.abc import Iterator
from itertools import accumulate

from reviewlab.core.text import decode_line

Located = ast.expr | ast.stmt | ast.arg


class SourceText:
    """A program's text. An edit returns the new text and leaves this one as it was."""

    def __init__(self, code: str) -> None:
        self.data = code.encode(errors="replace")

    def read(self, start: int, end: int) -> str:
        return decode_line(self.data[start:end])

    def splice(self, start: int, end: int, text: str) -> str:
        return self.read(0, start) + text + self.read(end, len(self.data))


class PythonSource(SourceText):
    """A Python program with its `ast` tree, for edits that need more of Python than the neutral tree keeps."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.tree = ast.parse(code)
        self.functions = {node.name: node for node in ast.walk(self.tree) if isinstance(node, ast.FunctionDef)}
        self._line_starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]

    def nodes(self) -> Iterator[ast.AST]:
        """Every node but those inside f-strings, whose positions differ between versions of Python."""
        pending: list[ast.AST] = [self.tree]
        while pending:
            yield (node := pending.pop())
            if not isinstance(node, ast.JoinedStr):
                pending += ast.iter_child_nodes(node)

    def span(self, node: Located) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        starts = self._line_starts
        return starts[node.lineno - 1] + node.col_offset, starts[node.end_lineno - 1] + node.end_col_offset

    def line_span(self, first: ast.stmt, last: ast.stmt) -> tuple[int, int]:
        """From the start of the first statement's line to just past the end of the last."""
        return self._line_starts[first.lineno - 1], self.span(last)[1] + 1

    def text(self, node: Located) -> str:
        return self.read(*self.span(node))

    def replace_node(self, node: Located, text: str) -> str:
        return self.splice(*self.span(node), text)
