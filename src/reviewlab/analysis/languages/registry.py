"""The languages that reviewlab parses. To add one, write its folder and list it in `LANGUAGES`."""

from typing import NamedTuple

from reviewlab.analysis.syntax.language import Language, Semantics, list_tables, load_constant
from reviewlab.core.paths import suffix


class Entry(NamedTuple):
    """What is known of a language before its folder is imported. Its `Language` is `constant` in `syntax.py`."""

    name: str
    family: str
    constant: str
    suffixes: tuple[str, ...]
    interpreters: tuple[str, ...] = ()  # as a shebang names them

    def load(self) -> Language:
        language: Language = load_constant(self.family, "syntax", self.constant)
        return language


LANGUAGES = (
    Entry("Python", "python", "PYTHON", ("py", "pyi", "pyw"), ("python", "pypy", "uv", "pipx")),
    Entry("Java", "java", "JAVA", ("java",), ("java",)),
    Entry("JavaScript", "javascript", "JAVASCRIPT", ("js", "jsx", "mjs", "cjs"), ("node", "nodejs", "zx")),
    Entry("TypeScript", "javascript", "TYPESCRIPT", ("ts", "mts", "cts"), ("deno", "bun", "ts-node", "tsx")),
    Entry("TypeScript", "javascript", "TSX", ("tsx",)),
    Entry("Go", "go", "GO", ("go",)),
    Entry("C#", "csharp", "CSHARP", ("cs",)),
    Entry("PHP", "php", "PHP", ("php", "phtml"), ("php",)),
)

_BY_SUFFIX = {ending: entry for entry in LANGUAGES for ending in entry.suffixes}
_DEFAULT_SEMANTICS = Semantics()


def entry_of(path: str) -> Entry | None:
    return _BY_SUFFIX.get(suffix(path))


def language_of(path: str) -> Language | None:
    return entry.load() if (entry := entry_of(path)) else None


def semantics_of(path: str) -> Semantics:
    """The semantics of a file's language, or the defaults if it has no parser."""
    return language.semantics if (language := language_of(path)) else _DEFAULT_SEMANTICS


def suffixes_like(path: str) -> tuple[str, ...]:
    """The suffixes of the files that can import this one."""
    own = entry_of(path)
    return tuple(ending for ending, entry in _BY_SUFFIX.items() if own and entry.family == own.family)


def languages_with(*tables: str) -> tuple[str, ...]:
    """The names of the languages that supply all these tables. None of them is imported."""
    return tuple(dict.fromkeys(entry.name for entry in LANGUAGES if list_tables(entry.family).issuperset(tables)))
