"""Rewrites a JSON Schema in the subset that the Messages API holds a reply to."""

import json
from collections.abc import Mapping
from typing import Any

_ANNOTATIONS = ("title", "description", "$defs")
_KEYWORDS_OF_TYPES = {
    "object": ("properties", "required", "additionalProperties"),
    "array": ("items", "minItems", "maxItems", "uniqueItems"),
    "string": ("format", "pattern", "minLength", "maxLength"),
}
_VALUE_TYPES = {
    "null": (type(None),),
    "boolean": (bool,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
}


def convert_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Closes each object, and turns a list of types into `anyOf`. A constraint that the API lacks is described."""
    if isinstance(schema.get("type"), list):
        return convert_schema(_split_types(schema))
    converted: dict[str, Any] = {}
    unsupported = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            converted[keyword] = {name: convert_schema(member) for name, member in value.items()}
        elif keyword in ("anyOf", "oneOf", "allOf"):
            converted["allOf" if keyword == "allOf" else "anyOf"] = list(map(convert_schema, value))
        elif keyword == "items":
            converted[keyword] = convert_schema(value)
        elif keyword in ("type", "enum", "const", "required", "$ref", *_ANNOTATIONS):
            converted[keyword] = value
        elif keyword != "additionalProperties":
            unsupported[keyword] = value
    if converted.get("type") == "object":
        converted = converted | {"properties": converted.get("properties", {}), "additionalProperties": False}
    if unsupported:
        converted["description"] = f"{schema.get('description', '')}\n\n{json.dumps(unsupported)}".lstrip()
    return converted


def _split_types(schema: Mapping[str, Any]) -> dict[str, Any]:
    """One alternative for each type, with the keywords and the enum's values that are of that type."""
    alternatives = []
    for kind in schema["type"]:
        foreign = {keyword for other, keywords in _KEYWORDS_OF_TYPES.items() if other != kind for keyword in keywords}
        alternative = {key: value for key, value in schema.items() if key not in (*foreign, *_ANNOTATIONS)}
        if "enum" in schema:
            alternative["enum"] = [value for value in schema["enum"] if type(value) in _VALUE_TYPES.get(kind, ())]
            if not alternative["enum"]:
                continue
        alternatives.append({"type": kind} if kind == "null" else alternative | {"type": kind})
    return {key: schema[key] for key in _ANNOTATIONS if key in schema} | {"anyOf": alternatives}
