"""Code that parses, but that the language rejects."""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax.lowering import Source


class Violation(NamedTuple):
    """A place that breaks a rule of the language. `problem` ends a sentence whose subject is its text."""

    source: Source
    problem: str
    declaration: Source | None = None


class Validity(NamedTuple):
    """A language's checks: of some nodes, in the order of the source, and of the imports with some names.

    The second is also given the file's earlier text.
    """

    check_code: Callable[[list[Source], FileSymbols], Iterable[Violation]]
    check_imports: Callable[[Container[str], FileSymbols, str], Iterable[Violation]] = lambda *_: ()


def load_validity(file: FileSymbols) -> Validity:
    validity: Validity = file.document.language.load("validity")
    return validity
