"""pydantic's validation errors in plain words."""

from collections.abc import Mapping
from typing import Any

from reviewlab.core.errors import ReviewlabError, suggest

_TYPES = {
    "string": "a string", "dict": "an object", "dataclass": "an object", "model": "an object", "tuple": "a list",
    "list": "a list", "int": "a whole number", "float": "a number", "finite": "a finite number",
    "bool": "true or false",
}  # fmt: skip
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


def explain_invalid(fault: Mapping[str, Any]) -> ReviewlabError:
    """The error for one item of `ValidationError.errors()`."""
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part:.80}" for part in fault["loc"])
    key, kind, context = path.removeprefix("."), fault["type"], fault.get("ctx", {})
    if not key:
        return ReviewlabError(str(context.get("error", "it is not an object")))
    if kind == "missing":
        return ReviewlabError(f"the key '{key}' is missing")
    if kind == "extra_forbidden":
        return ReviewlabError(f"unknown key '{key}'")
    if kind in ("literal_error", "enum"):
        given, choices = str(fault["input"])[:40], context["expected"].split("'")[1::2]
        remedy = suggest(given, choices) if choices else f"Give {context['expected']}."
        return ReviewlabError(f"'{key}' cannot be {given!r}", remedy)
    if kind.endswith(("too_long", "too_short")):
        size = f"{len(fault['input']):,} {'characters' if kind.startswith('string') else 'items'}"
        if "max_length" in context:
            return ReviewlabError(f"'{key}' has {size}, and the limit is {context['max_length']:,}", "Shorten it.")
        return ReviewlabError(f"'{key}' has {size}, and needs at least {context['min_length']:,}")
    if bound := next((name for name in _BOUNDS if name in context), None):
        return ReviewlabError(f"'{key}' must be {_BOUNDS[bound]} {context[bound]}")
    if "pattern" in context:
        return ReviewlabError(f"'{key}' cannot be {fault['input'][:40]!r}", f"It must match `{context['pattern']}`.")
    if wanted := _TYPES.get(kind.partition("_")[0]):
        return ReviewlabError(f"'{key}' must be {wanted}")
    return ReviewlabError(f"'{key}' does not fit: {context.get('error', fault['msg'])}")
