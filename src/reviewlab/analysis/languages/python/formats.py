"""Python's format strings."""

from collections.abc import Iterator

from reviewlab.analysis.languages.formats import EXPRESSION, LOGGER, PERCENT, Formats, Formatter, InertString
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import part, parts, text
from reviewlab.core.patterns import Pattern

_BRACES = Pattern(r"\{\{|\\N\{|(?P<slot>\{(?:![rsa])?(?::[^{}]*)?\})|(?P<other>\{)")
_PYTHON_FIELD = Pattern(
    rf"(?<![{{$%#@])(?<!\\[NpP])\{{({EXPRESSION})=?(?:![rsa])?(?::[<>^,.\d_%+#-]+[a-z%]?|:[dfsx])?\}}"
)


def _find_inert_strings(node: n.Literal | n.Template) -> Iterator[InertString]:
    if node.grammar_type not in ("string", "concatenated_string"):
        return
    for string in parts(node.source, "string") or [node.source]:
        prefix, written = text(part(string, "string_start")).lower(), text(string)
        fields = [] if set(prefix) & set("fbt") else [match[1] for match in _PYTHON_FIELD.finditer(written)]
        # With any other brace, it would not be a valid f-string.
        if fields and written.count("{") == written.count("}") == len(fields):
            yield InertString(string, fields, "f" + written.lstrip("uU"))


_FORMATTERS = (
    Formatter(Pattern(r"\.format"), _BRACES, -1, is_linted=True),
    Formatter(Pattern(rf"{LOGGER}\.(debug|info|warn|warning|error|exception|critical)"), PERCENT, is_linted=True),
    Formatter(Pattern(r"print|(Value|Type|Key|Runtime|NotImplemented|Attribute|OS|IO)Error|Exception"), None),
    Formatter(Pattern(r"(importlib\.)?import_module|__import__|open|sys\.(exit|std(out|err)\.write)"), None),
)

FORMATS = Formats(_FORMATTERS, _find_inert_strings)
