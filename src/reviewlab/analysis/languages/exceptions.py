"""Each language's exceptions, and its other ways of saying that it cannot go on."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.queries import is_raise

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_ERROR_MAKERS = ("errors.New", "fmt.Errorf", "log.Fatal", "log.Fatalf", "log.Panic", "log.Panicf")
_EXHAUSTION_CHECKS = ("typing.assert_never", "typing_extensions.assert_never")


class Exceptions(NamedTuple):
    """A language's exceptions and habits of handling them. Types go by their last name."""

    list_ancestry: Callable[[str], list[str]] = lambda _: []  # a standard error and its supertypes; empty for others
    broad_errors: tuple[str, ...] = ()  # to catch one is to catch nearly everything
    unchecked_errors: tuple[str, ...] = ()  # if there are any, the compiler sees to it that all others are handled
    import_errors: tuple[str, ...] = ()
    asks_by_catching: bool = False  # passing over one named error is the usual way to test for a case
    optional_binding: bool = False  # a handler leaves out its variable to show that the error is of no interest


def list_ancestry(children: Mapping[str, str], name: str) -> list[str]:
    """A standard error and its supertypes, from a table of each type's direct subtypes. Empty for any other."""
    parent = next((parent for parent, names in children.items() if name in names.split()), "")
    return [name, *list_ancestry(children, parent)] if parent or name in children else []


def exceptions_of(language: Language) -> Exceptions:
    return language.load("exceptions") or Exceptions()


def is_failure(statement: n.Node, file: "FileSymbols") -> bool:
    """Whether a statement raises, returns a new error, or asserts that it is never reached."""
    if is_raise(statement):
        return True
    if isinstance(statement, n.Assert):
        return isinstance(statement.condition, n.Literal) and not statement.condition.value
    if isinstance(statement, n.If | n.Switch | n.Loop | n.Try):
        return False
    if statement.text.partition("=")[0].rstrip().endswith(": never") or " satisfies never" in statement.text:
        return True
    return any(_fails(call, file) for call in statement.find(n.Call))


def _fails(call: n.Call, file: "FileSymbols") -> bool:
    if target := file.target(call):
        return bool(target.function and target.function.returns in ("never", "Never", "NoReturn"))
    return file.callee(call).external_name in (*_ERROR_MAKERS, *_EXHAUSTION_CHECKS)
