"""Narrows the search for a changed definition's users to the files that hold the right words."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewlab.analysis.compare.definitions import ChangedDefinition
from reviewlab.analysis.compare.stale_uses import User
from reviewlab.analysis.languages.paths import family_of, module_of
from reviewlab.analysis.languages.registry import language_of, semantics_of, suffixes_like
from reviewlab.core.text import find_words
from reviewlab.rules.rule import ProjectContext


class Users:
    """The files that may use any of the symbols. Each is parsed at most once, and only if it names one."""

    def __init__(self, symbols: Sequence[ChangedDefinition], context: ProjectContext) -> None:
        self._sources, head = context.sources, context.project.head
        suffixes = {ending for symbol in symbols for ending in suffixes_like(symbol.path)}
        paths = sorted(head.paths_with({symbol.top for symbol in symbols}, suffixes))
        included = (path for path in paths if path not in context.excluded)
        self._texts = {path: text for path in included if (text := head.read(path)) is not None}
        words = {word for symbol in symbols for word in (symbol.top, symbol.word, _pick_module_word(symbol))}
        self._by_word: dict[str, set[str]] = defaultdict(set)
        self._by_package: dict[str, set[str]] = defaultdict(set)
        for path, text in self._texts.items():
            for word in find_words(text) & words:
                self._by_word[word].add(path)
            if package_of := semantics_of(path).package_of:
                self._by_package[package_of(path)].add(path)
        self._users: dict[str, User] = {}

    def find(self, symbol: ChangedDefinition) -> Iterator[User]:
        """The files that name a method's class, or any other symbol's module."""
        paths = self._by_word[symbol.top]
        if symbol.owner:
            paths = paths & self._by_word[symbol.word]
        elif symbol.is_removed and (word := _pick_module_word(symbol)):
            module, semantics = module_of(symbol.path), semantics_of(symbol.path)
            # From inside a package, dots alone can lead to it.
            is_package = module == posixpath.dirname(symbol.path) and not semantics.imports_folders
            inside = {path for path in paths if path.startswith(f"{module}/")} if is_package else set()
            beside = paths & self._by_package[semantics.package_of(symbol.path)] if semantics.package_of else set()
            paths = paths & self._by_word[word] | inside | beside | (paths & {symbol.path})
        return (self._open(path) for path in sorted(paths) if family_of(path) == family_of(symbol.path))

    def _open(self, path: str) -> User:
        if path not in self._users:
            language = language_of(path)
            assert language
            document = self._sources.parse(path, language, self._texts[path])
            self._users[path] = User(self._sources.symbols("new").open(path, document), self._sources.symbols("old"))
        return self._users[path]


def _pick_module_word(symbol: ChangedDefinition) -> str:
    """A word that every import of the symbol's module holds, if there is one."""
    module = module_of(symbol.path).rpartition("/")[2]
    is_package = module == semantics_of(symbol.path).package_file
    return "" if is_package else max(sorted(find_words(module)), key=len, default="")
