"""Go's format strings."""

from reviewlab.analysis.languages.formats import Formats, Formatter
from reviewlab.core.patterns import Pattern

_PRINTF = Pattern(r"%%|(?P<slot>%[-#0 +]*\d*(?:\.\d*)?[a-zA-Z])|(?P<other>%)")


_FORMATTERS = (
    Formatter(Pattern(r"fmt\.(Fprintf|Appendf)|status\.Errorf|errors\.Wrapf"), _PRINTF, 1),
    Formatter(Pattern(r".*\.(Print|Sprint|Error|Fatal|Panic|Debug|Info|Warn|Warning|Log)f"), _PRINTF),
    Formatter(Pattern(r"fmt\.Fprint(ln)?|status\.Error|errors\.Wrap"), None, 1),
    Formatter(Pattern(r"(fmt|log)\.(Print|Sprint|Fatal|Panic)(ln)?|slog\.(Debug|Info|Warn|Error)|errors\.New"), None),
)

FORMATS = Formats(_FORMATTERS)
