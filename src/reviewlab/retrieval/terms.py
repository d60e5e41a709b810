"""Text to search terms: each identifier whole, and the words that it is made of."""

import re
import string

from reviewlab.core.text import split_words

MAX_IDENTIFIER_LENGTH = 80

_MAX_CACHED = 100_000
_KEPT = (string.ascii_letters + string.digits + "_").encode() + bytes(range(128, 256))
_SEPARATORS_AS_SPACES = bytes(byte if byte in _KEPT else 32 for byte in range(256))
_TOO_COMMON = frozenset({
    "an", "and", "are", "as", "be", "by", "class", "const", "def", "elif", "else", "false", "final", "for", "from",
    "func", "function", "if", "import", "in", "is", "it", "let", "masked", "new", "nil", "none", "not", "null", "of",
    "on", "or", "private", "public", "return", "self", "static", "that", "the", "this", "to", "true", "var", "void",
    "with",
})  # fmt: skip


def identifiers(text: str) -> list[bytes]:
    """The identifiers in a text.

    Translating bytes is several times quicker than a pattern, and this reads every line.
    """
    return text.encode(errors="replace").translate(_SEPARATORS_AS_SPACES).split()


def join_terms(text: str) -> str:
    """A text's terms in one string: `parseHeader(x)` gives `parseheader parse header `."""
    return "".join(map(_TERM_CACHE.__getitem__, identifiers(text)))


def terms(text: str) -> list[str]:
    return join_terms(text).split()


def make_definition_term(name: str) -> str:
    """The term that marks the chunk in which `name` is defined. No text gives a term with a colon."""
    return f"def:{name.lower()}"


def is_distinctive(name: str) -> bool:
    """Whether two things with this name are likely to be the same thing, as with `parse_header` and not `parse`."""
    return len(split_words(name)) > 1 and len(name) > 7


def word_forms(term: str) -> frozenset[str]:
    """A term's inflections: `parsing` gives parse, parses, parsed and parsing, among others that no text will hold."""
    stem = re.sub(r"(ing|ed|es|(?<!s)s|e)$", "", term)
    if not term.isalpha() or len(term) < 4 or len(stem) < 3:
        return frozenset({term})
    return frozenset(stem + ending for ending in ("", "e", "s", "es", "ed", "ing"))


class _TermCache(dict[bytes, str]):
    """A cache of each identifier's terms. It is quicker than `lru_cache`, and is called for every identifier."""

    def __missing__(self, identifier: bytes) -> str:
        if len(self) >= _MAX_CACHED:
            self.clear()
        name = identifier.decode()
        is_name = len(name) <= MAX_IDENTIFIER_LENGTH and not name[0].isdigit()
        words = dict.fromkeys([name.lower(), *split_words(name)] if is_name else ())
        kept = [f"{term} " for term in words if len(term) > 1 and term not in _TOO_COMMON and not term.isdigit()]
        self[identifier] = found = "".join(kept)
        return found


_TERM_CACHE = _TermCache()
