"""Format strings: which calls take one, how its placeholders are written, and which strings interpolate."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import Source
from reviewlab.analysis.syntax.queries import is_spread
from reviewlab.core.patterns import Pattern

# In each style, `slot` takes the next argument, and `other` picks its own, so that counting proves nothing.
PERCENT = Pattern(r"%%|(?P<other>%\(|%[-#0 +\d.]*\*)|(?P<slot>%[-#0+]*\d*(?:\.\d+)?[diouxXeEfFgGcrsa])")
# A placeholder in any style, but not a percentage or an escape in a URL.
PLACEHOLDER = Pattern(r"(?<![\w%])%[+#]?(?:\.\d)?[sdvqwrf](?![a-zA-Z\d])|(?<![{$])\{\}")

LOGGER = r"(.*\.)?_?(?i:log|logger|logging)"


class Formatter(NamedTuple):
    """The calls whose path matches `callee`. With no `style`, they show their arguments as they are."""

    callee: Pattern
    style: Pattern | None
    position: int = 0  # of the format among the arguments; -1 if it is the receiver
    fails: bool = False  # with too few arguments
    takes_cause: bool = False  # one more argument may be an exception
    takes_extras: bool = False  # spare arguments are shown too
    spreads_arrays: bool = False  # an array that is the only argument gives all the values
    is_linted: bool = False  # ruff counts the arguments, if there are any


class Format(NamedTuple):
    """A constant format, with its placeholders and the arguments that follow it."""

    formatter: Formatter
    text: str
    slots: list[str]
    arguments: list[n.Node]


def read_format(call: n.Call, language: Language) -> Format | None:
    """The call's format, if it has a constant one and both its placeholders and its arguments can be counted."""
    if all(read_constant(value) is None for value in (call.receiver, *call.args[:2])):
        return None
    path = n.dotted(call.callee) or f".{call.name}"
    formatter = next((known for known in formats_of(language).formatters if known.callee.fullmatch(path)), None)
    if not formatter or formatter.position >= len(call.args):
        return None
    template = read_constant(call.receiver if formatter.position < 0 else call.args[formatter.position])
    if template is None or any(is_spread(arg) for arg in call.args):
        return None
    found = list(formatter.style.finditer(template)) if formatter.style else []
    if any(match.lastgroup == "other" for match in found):
        return None
    slots = [match[0] for match in found if match.lastgroup]
    return Format(formatter, template, slots, call.args[formatter.position + 1 :])


def count_percent_slots(template: str) -> int:
    """How many values the operator `%` needs."""
    return sum(match.lastgroup == "slot" for match in PERCENT.finditer(template))


def read_constant(node: n.Node | None) -> str | None:
    """The text of a string literal, or of a sum of them."""
    if isinstance(node, n.Operation) and node.op == "+":
        pieces = [piece for operand in node.operands if (piece := read_constant(operand)) is not None]
        return "".join(pieces) if len(pieces) == len(node.operands) else None
    return node.value if isinstance(node, n.Literal) and isinstance(node.value, str) else None


class InertString(NamedTuple):
    """A string with `fields` that it does not interpolate. `repaired` is its text as one that does."""

    source: Source
    fields: list[str]
    repaired: str


EXPRESSION = r"[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*|\[[^][{}\n]+\]|\([^{}\n]*\))*"


class Formats(NamedTuple):
    """A language's calls that take a format, and the parts of a string that are written as if they interpolated."""

    formatters: tuple[Formatter, ...] = ()
    find_inert_strings: Callable[[n.Literal | n.Template], Iterable[InertString]] = lambda _: ()


def formats_of(language: Language) -> Formats:
    return language.load("formats") or Formats()
