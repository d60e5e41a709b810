"""PHP's tokens, and what makes the hunks of a file parse."""

import re

from reviewlab.analysis.syntax.fragments import complete_braces
from reviewlab.analysis.syntax.lexing import Lexicon

_OPENING_TAG = r"<\?(?i:php\b|=)"
_HTML = rf"(?:\?>|\A(?=.)).*?(?:{_OPENING_TAG}|\Z)"
_LINE_COMMENT = r"(?://|#(?!\[))(?:(?!\?>)[^\n])*+"
_SINGLE_QUOTED = r"'(?:\\.|[^'\\])*+'"
_PLAIN_QUOTED = r'"(?:\\.|[^"\\])*+"'
_INTERPOLATION = rf"""(?:\{{\$|\$\{{)(?:{_SINGLE_QUOTED}|{_PLAIN_QUOTED}|\{{[^{{}}]*+\}}|[^{{}}"'])*+\}}"""
_HEREDOC = r"""<<<[ \t]*["']?(?P<label>\w+)["']?\r?(?=\n).*?\n[ \t]*(?P=label)\b"""

_STRING = rf"""{_HEREDOC}|{_SINGLE_QUOTED}|"(?:\\.|{_INTERPOLATION}|[^"\\])*+"|`(?:\\.|[^`\\])*+`"""
_SIGN = rf"(?s){_HTML}|{_LINE_COMMENT}|/\*.*?(?:\*/|\Z)|{_STRING}|[][(){{}},;]"


def _respell(data: bytes) -> bytes:
    """`<?= $a, $b ?>` with an operator for its commas, and `<?xml` as the text that it is."""
    depth: int | None = None  # of brackets, within such a tag

    def replace(found: re.Match[bytes]) -> bytes:
        nonlocal depth
        sign = found[0]
        if sign.startswith(b"?>") or not found.start() or (sign == b";" and not depth):
            depth = 0 if sign.endswith(b"<?=") else None
        elif depth is not None:
            depth += (sign in b"([{") - (sign in b")]}")
        if depth is None or sign.endswith(b"<?="):
            return sign.replace(b"<?xml", b"< xml")
        return b"^" if sign == b"," and depth == 0 else sign

    return re.sub(_SIGN.encode(), replace, data)


LEXICON = Lexicon(
    comment=rf"{_HTML}|{_LINE_COMMENT}|/\*.*?\*/",
    string=_STRING,
    # Whether a short tag opens code is a setting of the server, and anything may follow a halt.
    escaped_sign=rb"(?i)<\?(?!php\s|=)|__halt_compiler",
    requires_semicolons=True,
    respell=_respell,
)

_METHOD_MODIFIERS = r"(?m)^[ \t]*(?:(?:abstract|final|public|protected|private|static)[ \t]+)+(?=function[ \t]+&?\w)"


def complete(text: str) -> str:
    """Hunks seldom show the opening tag, or the class around a method, which then passes for a function."""
    if not re.search(r"(?m)^[ \t]*(\w+ )*(class|trait|interface|enum) \w", text):
        text = re.sub(_METHOD_MODIFIERS, lambda found: " " * len(found[0]), text)
    first_tag = re.search(r"<\?|\?>", text)
    is_in_code = first_tag[0] == "?>" if first_tag else not re.search(r"(?m)^[ \t]*</?[a-z]", text)
    return complete_braces(f"<?php {text}" if is_in_code and text else text)
