"""Java's exceptions."""

from functools import partial

from reviewlab.analysis.languages.exceptions import Exceptions, list_ancestry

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

EXCEPTIONS = Exceptions(
    list_ancestry=partial(list_ancestry, _JAVA_ERRORS),
    broad_errors=("Exception", "Throwable", "RuntimeException"),
    unchecked_errors=("RuntimeException", "Error"),
)
