"""Parses a model's reply into a list of items, whatever text surrounds it."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from reviewlab.runtime import loose_json

Item = TypeVar("Item")

_TAG = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning)"
_OPENED_REASONING = re.compile(rf"(?is)\A\s*[<\[]({_TAG})[>\]].*?([<\[]/\1[>\]]|\Z)")
# A tag in a string or in backticks is a quote from the code under review.
_QUOTE_OR_TAG = re.compile(rf"""(?i)"(?:[^"\\\n]|\\.)*+"?|`[^`\n]++`|(?<!')(?P<tag>[<\[](?P<closes>/)?{_TAG}[>\]])""")
# Possessive, since a model that is held to JSON may fill its whole reply with blanks.
_EMPTY_LIST = re.compile(r"\s*+(```\w*+)?\s*+\[\s*+\]\s*+(```)?\s*+")
_EMPTY_VALUE = re.compile(r"\s*+(```\w*+)?\s*+(\[\s*+\]|\{\s*+\})\s*+(```)?\s*+")
_OPENING = re.compile(r"""\[\s*\{|\{\s*["']""")
_FIRST_KEY = re.compile(r"""[\[\s]*\{\s*["'](\w*)""")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
_TRAILING_COMMA = re.compile(r",\s*+[\]}]")
_BRACE = re.compile(r"\{(?![^{}]*\})")
_EXCUSE = re.compile(
    r"(?i)\b(?:(?:I|we) (?:can.?t|can ?not|could ?n.t|could not|did ?n.t|did not|won.t|will not)|(?:un|not )able to)"
    r"(?! +(?:find|see any|spot|identify|detect|notice))"
    r"|\b(?:sorry|apolog|refus|declin|truncated|too (?:long|large|big)|error:)"
    r"|(?:\bnot|n.t) (?:be )?(?:review|read|analy)"
)
_ECHO = re.compile(r"(?i)\b(?:format|example|schema|template|would (?:say|be)|let me (?!know))\b")
_ERROR_KEYS = ("error", "errors", "refusal", "exception")
_MAX_FILLER = 300
_MAX_FALSE_STARTS = 200
_MAX_WRAPPERS = 3


class InvalidItem(Exception):
    """An item that fails validation. Its message is sent back to the model, so it never quotes the reply."""


@dataclass(frozen=True)
class ReplySchema(Generic[Item]):
    """A reply of the form `{key: [item, ...]}`. `fields` has each field's JSON Schema; `read` raises `InvalidItem`.

    `requests` is a second list, of what the model wants first. A reply that has some need not give the other.
    """

    key: str
    fields: Mapping[str, Mapping[str, object]]
    read: Callable[[Mapping[str, object]], Item]
    requests: "ReplySchema[Item] | None" = None

    @property
    def schema(self) -> dict[str, object]:
        lists = filter(None, (self, self.requests))
        properties = {each.key: {"type": "array", "items": _make_object_schema(each.fields)} for each in lists}
        return _make_object_schema(properties) | {"required": [self.key]}


@dataclass(frozen=True)
class FreeText(Generic[Item]):
    """A reply that is read as one item from its whole text. `schema` is only passed on to the provider."""

    read: Callable[[str], Item]
    schema: Mapping[str, object] | None = None


@dataclass
class Parsed(Generic[Item]):
    """The items and problems of one reply, which is a complete answer only if there are no `problems`.

    `reported` counts the items that it tried to give, valid or not. `is_json` says that it is well-formed.
    """

    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    is_unclosed: bool = False
    reported: int = 0
    is_json: bool = False


def strip_reasoning(reply: str) -> str:
    """The reply without the model's reasoning, whose opening tag is often in the chat template and not here."""
    text = _OPENED_REASONING.sub("", reply)
    if loose_json.parse(text) is not None:
        return text
    kept: list[str] = []
    start, opened = 0, None
    for tag in (found for found in _QUOTE_OR_TAG.finditer(text) if found["tag"]):
        if not tag["closes"]:
            opened = tag.start()
            continue
        if opened is None:
            kept.clear()
        else:
            kept.append(text[start:opened])
        start, opened = tag.end(), None
    return "".join(kept) + text[start:]


