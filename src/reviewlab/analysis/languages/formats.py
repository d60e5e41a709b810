"""Format strings: which calls take one, how its placeholders are written, and which strings interpolate."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.lowering import Source, part, parts, text
from reviewlab.analysis.syntax.queries import is_spread
from reviewlab.core.patterns import Pattern

# In each style, `slot` takes the next argument, and `other` picks its own, so that counting proves nothing.
_PERCENT = Pattern(r"%%|(?P<other>%\(|%[-#0 +\d.]*\*)|(?P<slot>%[-#0+]*\d*(?:\.\d+)?[diouxXeEfFgGcrsa])")
_BRACES = Pattern(r"\{\{|\\N\{|(?P<slot>\{(?:![rsa])?(?::[^{}]*)?\})|(?P<other>\{)")
_JAVA = Pattern(r"%[%n]|(?P<slot>%[-#+ 0,(]*\d*(?:\.\d+)?[a-zA-Z])|(?P<other>%|\\u0025)")
_SLF4J = Pattern(r"(?P<other>\\\\\{|\{\d)|(?P<slot>\{\})")
_GUAVA = Pattern(r"(?P<slot>%s)")
_GO = Pattern(r"%%|(?P<slot>%[-#0 +]*\d*(?:\.\d*)?[a-zA-Z])|(?P<other>%)")
_CONSOLE = Pattern(r"%%|(?P<slot>%[sdifoOjc])")
# A placeholder in any style, but not a percentage or an escape in a URL.
PLACEHOLDER = Pattern(r"(?<![\w%])%[+#]?(?:\.\d)?[sdvqwrf](?![a-zA-Z\d])|(?<![{$])\{\}")

_LOGGER = r"(.*\.)?_?(?i:log|logger|logging)"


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


_FORMATTERS = {
    "python": (
        Formatter(Pattern(r"\.format"), _BRACES, -1, is_linted=True),
        Formatter(Pattern(rf"{_LOGGER}\.(debug|info|warn|warning|error|exception|critical)"), _PERCENT, is_linted=True),
        Formatter(Pattern(r"print|(Value|Type|Key|Runtime|NotImplemented|Attribute|OS|IO)Error|Exception"), None),
        Formatter(Pattern(r"(importlib\.)?import_module|__import__|open|sys\.(exit|std(out|err)\.write)"), None),
    ),
    "java": (
        Formatter(
            Pattern(r"String\.format|System\.(out|err)\.(printf|format)"), _JAVA, fails=True, spreads_arrays=True
        ),
        Formatter(Pattern(r"\.formatted"), _JAVA, -1, fails=True, spreads_arrays=True),
        Formatter(Pattern(rf"{_LOGGER}\.(trace|debug|info|warn|error)"), _SLF4J, takes_cause=True, spreads_arrays=True),
        Formatter(
            Pattern(r"Preconditions\.check(Argument|State|NotNull)"), _GUAVA, 1, takes_extras=True, spreads_arrays=True
        ),
    ),
    "javascript": (
        Formatter(Pattern(r"console\.(log|debug|info|warn|error)|util\.format"), _CONSOLE, takes_extras=True),
        Formatter(Pattern(r"(Type|Range)?Error"), None),
    ),
    "go": (
        Formatter(Pattern(r"fmt\.(Fprintf|Appendf)|status\.Errorf|errors\.Wrapf"), _GO, 1),
        Formatter(Pattern(r".*\.(Print|Sprint|Error|Fatal|Panic|Debug|Info|Warn|Warning|Log)f"), _GO),
        Formatter(Pattern(r"fmt\.Fprint(ln)?|status\.Error|errors\.Wrap"), None, 1),
        Formatter(
            Pattern(r"(fmt|log)\.(Print|Sprint|Fatal|Panic)(ln)?|slog\.(Debug|Info|Warn|Error)|errors\.New"), None
        ),
    ),
}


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
    formatter = next((known for known in _FORMATTERS[language.family] if known.callee.fullmatch(path)), None)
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
    return sum(match.lastgroup == "slot" for match in _PERCENT.finditer(template))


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


_EXPRESSION = r"[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*|\[[^][{}\n]+\]|\([^{}\n]*\))*"
_PYTHON_FIELD = Pattern(
    rf"(?<![{{$%#@])(?<!\\[NpP])\{{({_EXPRESSION})=?(?:![rsa])?(?::[<>^,.\d_%+#-]+[a-z%]?|:[dfsx])?\}}"
)
_DOLLAR_FIELD = Pattern(rf"(?<![\\$])\$\{{({_EXPRESSION})\}}")
_DOLLARLESS_FIELD = Pattern(rf"(?<![{{$=@#\\])(?<!\\[pPu])\{{({_EXPRESSION})\}}")


def find_inert_strings(node: n.Literal | n.Template, language: Language) -> Iterator[InertString]:
    """The parts of a string that are written as if they interpolated."""
    if language.family == "python" and node.grammar_type in ("string", "concatenated_string"):
        yield from _find_unprefixed(node.source)
    elif language.family == "javascript" and node.grammar_type == "string":
        if fields := [match[1] for match in _DOLLAR_FIELD.finditer(node.text)]:
            yield InertString(node.source, fields, "" if "`" in node.text else f"`{node.text[1:-1]}`")
    elif language.family == "javascript" and node.grammar_type == "template_string":
        is_tagged = node.source.parent and node.source.parent.type == "call_expression"
        for piece in [] if is_tagged else parts(node.source, "string_fragment"):
            if fields := [match[1] for match in _DOLLARLESS_FIELD.finditer(text(piece))]:
                yield InertString(piece, fields, re.sub(_DOLLARLESS_FIELD.pattern, r"$\g<0>", text(piece)))


def _find_unprefixed(source: Source) -> Iterator[InertString]:
    for string in parts(source, "string") or [source]:
        prefix, written = text(part(string, "string_start")).lower(), text(string)
        fields = [] if set(prefix) & set("fbt") else [match[1] for match in _PYTHON_FIELD.finditer(written)]
        # With any other brace, it would not be a valid f-string.
        if fields and written.count("{") == written.count("}") == len(fields):
            yield InertString(string, fields, "f" + written.lstrip("uU"))
