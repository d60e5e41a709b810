"""Which errors a handler catches, by the class hierarchy of the project and of the standard library."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import list_caught_types
from reviewlab.analysis.compare.delegation import Site, list_callees
from reviewlab.analysis.languages.exceptions import exceptions_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import has_await, has_raise


class Error:
    """A type that a handler names. `ancestry` is empty if the type is neither standard nor wholly the project's."""

    def __init__(self, handler: Site, name: str, written: str) -> None:
        from reviewlab.analysis.symbols.classes import ClassSymbol
        from reviewlab.analysis.symbols.declarations import Variable

        self.name = name
        self._facts = facts = exceptions_of(handler.file.document.language)
        symbol = handler.file.resolve_name(written.lstrip("*"), handler.node).follow()
        self.is_variable = isinstance(symbol, Variable) or written.startswith("*")  # and so may hold any types
        self.is_broad = name in facts.broad_errors
        if isinstance(symbol, ClassSymbol):
            own = [cls.name for cls in symbol.hierarchy if isinstance(cls, ClassSymbol)]
            outer = [facts.list_ancestry(cls.name) for cls in symbol.hierarchy if not isinstance(cls, ClassSymbol)]
            self.ancestry = [*own, *(name for names in outer for name in names)] if any(outer) else []
        else:
            self.ancestry = facts.list_ancestry(name)

    @classmethod
    def list_caught(cls, handler: Site) -> Iterator["Error"]:
        """The types that a node catches: none, unless it is a handler."""
        if isinstance(node := handler.node, n.Handler):
            names = list_caught_types(node)
            yield from (cls(handler, *pair) for pair in zip(names, node.types or names, strict=True))

    def may_be_caught_by(self, handler: Site) -> bool:
        return any(
            other.is_broad or other.is_variable or not self.ancestry or other.name in self.ancestry
            for other in self.list_caught(handler)
        )

    @property
    def is_found_before_running(self) -> bool:
        """Whether it is an import's error, or one that the compiler may insist on having handled."""
        unchecked = self._facts.unchecked_errors
        is_checked = unchecked and not self.is_broad and set(unchecked).isdisjoint(self.ancestry)
        return bool(is_checked) or self.name in self._facts.import_errors


def shows_a_failure(site: Site) -> bool:
    """Whether code waits for something, calls a library's function, or raises an error itself or in a callee."""
    calls = (call for call in site.node.find(n.Call) if site.file.callee(call).external_name)
    if any(not call.receiver or not site.file.type_of(call.receiver) for call in calls):
        return True
    return has_await(site.node) or any(has_raise(code.node) for code in (site, *list_callees(site)))
