"""Loads modules as their language would, without running them, to find a name that is used before it is defined."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.imports.graph import Edge, ImportGraph
from reviewlab.analysis.symbols.declarations import Declared, FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.module import ModuleSymbol
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import line, text

_MAX_DEPTH = 200


class Failure(NamedTuple):
    """At `line`, `path` needs `name` from `owner`, which has not defined it yet. `chain` leads there from the entry."""

    path: str
    line: int
    name: str
    owner: str
    chain: tuple[Edge, ...]
    raises: bool = True  # otherwise the name is left undefined


class Simulation:
    """One start of a program. Only the modules in `suspects` are parsed for what their own code uses."""

    def __init__(self, graph: ImportGraph, suspects: set[str]) -> None:
        self._graph = graph
        self._suspects = suspects
        self._paused: dict[str, Edge] = {}  # each module that waits for an import
        self._finished: set[str] = set()

    def start(self, entry: str) -> Failure | None:
        """The first failure when `entry` is the first module to be imported."""
        return next(filter(None, map(self._load, [*self._graph.list_packages(entry), entry])), None)

    def _load(self, path: str) -> Failure | None:
        if path in self._finished or path in self._paused or len(self._paused) > _MAX_DEPTH:
            return None
        for edge in self._graph.list_edges(path):
            self._paused[path] = edge
            if failure := self._load(edge.target) or self._check_import(edge):
                return failure
        self._paused.pop(path, None)
        failure = self._check_body(path) if path in self._suspects and self._paused else None
        self._finished.add(path)
        return failure

    def _check_import(self, edge: Edge) -> Failure | None:
        name = next((name for name in edge.names if self._lacks(edge.target, name)), None)
        raises = self._graph.loading.early_name == "error"
        return Failure(edge.path, edge.line, name, edge.target, (*self._paused.values(),), raises) if name else None

    def _lacks(self, path: str, name: str) -> bool:
        """Whether a module waits for an import that comes before every definition of the name."""
        if name == "*" or not (pause := self._paused.get(path)) or not (file := self._graph.project.file(path)):
            return False
        bindings = file.exports.bindings
        wildcards = [one for one in bindings.get("*", ()) if file.resolve_module(one.module).member(name)]
        definitions = [*bindings.get(name, ()), *wildcards]
        earlier = [*definitions, *bindings.get(self._graph.loading.fallback_hook, ())]
        return bool(definitions) and all(line(binding.source) >= pause.line for binding in earlier)

    def _check_body(self, path: str) -> Failure | None:
        edges = self._graph.list_edges(path)
        is_hoisted = any(edge.is_hoisted for edge in edges)
        if not any(edge.target in self._paused for edge in edges) or not (file := self._graph.project.file(path)):
            return None
        for at, dotted, node in _list_eager_uses(file, runs_class_bodies=self._graph.loading.runs_class_bodies):
            owner, _, name = dotted.rpartition(".")
            if is_hoisted:
                symbol = file.resolve_name(dotted, node)
                if isinstance(symbol, Declared) and symbol.path != path and self._is_uninitialised(symbol):
                    return Failure(path, at, name, symbol.path, (*self._paused.values(),))
                continue
            module = file.resolve_name(owner, node) if owner else None
            if isinstance(module, ModuleSymbol) and module.paths and self._lacks(module.paths[0], name):
                raises = self._graph.loading.early_name == "error"
                return Failure(path, at, name, module.paths[0], (*self._paused.values(),), raises)
        return None

    def _is_uninitialised(self, symbol: Declared) -> bool:
        first = symbol.bindings[0]
        # A function's declaration is hoisted, and a constant enum is inlined.
        is_declaration = first.value is not None and first.value.type.endswith("function_declaration")
        is_ready = (isinstance(symbol, FunctionSymbol) and is_declaration) or "const enum " in text(first.source)[:20]
        return symbol.path in self._suspects and symbol.path not in self._finished and not is_ready


def _list_eager_uses(file: FileSymbols, *, runs_class_bodies: bool) -> Iterator[tuple[int, str, n.Node | None]]:
    """The line, dotted name and node of each name that is certainly evaluated while the module loads."""
    for definition in file.document.outline:
        is_import = definition.text.startswith(("import ", "from ", "export {", "export *"))
        if is_import or (definition.owner and not runs_class_bodies):
            continue
        pending = [node] if (node := file.lower(definition.source)) else []
        while pending:
            match node := pending.pop():
                case n.Class():
                    bases = (base for base in node.bases if f"implements {base}" not in node.text.partition("{")[0])
                    yield from ((node.line, base, None) for base in bases)
                    pending += node.decorators
                case n.Function():
                    defaults = (one.default for one in node.parameters if one.default and runs_class_bodies)
                    pending += [*node.decorators, *defaults]
                case n.If() | n.Conditional():
                    pending.append(node.condition)
                case n.Operation(op="and" | "or" | "??"):
                    pending.append(node.operands[0])
                case n.Assign() | n.KeyValue():
                    pending += [node.value] if node.value else []
                case n.Name() | n.Attribute():
                    yield node.line, n.dotted(node), node
                    pending += node.children
                case n.Other() if node.grammar_type not in ("export_statement", "slice"):
                    pass
                case n.Try() | n.Loop() | n.Switch():
                    pass
                case _:
                    pending += node.children
