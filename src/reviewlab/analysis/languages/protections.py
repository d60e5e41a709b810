"""What the comparison of two versions needs to know about each language's errors, coroutines and standard library."""

import builtins
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from reviewlab.analysis.syntax.language import Language

Guarantee = Literal["order", "threads", "depth", "range", "case", "anchoring", "reentry", "exclusion"]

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


class Protections(NamedTuple):
    """A language's ways to handle errors, wait and share. Types and calls go by their last name."""

    list_ancestry: Callable[[str], list[str]] = lambda _: []  # a standard error and its supertypes; empty for others
    broad_errors: tuple[str, ...] = ()  # to catch one is to catch nearly everything
    unchecked_errors: tuple[str, ...] = ()  # if there are any, the compiler sees to it that all others are handled
    import_errors: tuple[str, ...] = ()
    asks_by_catching: bool = False  # passing over one named error is the usual way to test for a case
    optional_binding: bool = False  # a handler leaves out its variable to show that the error is of no interest
    lazy_coroutines: bool = False  # an async function does not start until it is awaited
    charset_arguments: bool = False  # an overload with no charset uses the machine's
    widening_casts: tuple[str, ...] = ()
    substitutes: Mapping[tuple[str, str], Guarantee] = {}  # what the first of two calls gives and the second does not


_BY_FAMILY = {
    "python": Protections(
        list_ancestry=_list_python_ancestry,
        broad_errors=("Exception", "BaseException"),
        import_errors=("ImportError", "ModuleNotFoundError"),
        asks_by_catching=True,
        lazy_coroutines=True,
        substitutes={("deepcopy", "copy"): "depth", ("fullmatch", "match"): "anchoring", ("RLock", "Lock"): "reentry"},
    ),
    "java": Protections(
        list_ancestry=_list_java_ancestry,
        broad_errors=("Exception", "Throwable", "RuntimeException"),
        unchecked_errors=("RuntimeException", "Error"),
        charset_arguments=True,
        widening_casts=("long", "double"),
        substitutes={
            ("LinkedHashMap", "HashMap"): "order",
            ("LinkedHashSet", "HashSet"): "order",
            ("TreeMap", "HashMap"): "order",
            ("TreeSet", "HashSet"): "order",
            ("ConcurrentHashMap", "HashMap"): "threads",
            ("CopyOnWriteArrayList", "ArrayList"): "threads",
            ("parseLong", "parseInt"): "range",
            ("equalsIgnoreCase", "equals"): "case",
        },
    ),
    "javascript": Protections(broad_errors=("Exception",), optional_binding=True),
    "go": Protections(substitutes={("Lock", "RLock"): "exclusion"}),
}


def protections_of(language: Language) -> Protections:
    return _BY_FAMILY.get(language.family) or Protections()
