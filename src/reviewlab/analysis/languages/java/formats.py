"""Java's format strings."""

from reviewlab.analysis.languages.formats import LOGGER, Formats, Formatter
from reviewlab.core.patterns import Pattern

_PRINTF = Pattern(r"%[%n]|(?P<slot>%[-#+ 0,(]*\d*(?:\.\d+)?[a-zA-Z])|(?P<other>%|\\u0025)")
_SLF4J = Pattern(r"(?P<other>\\\\\{|\{\d)|(?P<slot>\{\})")
_GUAVA = Pattern(r"(?P<slot>%s)")


_FORMATTERS = (
    Formatter(Pattern(r"String\.format|System\.(out|err)\.(printf|format)"), _PRINTF, fails=True, spreads_arrays=True),
    Formatter(Pattern(r"\.formatted"), _PRINTF, -1, fails=True, spreads_arrays=True),
    Formatter(Pattern(rf"{LOGGER}\.(trace|debug|info|warn|error)"), _SLF4J, takes_cause=True, spreads_arrays=True),
    Formatter(
        Pattern(r"Preconditions\.check(Argument|State|NotNull)"), _GUAVA, 1, takes_extras=True, spreads_arrays=True
    ),
)

FORMATS = Formats(_FORMATTERS)
