"""What a language's web frameworks add to the words for access control that most of them share."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import NOTHING, Pattern

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols


class Access(NamedTuple):
    """A language's frameworks. `read_check` puts what one of their own checks asks for in words, or gives nothing."""

    read_check: Callable[[n.Node], str] = lambda _: ""
    list_global: Callable[["FileSymbols"], Iterable[str]] = lambda _: ()  # likewise, for all of a file's application
    hooks: tuple[str, ...] = ()  # the methods through which they ask a class about a request
    route_signs: Pattern = NOTHING  # found in a line that may declare a route
    installer_signs: Pattern = NOTHING  # found in code that may apply a check to many routes
    responders: Pattern = NOTHING  # match the names of calls that only build or write a response


def access_of(language: Language) -> Access:
    return language.load("access") or Access()
