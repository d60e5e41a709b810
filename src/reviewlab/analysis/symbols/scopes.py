"""Lexical scopes: the names that a file, class, function or block binds, and the symbols that they stand for."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol, TypeAlias, Variable
from reviewlab.analysis.symbols.scoping import Binding, walk
from reviewlab.analysis.symbols.symbol import UNKNOWN, Symbol, Usage
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import Source, text

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_TYPE_KINDS = ("class", "alias", "import")
_MAX_IMPORTS = 64  # of one name


class Scope:
    """A scope, whose `kind` is `module`, `class`, `function` or `block`. `given` replaces its own bindings."""

    def __init__(
        self, file: "FileSymbols", source: Source, parent: "Scope | None", given: Iterable[Binding] | None = None
    ) -> None:
        self.file = file
        self.source = source
        self.parent = parent
        self.kind = file.scoping.scopes.get(source.type, "block") if parent else "module"
        self._given = given
        self._symbols: dict[tuple[Binding, ...], Symbol] = {}
        self._found: dict[tuple[str, Usage, int | None], Symbol | None] = {}

    def nest(self, source: Source, bindings: Iterable[Binding]) -> "Scope":
        return Scope(self.file, source, self, bindings)

    def chain(self) -> Iterator["Scope"]:
        """This scope and those around it."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @cached_property
    def bindings(self) -> dict[str, list[Binding]]:
        found = self.file.scoping.bind(self.source) if self._given is None else self._given
        return group_by(sorted(found, key=lambda binding: binding.start), lambda binding: binding.name)

    @cached_property
    def writes(self) -> dict[str, list[Source]]:
        """The assignments anywhere below it that do not declare, by each word of a target that is not a member."""
        fields, writes = self.file.scoping.assignments, dict[str, list[Source]]()
        for source in walk(self.source) if fields else ():
            if source.type in fields and (target := source.child_by_field_name(fields[source.type]) or source):
                for name in self.file.scoping.list_targets(target):
                    writes.setdefault(text(name), []).append(source)
        return writes

    @cached_property
    def cls(self) -> ClassSymbol | None:
        """The class whose body this is."""
        if self.kind != "class" or not self.parent:
            return None
        declared = self.parent.find_declared(self.source)
        if isinstance(declared, ClassSymbol):
            return declared
        return ClassSymbol(self.parent, [Binding("", "class", self.source)])

    def find(self, name: str, usage: Usage, offset: int | None = None) -> Symbol | None:
        """The symbol that this scope binds to a name, at `offset` if the order matters; None if it binds none."""
        if self.file.semantics.ignores_case and (usage != "value" or self._given is not None):  # not of variables
            name = self._spellings.get((name.lower(), usage == "call"), name)
        if not (bindings := self.bindings.get(name)):
            return None
        only = None
        if offset is not None and self.kind != "module":
            if not (visible := bisect_right(bindings, offset, key=lambda binding: binding.start)):
                return None
            # Java's patterns may declare one name several times in a block, each with a type of its own.
            last = bindings[visible - 1]
            only = visible - 1 if last.start and last.type and self.kind != "class" else None
        if (name, usage, only) not in self._found:
            chosen = self._select(bindings if only is None else [bindings[only]], usage)
            null = self.file.semantics.null
            # `except ImportError: yaml = None` leaves the name meaning the module.
            imports = (
                [one for one in chosen if one.kind != "variable" or text(one.value) != null]
                if len(chosen) <= _MAX_IMPORTS
                else []
            )
            if imports and all(binding.kind == "import" for binding in imports):
                first, *others = (self.file.resolve_binding(binding, usage) for binding in imports)
                return first if all(other == first for other in others) else UNKNOWN
            self._found[name, usage, only] = (
                self._symbols.setdefault(tuple(chosen), self._build(chosen)) if chosen else None
            )
        return self._found[name, usage, only]

    @cached_property
    def _spellings(self) -> dict[tuple[str, bool], str]:
        """The declared name of each function and class, by its lower case and whether it is a function."""
        declared = (one for own in self.bindings.values() for one in own if one.kind in ("function", "class", "import"))
        return {
            (one.name.lower(), is_call): one.name
            for one in declared
            for is_call in (True, False)
            if one.kind == "import" or is_call == (one.kind == "function")
        }

    def find_declared(self, source: Source) -> Symbol | None:
        """The function or class that `source` declares in this scope."""
        declared = self._declared.get(source.id)
        return self.find(*declared) if declared else None

    @cached_property
    def _declared(self) -> dict[int, tuple[str, Usage]]:
        return {
            source.id: (name, "call" if binding.kind == "function" else "type")
            for name, bindings in self.bindings.items()
            for binding in bindings
            if binding.kind in ("function", "class")
            for source in (binding.source, binding.value)
            if source
        }

    def _select(self, bindings: list[Binding], usage: Usage) -> list[Binding]:
        semantics = self.file.semantics
        if not semantics.first_class_functions:
            is_call = usage == "call"
            bindings = [one for one in bindings if one.kind == "import" or (one.kind == "function") == is_call]
        if not semantics.static_types:
            return bindings
        if usage == "type":
            return [binding for binding in bindings if binding.kind in _TYPE_KINDS]
        return [binding for binding in bindings if binding.kind not in ("class", "alias")] or bindings

    def _build(self, bindings: Sequence[Binding]) -> Symbol:
        kinds = {binding.kind for binding in bindings}
        if kinds == {"function"}:
            return FunctionSymbol(self, bindings)
        if kinds == {"class"} and len(bindings) == 1:
            return ClassSymbol(self, bindings)
        if kinds == {"alias"}:
            return TypeAlias(self, bindings)
        return Variable(self, bindings)
