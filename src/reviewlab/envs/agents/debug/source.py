"""A program's syntax tree, and edits that leave the rest of its text unchanged."""

import ast
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.mutation.source import PythonSource


class ProgramEdit(NamedTuple):
    """A replacement of a byte range. `kind` is the repair operator, and `prior` (typically 1) ranks its edits."""

    kind: str
    line: int
    start: int
    end: int
    text: str
    prior: float


class ParsedProgram(PythonSource):
    """A Python program with its syntax tree, to propose edits on."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def replace(self, node: ast.expr | ast.stmt, text: str, kind: str, prior: float = 1) -> ProgramEdit:
        """Returns the edit that replaces `node` with `text`, indented as the node is."""
        indented = text.replace("\n", "\n" + " " * node.col_offset)
        return ProgramEdit(kind, node.lineno, *self.span(node), indented, prior)

    def insert_before(self, statement: ast.stmt, text: str, kind: str, prior: float = 1) -> ProgramEdit:
        edit = self.replace(statement, f"{text}\n", kind, prior)
        return edit._replace(end=edit.start)

    def find_function(self, node: ast.AST) -> ast.FunctionDef | None:
        parent = self.parents.get(node)
        return parent if parent is None or isinstance(parent, ast.FunctionDef) else self.find_function(parent)

    def list_variables(self, node: ast.expr | ast.stmt) -> dict[str, float]:
        """Returns the names bound by this line, each with a prior. One that is never read was probably meant to be."""
        if not (function := self.find_function(node)):
            return {}
        variables = (child for child in ast.walk(function) if isinstance(child, ast.Name) and child.id != "_")
        stored = (name.id for name in variables if isinstance(name.ctx, ast.Store) and name.lineno <= node.lineno)
        return {name: 1 if self._reads[function, name] else 20 for name in (*list_parameters(function), *stored)}

    @cached_property
    def _reads(self) -> Counter[tuple[ast.FunctionDef, str]]:
        return Counter(
            (function, node.id)
            for function in self.functions.values()
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        )


def list_parameters(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)]
