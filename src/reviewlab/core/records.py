"""Dataclasses that are quick to define. A review defines ninety, and `dataclass` compiles each method at once."""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields, is_dataclass
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def record(cls: _Class) -> _Class:
    """As `dataclass(eq=False, repr=False)`."""
    _define(cls, is_frozen=False)
    return cls


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: _Class) -> _Class:
    """As `dataclass(frozen=True)`, with comparison and `repr` from closures."""
    made = _define(cls, is_frozen=True)
    read_values = attrgetter(*(one.name for one in fields(made) if one.compare))

    def is_equal(self: object, other: object) -> Any:
        return read_values(self) == read_values(other) if type(other) is type(self) else NotImplemented

    def show(self: Any) -> str:
        values = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
        return f"{type(self).__qualname__}({', '.join(values)})"

    for name, method in (("__eq__", is_equal), ("__hash__", lambda self: hash(read_values(self))), ("__repr__", show)):
        if name not in vars(cls):
            setattr(cls, name, method)
    if not made.__dataclass_params__.frozen:
        made.__setattr__, made.__delattr__ = _guard(made, object.__setattr__), _guard(made, object.__delattr__)
        made.__dataclass_params__.frozen = True
    return cls


def _guard(cls: Any, change: Callable[..., None]) -> Callable[..., None]:
    """Lets `change` work only on the attributes that a subclass adds."""

    def guarded(self: object, name: str, *value: object) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot change field {name!r}")
        change(self, name, *value)

    return guarded


def _define(cls: Any, *, is_frozen: bool) -> Any:
    cls.__init__ = _LazyInit(cls, is_frozen)
    # `dataclass` insists on freezing a frozen class's subclass itself.
    return dataclass(init=False, eq=False, repr=False, frozen=is_frozen and is_dataclass(cls))(cls)


class _LazyInit:
    """Stands for a class's `__init__` until that is first looked up."""

    def __init__(self, cls: Any, is_frozen: bool) -> None:
        self._cls, self._is_frozen = cls, is_frozen

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        self._cls.__init__ = init = _compile_init(self._cls, self._is_frozen)
        return init.__get__(instance, owner)


def _compile_init(cls: Any, is_frozen: bool) -> Callable[..., None]:
    """An `__init__` that sets the fields in their order. `InitVar` is not supported."""
    scope: dict[str, Any] = {"_MISSING": MISSING, "_set": object.__setattr__}
    positional: list[str] = []
    keywords: list[str] = []
    body = []
    for one in fields(cls):
        parameter = value = name = one.name
        if one.default_factory is not MISSING:
            scope[f"_make_{name}"] = one.default_factory
            parameter, value = f"{name}=_MISSING", f"_make_{name}() if {name} is _MISSING else {name}"
        elif one.default is not MISSING:
            scope[f"_default_{name}"] = one.default
            parameter = f"{name}=_default_{name}"
        if not one.init:
            raise TypeError(f"{cls.__name__}.{name} has init=False, which needs `dataclass`")
        (keywords if one.kw_only else positional).append(parameter)
        body.append(f"_set(self, {name!r}, {value})" if is_frozen else f"self.{name} = {value}")
    if hasattr(cls, "__post_init__"):
        body.append("self.__post_init__()")
    parameters = ["self", *positional, *(["*", *keywords] if keywords else [])]
    exec(f"def __init__({', '.join(parameters)}): {'; '.join(body) or 'pass'}", scope)
    init: Callable[..., None] = scope["__init__"]
    init.__qualname__ = f"{cls.__qualname__}.__init__"
    init.__annotations__ = {one.name: one.type for one in fields(cls)}
    return init
