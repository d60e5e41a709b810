"""PHP's exceptions."""

from functools import partial

from reviewlab.analysis.languages.exceptions import Exceptions, list_ancestry

_ERRORS = {
    "Throwable": "Exception Error",
    "Error": "TypeError ValueError ArithmeticError AssertionError UnhandledMatchError",
    "TypeError": "ArgumentCountError",
    "ArithmeticError": "DivisionByZeroError",
    "Exception": "ErrorException JsonException ReflectionException LogicException RuntimeException",
    "LogicException": "BadFunctionCallException DomainException InvalidArgumentException LengthException "
    "OutOfRangeException",
    "BadFunctionCallException": "BadMethodCallException",
    "RuntimeException": "OutOfBoundsException OverflowException RangeException UnderflowException "
    "UnexpectedValueException PDOException",
}

EXCEPTIONS = Exceptions(
    list_ancestry=partial(list_ancestry, _ERRORS), broad_errors=("Exception", "Throwable"), optional_binding=True
)
