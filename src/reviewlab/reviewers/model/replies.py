"""Reading a list of items out of a reply, whatever the model has wrapped around it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Item = TypeVar("Item")

_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>|\Z)", re.DOTALL)
_EMPTY_LIST = re.compile(r"\s*(```\w*)?\s*\[\s*\]\s*(```)?\s*")
_OPENING = re.compile(r"""\[\s*\{|\{\s*["']""")
_FIRST_KEY = re.compile(r"""[\[\s]*\{\s*["'](\w*)""")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_MAX_FALSE_STARTS = 200
_MAX_WRAPPERS = 3


class InvalidItem(Exception):
    """Says what is wrong in our own words. It goes back to the model, so it quotes nothing of the reply."""


@dataclass(frozen=True)
class Shape(Generic[Item]):
    """A reply of the form `{key: [item, ...]}`. `fields` has each field's JSON Schema; `read` raises `InvalidItem`."""

    key: str
    fields: Mapping[str, Mapping[str, object]]
    read: Callable[[Mapping[str, object]], Item]

    @property
    def schema(self) -> dict[str, object]:
        return _strict_object({self.key: {"type": "array", "items": _strict_object(self.fields)}})


@dataclass
class Parsed(Generic[Item]):
    """The reply is a whole answer only when there are no `problems`."""

    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    is_unclosed: bool = False


def parse_reply(reply: str, shape: Shape[Item]) -> Parsed[Item]:
    parsed: Parsed[Item] = Parsed()
    text = _THINKING.sub("", reply)
    # Every list counts: a model may echo the empty example before it gives its answer.
    lists = [found for value in _values(text, shape, parsed) if (found := _list_in(value, shape)) is not None]
    if not (lists or parsed.problems or _EMPTY_LIST.fullmatch(text)):
        parsed.problems.append(f'it holds no JSON object with a "{shape.key}" list')
    for number, entry in enumerate((entry for found in lists for entry in found), 1):
        try:
            if not isinstance(entry, dict):
                raise InvalidItem("is not an object")
            parsed.items.append(shape.read(entry))
        except InvalidItem as error:
            parsed.problems.append(f"item {number} {error}")
    return parsed


def text_field(item: Mapping[str, object], name: str) -> str:
    if not isinstance(value := item.get(name), str) or not value.strip():
        raise InvalidItem(f'has no "{name}" text')
    return value


def number_field(item: Mapping[str, object], name: str) -> int:
    if not isinstance(value := item.get(name), int | float | str) or not re.fullmatch(r"\d{1,9}(\.0)?", str(value)):
        raise InvalidItem(f'has no whole number as "{name}"')
    return int(float(value))


def choice_field(item: Mapping[str, object], name: str, meanings: Mapping[str, Item]) -> Item:
    word = re.sub(r"[ -]", "_", text_field(item, name).strip().lower())
    if word not in meanings:
        raise InvalidItem(f'has a "{name}" that is none of {", ".join(map(str, dict.fromkeys(meanings.values())))}')
    return meanings[word]


def _strict_object(properties: Mapping[str, object]) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _values(text: str, shape: Shape[Item], parsed: Parsed[Item]) -> Iterator[object]:
    """The JSON values in `text`. A broken answer becomes a problem of `parsed`, and gives the whole items inside it."""
    decoder, position, false_starts = json.JSONDecoder(strict=False), 0, 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            key = _FIRST_KEY.match(text, opening.start())
            position, false_starts = opening.start() + 1, false_starts + 1
            is_hopeless = false_starts > _MAX_FALSE_STARTS
            if not parsed.problems and (is_hopeless or (key and key[1] in (shape.key, *shape.fields))):
                parsed.is_unclosed = not _closes(text, opening.start())
                parsed.problems.append("its JSON never closes" if parsed.is_unclosed else "its JSON is not valid")
            if is_hopeless:
                return
        else:
            yield value


def _closes(text: str, start: int) -> bool:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            return True
    return False


def _list_in(value: object, shape: Shape[Item], wrappers: int = 0) -> list[object] | None:
    """Takes the list under its key, a bare list, a lone item, and any of these inside other objects."""
    if isinstance(value, list):
        return value if any(_is_item(entry, shape) for entry in value) else None
    if not isinstance(value, dict) or wrappers > _MAX_WRAPPERS:
        return None
    if isinstance(entries := value.get(shape.key), list):
        return entries
    if _is_item(value, shape):
        return [value]
    inner = [found for each in value.values() if (found := _list_in(each, shape, wrappers + 1)) is not None]
    return [entry for found in inner for entry in found] if inner else None


def _is_item(value: object, shape: Shape[Item]) -> bool:
    return isinstance(value, dict) and len(value.keys() & shape.fields.keys()) >= min(2, len(shape.fields))
