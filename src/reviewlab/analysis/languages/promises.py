"""What each language's awaitable values are like. A name here is an `external_name`."""

from typing import NamedTuple

from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import Pattern


class Promises(NamedTuple):
    """A language's promises or coroutines."""

    noun: str
    is_lazy: bool  # its code runs only once it is awaited, and returning one does not await it
    members: Pattern  # what it has itself
    producers: Pattern  # library functions that return one
    consumers: Pattern  # library functions that have no use for one
    senders: tuple[str, ...]  # web frameworks' functions and methods that turn their argument into JSON
    declared_type: str = ""  # a plain function with this result returns one
    predicate_takers: tuple[str, ...] = ()  # methods of arrays that test what a callback returns
    visitor: str = ""  # the method of arrays that drops what a callback returns


def promises_of(language: Language) -> Promises:
    promises: Promises = language.load("promises")
    return promises
