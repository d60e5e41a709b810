"""Frozen dataclasses that are quick to define. A review defines fifty, and `dataclass` compiles each method apart."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: _Class) -> _Class:
    """As `dataclass(frozen=True)`, with comparison and `repr` from closures."""
    made: Any = dataclass(frozen=True, eq=False, repr=False)(cls)
    read_values = attrgetter(*(one.name for one in fields(made) if one.compare))

    def is_equal(self: object, other: object) -> Any:
        return read_values(self) == read_values(other) if type(other) is type(self) else NotImplemented

    def show(self: Any) -> str:
        values = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
        return f"{type(self).__qualname__}({', '.join(values)})"

    for name, method in (("__eq__", is_equal), ("__hash__", lambda self: hash(read_values(self))), ("__repr__", show)):
        if name not in vars(cls):
            setattr(cls, name, method)
    return cls
