"""Tells the values that a test can choose from those that the code keeps for itself."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.queries import is_callee, list_functions_around, list_targets

_Variable = tuple[n.Function | None, str]  # a field or a global has no function
_RECEIVERS = ("self", "cls")


class InternalState:
    """The variables of a file that no parameter's value is ever assigned to, such as flags, counters and stacks.

    They obey invariants that the code does not state, so a test often cannot give them the value that a mutant needs.
    """

    def __init__(self, document: Document) -> None:
        self._document = document

    def decides(self, expression: n.Node) -> bool:
        """Whether the expression reads variables, and only internal ones."""
        read = set(self._list_read(expression))
        return bool(read) and read <= self._internal

    @cached_property
    def _stores(self) -> list[tuple[n.Node, n.Node | None]]:
        stores: list[tuple[n.Node, n.Node | None]] = []
        for definition in self._document.outline:
            for node in () if definition.kind == "class" else definition.node.walk():
                if isinstance(node, n.Assign | n.Loop):
                    value = node.value if isinstance(node, n.Assign) else node.iterable
                    stores += ((target, value) for target in list_targets(node.target))
        return stores

    @cached_property
    def _locals(self) -> set[_Variable]:
        """Where types are static, a name that is assigned and not declared is a field."""
        is_static = self._document.language.semantics.static_types
        return {
            (function, target.id)
            for target, _ in self._stores
            if isinstance(target, n.Name) and (function := target.enclosing(n.Function))
            if not (is_static and isinstance(target.parent, n.Assign) and not target.parent.type)
        }

    @cached_property
    def _internal(self) -> set[_Variable]:
        internal: set[_Variable] = set()
        copies = defaultdict(list)
        pending = []
        for target, value in self._stores:
            if variable := self._resolve(target):
                internal.add(variable)
                for source in self._list_read(value) if value else ():
                    copies[source].append(variable)
                # What a call returns may come from anywhere, such as a file.
                if value and any(call.receiver is None and not call.args for call in value.find(n.Call)):
                    pending.append(variable)
        pending += [
            (function, name)
            for function, name in internal | copies.keys()
            if (function, name) not in internal or (function and name in function.parameter_names)
        ]
        while pending:
            internal.discard(variable := pending.pop())
            pending += copies.pop(variable, ())
        return internal

    def _list_read(self, expression: n.Node) -> Iterator[_Variable]:
        for node in expression.walk():
            if (variable := self._resolve(node)) and not (isinstance(node, n.Name) and is_callee(node)):
                yield variable

    def _resolve(self, node: n.Node) -> _Variable | None:
        """The variable that a name, or a member of the receiver, stands for."""
        functions = list_functions_around(node) if isinstance(node, n.Name | n.Attribute) else []
        receivers = (*_RECEIVERS, *(function.receiver for function in functions if function.receiver))
        if isinstance(node, n.Attribute):
            return (None, node.name) if n.dotted(node.owner) in receivers else None
        if not isinstance(node, n.Name) or node.id in receivers:
            return None
        owners = (one for one in functions if node.id in one.parameter_names or (one, node.id) in self._locals)
        return next(owners, None), node.id
