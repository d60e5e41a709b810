"""Builds a dataclass from a TOML table, and names the first thing that does not fit.

Importing pydantic would take half of a review's whole time, so this one edge is checked by hand.
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from reviewlab.core.errors import ReviewlabError, suggest

_Record = TypeVar("_Record")
_NAMES = {str: "a string", int: "a whole number", float: "a number", bool: "true or false"}


def build(cls: type[_Record], table: object, key: str = "") -> _Record:
    """Builds `cls` from a table whose keys are its fields, hyphenated. `key` names the table in messages.

    A mapping whose metadata has `takes_keys_with` has no key of its own, and gathers the keys that hold that text.
    """
    assert is_dataclass(cls)
    if not isinstance(table, dict):
        raise _make_type_error(key, "a table", table)
    known = {field.name.replace("_", "-"): field for field in fields(cls)}
    hints, prefix = get_type_hints(cls), f"{key}." if key else ""
    gathered = {}
    for field in fields(cls):
        if mark := field.metadata.get("takes_keys_with"):
            del known[field.name.replace("_", "-")]
            taken = {name: value for name, value in table.items() if mark in name}
            gathered[field.name] = _convert(hints[field.name], taken, key)
            table = {name: value for name, value in table.items() if name not in taken}
    for name in table:
        if name not in known:
            raise ReviewlabError(f"unknown key '{prefix}{name}'", suggest(name, known))
    for name, field in known.items():
        if name not in table and field.default is MISSING and field.default_factory is MISSING:
            raise ReviewlabError(f"'{key}' lacks the key '{name}'")
    given = {known[name].name: _convert(hints[known[name].name], value, prefix + name) for name, value in table.items()}
    return cls(**given, **gathered)


def _convert(hint: Any, value: object, key: str) -> object:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        options = [option for option in arguments if option is not NoneType]
        return _convert(type(value) if type(value) in options else options[0], value, key)
    if origin is Literal:
        if value not in arguments:
            raise ReviewlabError(f"'{key}' cannot be {value!r}", suggest(str(value), arguments))
        return value
    if origin is tuple:
        if not isinstance(value, list):
            raise _make_type_error(key, "a list in [brackets]", value)
        return tuple(_convert(arguments[0], item, f"{key}[{at}]") for at, item in enumerate(value))
    if origin is Mapping:
        if not isinstance(value, dict):
            raise _make_type_error(key, "a table", value)
        return {name: _convert(arguments[1], item, f"{key}.{name}") for name, item in value.items()}
    if hint not in _NAMES:
        return build(hint, value, key)
    if type(value) is not hint and not (hint is float and type(value) is int):
        raise _make_type_error(key, _NAMES[hint], value)
    if isinstance(value, int | float) and not 0 <= value < float("inf"):
        raise _make_type_error(key, "a finite number that is not negative", value)
    return value


def _make_type_error(key: str, wanted: str, value: object) -> ReviewlabError:
    # The value itself stays out of the message: it could be a key pasted into the wrong place.
    found = {**_NAMES, list: "a list", dict: "a table"}.get(type(value), "a date or time")
    return ReviewlabError(f"'{key}' must be {wanted}", f"It is {found}.")
