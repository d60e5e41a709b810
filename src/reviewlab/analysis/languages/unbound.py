"""Whether a name that no scope binds, or an import that leads nowhere, can come from something that we cannot read."""

from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Import


class Unbound:
    """A language's other sources of names: generated code, globals and the like."""

    def is_undefined(self, name: n.Name, file: FileSymbols) -> bool:
        """Whether this is a use of a name that nothing can supply, given that no scope binds it."""
        raise NotImplementedError

    def may_be_global(self, name: n.Name, file: FileSymbols) -> bool:
        """Whether an undefined name could still be a global of a library or host that we do not know."""
        return False

    def escapes_checks(self, node: n.Node, file: FileSymbols) -> bool:
        """Whether the compiler of a typed language lets any use of this expression pass."""
        return False

    def is_absent(self, imported: Import, file: FileSymbols) -> bool:
        """Whether an import of the project's own names something that no build can supply."""
        return False


def load_unbound(file: FileSymbols) -> Unbound:
    unbound: Unbound = file.document.language.load("unbound")
    return unbound
