"""Strings that are built from a format: `%`, `str.format`, `String.format`, `util.format` and `Sprintf`."""

from reviewlab.analysis.taint import containers
from reviewlab.analysis.taint.values import HOLE, UNKNOWN, Value, concatenate, derive
from reviewlab.core.patterns import Pattern

_PLACEHOLDER = Pattern(
    r"%%|\{\{|\}\}"
    r"|%(?:\((?P<key>[^)]*)\)|(?P<position>\d+)\$|\[(?P<index>\d+)\])?[-#+ 0-9.*]*(?P<verb>[a-zA-Z])"
    r"|\{(?P<field>\w*)[^{}:]*(?::[^{}]*?(?P<type>[a-zA-Z]?))?\}"
    r"|\$\{?(?P<variable>[a-zA-Z_]\w*)\}?"
)
_NUMERIC = frozenset("diufFeEgGxXo")


def apply_format(template: Value, args: list[Value], keywords: dict[str, Value], signs: str) -> Value:
    """The text that a format gives. `signs` are the characters that start its placeholders."""
    named = Value(shape="map", entries={(name,): value for name, value in keywords.items()})
    named = containers.merge(named, args[0]) if len(args) == 1 and args[0].shape != "list" else named
    text, parts, end, count = template.text or HOLE, list[Value](), 0, 0
    for found in (found for found in _PLACEHOLDER.finditer(text) if found[0][0] in signs and found.lastgroup):
        name = found["key"] or found["field"] or found["variable"]
        if name and not name.isdigit():
            value = containers.read(named, (name,))
        else:
            at = int(name) if name else int(number) - 1 if (number := found["position"] or found["index"]) else count
            value, count = args[at] if at < len(args) else derive(args[-1:]), count + 1
        parts += [Value(text=text[end : found.start()]), _convert(value, found["verb"] or found["type"])]
        end = found.end()
    # Where some of the format is unknown, any argument may go there.
    unplaced = derive([*args, named]) if HOLE in text or not parts else derive(args[count:] if count else [])
    rest = [Value(text=text[end:]), *([unplaced] if unplaced.taints else [])]
    return concatenate([*parts, *rest]).add_taints(template.all_taints)


def _convert(value: Value, verb: str | None) -> Value:
    return Value(value.untaint().taints) if verb in _NUMERIC else UNKNOWN if verb == "T" else value
