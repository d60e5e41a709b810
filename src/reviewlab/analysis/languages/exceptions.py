"""Each language's exceptions, and its other ways of saying that it cannot go on."""

import builtins
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.queries import is_raise

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.file import FileSymbols

_ERROR_MAKERS = ("errors.New", "fmt.Errorf", "log.Fatal", "log.Fatalf", "log.Panic", "log.Panicf")
_EXHAUSTION_CHECKS = ("typing.assert_never", "typing_extensions.assert_never")
_JAVA_ERRORS = {
    "Throwable": "Exception Error",
    "Error": "AssertionError LinkageError OutOfMemoryError StackOverflowError",
    "Exception": "RuntimeException IOException InterruptedException ReflectiveOperationException",
    "RuntimeException": (
        "ArithmeticException ClassCastException ConcurrentModificationException DateTimeException "
        "IllegalArgumentException IllegalStateException IndexOutOfBoundsException NoSuchElementException "
        "NullPointerException SecurityException UncheckedIOException UnsupportedOperationException"
    ),
    "IllegalArgumentException": "NumberFormatException PatternSyntaxException InvalidPathException",
    "IndexOutOfBoundsException": "ArrayIndexOutOfBoundsException StringIndexOutOfBoundsException",
    "DateTimeException": "DateTimeParseException",
}


def _list_java_ancestry(name: str) -> list[str]:
    parent = next((parent for parent, children in _JAVA_ERRORS.items() if name in children.split()), "")
    return [name, *_list_java_ancestry(parent)] if parent or name == "Throwable" else []


def _list_python_ancestry(name: str) -> list[str]:
    if name == "JSONDecodeError":
        return [name, *_list_python_ancestry("ValueError")]
    error = getattr(builtins, name, None)
    return [cls.__name__ for cls in error.__mro__[:-1]] if isinstance(error, type) else []


class Exceptions(NamedTuple):
    """A language's exceptions and habits of handling them. Types go by their last name."""

    list_ancestry: Callable[[str], list[str]] = lambda _: []  # a standard error and its supertypes; empty for others
    broad_errors: tuple[str, ...] = ()  # to catch one is to catch nearly everything
    unchecked_errors: tuple[str, ...] = ()  # if there are any, the compiler sees to it that all others are handled
    import_errors: tuple[str, ...] = ()
    asks_by_catching: bool = False  # passing over one named error is the usual way to test for a case
    optional_binding: bool = False  # a handler leaves out its variable to show that the error is of no interest


_BY_FAMILY = {
    "python": Exceptions(
        list_ancestry=_list_python_ancestry,
        broad_errors=("Exception", "BaseException"),
        import_errors=("ImportError", "ModuleNotFoundError"),
        asks_by_catching=True,
    ),
    "java": Exceptions(
        list_ancestry=_list_java_ancestry,
        broad_errors=("Exception", "Throwable", "RuntimeException"),
        unchecked_errors=("RuntimeException", "Error"),
    ),
    "javascript": Exceptions(broad_errors=("Exception",), optional_binding=True),
}


def exceptions_of(language: Language) -> Exceptions:
    return _BY_FAMILY.get(language.family) or Exceptions()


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
