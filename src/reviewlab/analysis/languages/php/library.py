"""What the commonest calls of PHP and its frameworks do."""

from reviewlab.analysis.languages.library import Library
from reviewlab.core.patterns import NOTHING, Pattern

LIBRARY = Library(
    lengths=("count", "strlen"),
    sequence_type=Pattern(r"string"),  # an array may have any keys
    pure_functions=NOTHING,
    pure_methods=NOTHING,
    error_makers=Pattern(r"([A-Z]\w*)?(Error|Exception)"),
    closers=("fclose", "pclose", "closedir", "proc_close", "gzclose", "ftp_close", "socket_close"),
    substitutes={("strcasecmp", "strcmp"): "case", ("stripos", "strpos"): "case"},
    steps={
        "escape": Pattern(
            r"[eh]|html(specialchars|entities)|strip_tags|add(c?)slashes|rawurlencode|esc_\w+|wp_kses\w*|purify"
        ),
        "case": Pattern(r"(mb_)?strto(lower|upper)"),
        "space": Pattern(r"(mb_)?[lr]?trim"),
        "form": Pattern(r"basename"),
        "type": Pattern(r"absint"),
    },
)