def parse_reply(reply: str, shape: ReplySchema[Item] | FreeText[Item]) -> Parsed[Item]:
    text = strip_reasoning(reply)
    if isinstance(shape, ReplySchema):
        # Reasoning leaves its lines behind, so that a fault's line number is the reply's own.
        return _parse_list("\n" * (reply.count("\n") - text.count("\n")) + text, shape)
    try:
        return Parsed([shape.read(text)], reported=1)
    except InvalidItem as error:
        return Parsed(problems=[str(error)])


def _parse_list(text: str, shape: ReplySchema[Item]) -> Parsed[Item]:
    parsed: Parsed[Item] = Parsed()
    # Every list counts: a model may echo the empty example before it gives its answer.
    spans = list(_scan_json(text, shape, parsed))
    values = [value for value, _ in spans]
    starts, stops = [0, *(span.stop for _, span in spans)], [*(span.start for _, span in spans), len(text)]
    prose = " ".join(text[start:stop] for start, stop in zip(starts, stops, strict=True))
    requests = [entry for value in values for entry in _pop_list(value, shape.requests.key)] if shape.requests else []
    lists = [found for value in values if (found := _find_list(value, shape)) is not None]
    entries = [entry for found in lists for entry in found]
    parsed.is_json = not parsed.problems and bool(_is_filler(prose) if values else _EMPTY_VALUE.fullmatch(text))
    begins_an_item = any(key in shape.fields for key in re.findall(r"""\{\s*["'](\w+)""", prose))
    parsed.reported = len(entries) or int(any(map(_has_object_list, values)) or begins_an_item)
    if not (lists or requests or parsed.problems or _EMPTY_LIST.fullmatch(text)):
        parsed.problems.append(f'it holds no JSON object with a "{shape.key}" list')
    if lists and not parsed.problems:
        parsed.problems += _find_ambiguities(values, prose, shape, is_empty=not (entries or requests))
    _read_items(entries, shape, "item", parsed)
    if shape.requests:
        _read_items(requests, shape.requests, f'"{shape.requests.key}" item', parsed)
    return parsed


def _read_items(entries: Sequence[object], shape: ReplySchema[Item], noun: str, parsed: Parsed[Item]) -> None:
    for number, entry in enumerate(entries, 1):
        try:
            if not isinstance(entry, dict):
                raise InvalidItem("is not an object")
            parsed.items.append(shape.read(entry))
        except InvalidItem as error:
            parsed.problems.append(f"{noun} {number} {error}")


def _pop_list(value: object, key: str, wrappers: int = 0) -> list[object]:
    """Takes what is under `key` out of a reply, or out of the objects that wrap it."""
    if not isinstance(value, dict) or wrappers > _MAX_WRAPPERS:
        return []
    own = value.pop(key, None) or []
    inner = [entry for member in value.values() for entry in _pop_list(member, key, wrappers + 1)]
    return [*(own if isinstance(own, list) else [own]), *inner]


def text_field(item: Mapping[str, object], name: str) -> str:
    if not isinstance(value := item.get(name), str) or not value.strip():
        raise InvalidItem(f'has no "{name}" text')
    return value


def number_field(item: Mapping[str, object], name: str) -> int:
    if not isinstance(value := item.get(name), int | float | str) or not re.fullmatch(r"\d{1,9}(\.0)?", str(value)):
        raise InvalidItem(f'has no whole number as "{name}"')
    return int(float(value))


def choice_field(
    item: Mapping[str, object], name: str, meanings: Mapping[str, Item], *, by_parts: bool = False
) -> Item:
    word = re.sub(r"[ -]", "_", text_field(item, name).strip().lower())
    # As in "logic_error": the words that are known must agree, and none may be denied.
    parts = re.split(r"[\W_]+", word)
    if by_parts and word not in meanings and {"no", "non", "not"}.isdisjoint(parts):
        known = {meanings[part]: part for part in parts if part in meanings}
        word = known.popitem()[1] if len(known) == 1 else word
    if word not in meanings:
        raise InvalidItem(f'has a "{name}" that is none of {", ".join(map(str, dict.fromkeys(meanings.values())))}')
    return meanings[word]


