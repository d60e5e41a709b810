"""C#'s exceptions."""

from functools import partial

from reviewlab.analysis.languages.exceptions import Exceptions, list_ancestry

_SUBTYPES = {
    "Exception": "SystemException AggregateException HttpRequestException JsonException DbUpdateException",
    "SystemException": (
        "ArgumentException ArithmeticException FormatException IOException IndexOutOfRangeException "
        "InvalidCastException InvalidOperationException KeyNotFoundException NotImplementedException "
        "NotSupportedException NullReferenceException OperationCanceledException TimeoutException "
        "UnauthorizedAccessException SecurityException XmlException"
    ),
    "ArgumentException": "ArgumentNullException ArgumentOutOfRangeException",
    "ArithmeticException": "DivideByZeroException OverflowException",
    "FormatException": "UriFormatException",
    "IOException": "FileNotFoundException DirectoryNotFoundException PathTooLongException EndOfStreamException",
    "InvalidOperationException": "ObjectDisposedException",
    "OperationCanceledException": "TaskCanceledException",
    "DbUpdateException": "DbUpdateConcurrencyException",
}

EXCEPTIONS = Exceptions(
    list_ancestry=partial(list_ancestry, _SUBTYPES),
    broad_errors=("Exception", "SystemException"),
    asks_by_catching=True,
)
