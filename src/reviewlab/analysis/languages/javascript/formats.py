"""JavaScript's format strings."""

import re
from collections.abc import Iterator

from reviewlab.analysis.languages.formats import EXPRESSION, Formats, Formatter, InertString
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import parts, text
from reviewlab.core.patterns import Pattern

_CONSOLE = Pattern(r"%%|(?P<slot>%[sdifoOjc])")
_DOLLAR_FIELD = Pattern(rf"(?<![\\$])\$\{{({EXPRESSION})\}}")
_DOLLARLESS_FIELD = Pattern(rf"(?<![{{$=@#\\])(?<!\\[pPu])\{{({EXPRESSION})\}}")


def _find_inert_strings(node: n.Literal | n.Template) -> Iterator[InertString]:
    if node.grammar_type == "string":
        if fields := [match[1] for match in _DOLLAR_FIELD.finditer(node.text)]:
            yield InertString(node.source, fields, "" if "`" in node.text else f"`{node.text[1:-1]}`")
    elif node.grammar_type == "template_string":
        is_tagged = node.source.parent and node.source.parent.type == "call_expression"
        for piece in [] if is_tagged else parts(node.source, "string_fragment"):
            if fields := [match[1] for match in _DOLLARLESS_FIELD.finditer(text(piece))]:
                yield InertString(piece, fields, re.sub(_DOLLARLESS_FIELD.pattern, r"$\g<0>", text(piece)))


_FORMATTERS = (
    Formatter(Pattern(r"console\.(log|debug|info|warn|error)|util\.format"), _CONSOLE, takes_extras=True),
    Formatter(Pattern(r"(Type|Range)?Error"), None),
)

FORMATS = Formats(_FORMATTERS, _find_inert_strings)
