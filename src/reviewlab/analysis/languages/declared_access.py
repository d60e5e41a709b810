"""Access checks that a framework is told to make, by name or in a hook, so that no call in the handler shows them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import NOTHING, Pattern

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols


class DeclaredCheck(NamedTuple):
    """A middleware, callback or verdict. Two with one `name` are the same. An `unknown` one may check nothing."""

    name: str
    kind: Literal["csrf", "login", "privilege", "unknown"]
    node: n.Node


class Guarded(NamedTuple):
    """A route, action or hook with its checks, which may be none. Its `name` is the same in both versions of a file.

    `handler` is the class and the method that run behind it. With no method, it is any of the class's.
    """

    name: str
    node: n.Node
    checks: Sequence[DeclaredCheck]
    handler: tuple[str, str] = ("", "")
    inline: n.Node | None = None  # the handler, or the name of its class


class DeclaredAccess(NamedTuple):
    """How a language's frameworks declare checks."""

    signs: Pattern = NOTHING  # found in the text of any file that declares one
    list_guarded: Callable[["FileSymbols"], Iterable[Guarded]] = lambda _: ()


def declared_access_of(language: Language) -> DeclaredAccess:
    return language.load("declared_access") or DeclaredAccess()
