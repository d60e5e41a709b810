"""A program's syntax tree, and edits that leave the rest of its text unchanged."""

import ast
from collections import Counter
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple


class ProgramEdit(NamedTuple):
    """A replacement of a byte range.

    `kind` names the repair operator, and `prior` ranks edits of one kind, with 1 as typical.
    """

    kind: str
    line: int
    start: int
    end: int
    text: str
    prior: float


class ParsedProgram:
    """A Python program with its syntax tree, to propose edits on."""

    def __init__(self, code: str) -> None:
        self.tree = ast.parse(code)
        self._data = code.encode()  # the tree counts columns in bytes
        self._starts = [0, *accumulate(map(len, self._data.splitlines(keepends=True)))]
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        self.functions = {node.name: node for node in ast.walk(self.tree) if isinstance(node, ast.FunctionDef)}

    def text(self, node: ast.expr | ast.stmt) -> str:
        return self._data[slice(*self._span(node))].decode()

    def replace(self, node: ast.expr | ast.stmt, text: str, kind: str, prior: float = 1) -> ProgramEdit:
        """Returns the edit that replaces `node` with `text`, indented as the node is."""
        return ProgramEdit(
            kind, node.lineno, *self._span(node), text.replace("\n", "\n" + " " * node.col_offset), prior
        )

    def insert_before(self, statement: ast.stmt, text: str, kind: str, prior: float = 1) -> ProgramEdit:
        edit = self.replace(statement, f"{text}\n", kind, prior)
        return edit._replace(end=edit.start)

    def apply(self, edit: ProgramEdit) -> str:
        return (self._data[: edit.start] + edit.text.encode() + self._data[edit.end :]).decode()

    def find_function(self, node: ast.AST) -> ast.FunctionDef | None:
        parent = self.parents.get(node)
        return parent if parent is None or isinstance(parent, ast.FunctionDef) else self.find_function(parent)

    def list_variables(self, node: ast.expr | ast.stmt) -> dict[str, float]:
        """Returns the names bound by this line, each with a prior. One that is never read was probably meant to be."""
        if not (function := self.find_function(node)):
            return {}
        stored = (
            child for child in ast.walk(function) if isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store)
        )
        names = [
            *list_parameters(function),
            *(variable.id for variable in stored if variable.lineno <= node.lineno and variable.id != "_"),
        ]
        return {name: 1 if self._reads[function, name] else 20 for name in names}

    @cached_property
    def _reads(self) -> Counter[tuple[ast.FunctionDef, str]]:
        return Counter(
            (function, node.id)
            for function in self.functions.values()
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        )

    def _span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        assert node.end_lineno and node.end_col_offset is not None
        return self._starts[node.lineno - 1] + node.col_offset, self._starts[node.end_lineno - 1] + node.end_col_offset


def list_parameters(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in (*function.args.posonlyargs, *function.args.args)]