def _make_object_schema(properties: Mapping[str, object]) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _scan_json(text: str, shape: ReplySchema[Item], parsed: Parsed[Item]) -> Iterator[tuple[object, slice]]:
    """Each JSON value and its place. A broken answer becomes a problem of `parsed`, and gives its whole items."""
    decoder, position, false_starts = json.JSONDecoder(strict=False, object_pairs_hook=_join_pairs), 0, 0
    own_keys = {name for each in (shape, shape.requests) if each for name in (each.key, *each.fields)}
    while opening := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:
            key = _FIRST_KEY.match(text, opening.start())
            position, false_starts = opening.start() + 1, false_starts + 1
            is_hopeless = false_starts > _MAX_FALSE_STARTS
            if not parsed.problems and (is_hopeless or (key and key[1] in own_keys)):
                parsed.is_unclosed = not _is_closed(text, opening.start())
                parsed.problems.append("its JSON never closes" if parsed.is_unclosed else _describe_invalid(error))
            if is_hopeless:
                return
        else:
            yield value, slice(opening.start(), position)


def _describe_invalid(error: Exception) -> str:
    """Says where, since a saved reply is corrected by hand. It never quotes the reply."""
    if not isinstance(error, json.JSONDecodeError):
        return "its JSON is not valid"
    before = error.doc[: error.pos].rstrip()
    comma = len(before) - 1 if before.endswith(",") else error.pos  # Python 3.13 points at it, and 3.12 past it
    if _TRAILING_COMMA.match(error.doc, comma):
        line = error.doc.count("\n", 0, comma) + 1
        return f"its JSON has a trailing comma on line {line}"
    return f"its JSON is not valid at line {error.lineno}, column {error.colno}"


def _join_pairs(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Builds an object, joining lists under a repeated key so that a later empty one cannot erase the findings."""
    joined: dict[str, object] = {}
    for key, value in pairs:
        if isinstance(earlier := joined.get(key), list) and isinstance(value, list):
            earlier += value
        else:
            joined[key] = value
    return joined


def _find_ambiguities(
    values: Sequence[object], prose: str, shape: ReplySchema[Item], *, is_empty: bool
) -> Iterator[str]:
    """Lists reasons to distrust a reply. An empty list can approve a change, so it must be the whole answer."""
    fields = [(key, member) for value in values for key, member in _list_fields(value, shape)]
    if any(member and key.lower() in _ERROR_KEYS for key, member in fields):
        yield "it reports an error"
    elif not is_empty:
        return
    elif any(_find_list(value, shape) is None or _has_object_list(value) for value in values):
        yield f'it has other JSON beside an empty "{shape.key}" list'
    elif not _is_filler(prose) or any(isinstance(member, str) and _EXCUSE.search(member) for _, member in fields):
        yield f'the text beside its empty "{shape.key}" list leaves in doubt whether that is the answer'


def _is_filler(prose: str) -> bool:
    is_short = len(" ".join(prose.split())) <= _MAX_FILLER
    return is_short and not any(pattern.search(prose) for pattern in (_BRACE, _OPENING, _EXCUSE, _ECHO))


def _list_fields(value: object, shape: ReplySchema[Item], wrappers: int = 0) -> Iterator[tuple[str, object]]:
    """Yields the fields of the objects that wrap the items."""
    if isinstance(value, dict) and wrappers <= _MAX_WRAPPERS and not _is_item(value, shape):
        for key, member in value.items():
            yield key, member
            yield from _list_fields(member, shape, wrappers + 1)


def _has_object_list(value: object, wrappers: int = 0) -> bool:
    if isinstance(value, dict) and wrappers <= _MAX_WRAPPERS:
        return any(_has_object_list(member, wrappers + 1) for member in value.values())
    return isinstance(value, list) and any(isinstance(entry, dict) for entry in value)


def _is_closed(text: str, start: int) -> bool:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            return True
    return False


def _find_list(value: object, shape: ReplySchema[Item], wrappers: int = 0) -> list[object] | None:
    """Takes the list under its key, a bare list, a lone item, and any of these inside other objects."""
    if isinstance(value, list):
        return value if any(_is_item(entry, shape) for entry in value) else None
    if not isinstance(value, dict) or wrappers > _MAX_WRAPPERS:
        return None
    if isinstance(entries := value.get(shape.key), list):
        return entries
    if _is_item(value, shape):
        return [value]
    inner = [found for member in value.values() if (found := _find_list(member, shape, wrappers + 1)) is not None]
    return [entry for found in inner for entry in found] if inner else None


def _is_item(value: object, shape: ReplySchema[Item]) -> bool:
    return isinstance(value, dict) and len(value.keys() & shape.fields.keys()) >= min(2, len(shape.fields))
