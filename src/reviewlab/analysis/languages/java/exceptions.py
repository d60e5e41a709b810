"""Java's exceptions."""

from reviewlab.analysis.languages.exceptions import Exceptions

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


EXCEPTIONS = Exceptions(
    list_ancestry=_list_java_ancestry,
    broad_errors=("Exception", "Throwable", "RuntimeException"),
    unchecked_errors=("RuntimeException", "Error"),
)
