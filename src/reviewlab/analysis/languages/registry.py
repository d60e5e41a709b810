"""The languages that reviewlab parses. To add one, write its module and list it in `LANGUAGES`."""

from reviewlab.analysis.languages import go, java, javascript, python
from reviewlab.analysis.syntax.language import Language, Semantics
from reviewlab.core.paths import suffix

LANGUAGES = (python.PYTHON, java.JAVA, javascript.JAVASCRIPT, javascript.TYPESCRIPT, javascript.TSX, go.GO)
LANGUAGE_NAMES = tuple(dict.fromkeys(language.name for language in LANGUAGES))
CONSTRUCTOR_NAMES = frozenset(language.semantics.constructor for language in LANGUAGES) - {""}

_BY_SUFFIX = {ending: language for language in LANGUAGES for ending in language.suffixes}
_DEFAULT_SEMANTICS = Semantics()


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(suffix(path))


def semantics_of(path: str) -> Semantics:
    """The semantics of a file's language, or the defaults if it has no parser."""
    return language.semantics if (language := language_of(path)) else _DEFAULT_SEMANTICS


def suffixes_like(path: str) -> tuple[str, ...]:
    """The suffixes of the files that can import this one."""
    own = language_of(path)
    return tuple(ending for ending, language in _BY_SUFFIX.items() if own and language.family == own.family)
