"""The Python modules of one revision: which file an import leads to, and which files the checker needs."""

import posixpath
import re
import sys
from collections import defaultdict, deque
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from reviewlab.analysis.languages.python.modules import find_tops
from reviewlab.analysis.symbols.layout import Layout, list_ancestors
from reviewlab.analysis.types.checker import UNKNOWN_MODULE, Program
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import Tree
from reviewlab.git.offline import find_repository
from reviewlab.git.repository import GitError
from reviewlab.git.trees import is_plain

MAX_DEPTH = 6  # imports between a changed file and one that is loaded for it
_FULL_DEPTH = 2  # from here on, only the imports of base classes and of names that the change uses are followed
MAX_FILES, MAX_CHARACTERS = 200, 2_000_000  # of unchanged files

# Not a parser: an import too many costs a file's loading, and one too few leaves a type unknown.
_IMPORT = Pattern(r"\n[ \t]*(?:from +([.\w]+) +import\b *(\([^()]*\)|(?:.*\\\r?\n)*.*)|import +([\w., ]+))")
_BUILD_FILES = (
    ".gitignore", ".gitmodules", "setup.py", "pyproject.toml", "Cargo.toml", "Makefile", "CMakeLists.txt",
    "meson.build",
)  # fmt: skip


class Import(NamedTuple):
    """`module` as it is written, with any leading dots, and the names taken from it."""

    module: str
    names: list[str]


def list_imports(text: str) -> Iterator[Import]:
    for found in _IMPORT.finditer(f"\n{text}"):
        if found[1]:
            yield Import(found[1], re.findall(r"\w+|\*", re.sub("#.*", "", found[2])))
        else:
            yield from (Import(part.split()[0], []) for part in found[3].split(",") if part.strip())


def is_standard(module: str) -> bool:
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names or top in ("annotationlib", "compression")  # newer than our own Python may be


def is_portable(path: str) -> bool:
    """Whether a path is safe to write under a scratch folder on any system."""
    return is_plain(path) and path.isprintable() and not re.search(r"[\\:]", path)


class Modules:
    """The modules of `tree`, with the `changed` texts over them. A text of None is not known.

    A module's stem is its path without the suffix; a package's is its folder.
    """

    def __init__(self, tree: Tree, changed: Mapping[str, str | None], excluded: Container[str]) -> None:
        self.is_complete = find_repository(tree) is not None
        self.paths = {*tree.blob_ids(), *changed}
        self._tree = tree
        self._excluded = excluded
        self._layout = Layout(tree, changed, excluded)
        self._texts = dict(changed)
        self._gathered: dict[str, str] = {}
        self._roots: dict[tuple[str, str], str | None] = {}
        self._sources = {path for path in self.paths if path.endswith((".py", ".pyi")) and is_portable(path)}
        parents = {posixpath.dirname(path) for path in self._sources}
        self._folders = parents | {folder for parent in parents for folder in list_ancestors(parent)}

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = self._layout.read(path)
        return self._texts[path]

    def list_read(self) -> list[str]:
        return [text for text in self._texts.values() if text]

    def search(self, words: Collection[str], suffixes: Collection[str] = ("py", "pyi")) -> dict[str, str]:
        """The texts that hold any of the words, by path. In a clone that lacks blobs, only those already read."""
        try:
            paths = self._tree.paths_with(words, suffixes)
        except GitError:
            paths = list(self._texts)
        return {path: text for path in paths if (text := self.read(path)) and any(word in text for word in words)}

    def find_file(self, stem: str) -> str | None:
        """A module's source. A stub may be out of date, so it counts only where there is no other."""
        names = (f"{stem}/__init__.py".lstrip("/"), f"{stem}.py", f"{stem}/__init__.pyi", f"{stem}.pyi")
        return next((name for name in names if name in self._sources), None)

    def is_package(self, folder: str) -> bool:
        return f"{folder}/__init__.py" in self._sources

    def exists(self, stem: str) -> bool:
        return stem in self._folders or self.find_file(stem) is not None

    def may_be_built(self, stem: str) -> bool:
        """Whether a missing module is a link, or a file that says what is built, ignored or a submodule names it."""
        name = re.escape(posixpath.basename(stem))
        if any(self._tree.read(path) is not None for path in (stem, f"{stem}.py") if path not in self._excluded):
            return True
        # Those files name each package anyway.
        for folder in [] if name in stem.split("/")[:-1] else list_ancestors(stem):
            for file in (posixpath.join(folder, file) for file in _BUILD_FILES):
                mention = rf"(?m)^/?{name}\b|[./]{name}\b|\b{name}\.py|['\"]{name}['\"]"
                if re.search(mention, self.read(file) or ""):
                    return True
        return False

    def find_stem(self, module: str, importer: str) -> str | None:
        """Where the project would have a module, whether or not it does. None for one from outside the project."""
        name = module.lstrip(".")
        if dots := len(module) - len(name):
            root = next(iter(list_ancestors(importer)[dots - 1 :]), None)
        else:
            root = self._find_root(name.partition(".")[0], importer)
        return None if root is None else posixpath.join(root, *filter(None, name.split(".")))

    def _find_root(self, top: str, importer: str) -> str | None:
        """The folder from which a top-level name is imported, if it is the project's."""
        if (key := (top, posixpath.dirname(importer))) not in self._roots:
            tops = () if is_standard(top) else find_tops(self._layout, top, importer)
            self._roots[key] = next((root for root, _ in tops if self.exists(posixpath.join(root, top))), None)
        return self._roots[key]

    @cached_property
    def top_packages(self) -> dict[str, list[str]]:
        """The folders that hold a package which is in no other, by the package's name."""
        roots = defaultdict(list)
        for folder in filter(self.is_package, self._folders):
            if not any(map(self.is_package, list_ancestors(folder))):
                roots[posixpath.basename(folder)].append(posixpath.dirname(folder))
        return roots

    @cached_property
    def top_names(self) -> set[str]:
        """The names under which some folder on the search path would supply a module."""
        outside = (path for path in self._sources if not self.is_package(posixpath.dirname(path)))
        return {*self.top_packages, *(posixpath.basename(path).partition(".")[0] for path in outside)}

    def has_unknown_names(self, path: str, seen: tuple[str, ...] = ()) -> bool:
        """Whether a module, or one from which it imports `*`, was not gathered, or hides its names from ty."""
        if (text := self._gathered.get(path)) is None or len(seen) >= MAX_DEPTH or (seen and "globals()" in text):
            return True
        if "sys.modules[__name__] = " in text:
            return True
        stems = (self.find_stem(module, path) for module, names in list_imports(text) if "*" in names)
        files = [stem and self.find_file(stem) for stem in stems]
        return any(not file or self.has_unknown_names(file, (*seen, path)) for file in files if file not in seen)

    def is_plain_module(self, stem: str) -> bool:
        """Whether a module's name is sure to mean the module, and not what it or its package puts in its place."""
        package, name = posixpath.split(stem)
        if not (file := self.find_file(stem)) or (own := self.read(file)) is None or "sys.modules" in own:
            return False
        around = self.read(f"{package}/__init__.py") if self.is_package(package) else ""
        return around is not None and not re.search(rf"(?<![.\w]){name}\b|import \*|globals\(\)", around)

    def import_submodules(self, path: str, text: str) -> str:
        """The text, and an import of each `a.b.c` that it uses but leaves to other files to import."""
        names = set()
        for top in set(re.findall(r"\nimport (\w+)[\w.]*\s*$", f"\n{text}", re.MULTILINE)):
            if (root := self._find_root(top, path)) is None:
                continue
            for chain in set(re.findall(rf"{top}(?<![.\w]{top})((?:\.\w+)+)\.\w", text)):
                name = top
                for part in chain.split(".")[1:]:
                    if not self.is_plain_module(posixpath.join(root, *name.split("."), part)):
                        break
                    names.add(name := f"{name}.{part}")
        return text + "".join(f"\nimport {name}" for name in sorted(names))

    def gather(self, paths: Mapping[str, str], also: Iterable[str] = ()) -> Program:
        """The texts in `paths`, the files at `also`, and what they import, nearest first. The rest is unknown."""
        paths = {path: self.import_submodules(path, text) for path, text in paths.items()}
        texts: dict[str, str] = {}
        roots_by_name: dict[str, set[str | None]] = defaultdict(set)
        pending = deque([*((path, 0) for path in paths), *((path, MAX_DEPTH) for path in also)])
        depths: dict[str, int] = {}
        files, characters = 0, 0
        taken: set[str] = set()  # which a package may only pass on
        wanted = {"*", *re.findall(r"\w+", "\n".join(paths.values()))}
        while pending:
            path, depth = pending.popleft()
            if depths.get(path, depth + 1) <= depth or path not in self._sources:
                continue
            depths[path] = depth
            has_room = path in texts or (depth <= MAX_DEPTH and files < MAX_FILES and characters < MAX_CHARACTERS)
            if (text := paths[path] if path in paths else self.read(path) if has_room else None) is None:
                continue
            if depth and path not in texts:
                files, characters = files + 1, characters + len(text)
            texts[path] = text
            pending += ((f"{folder}/__init__.py", depth + 1) for folder in list_ancestors(path))
            imports = list(list_imports(text))
            wanted.update(re.findall(r"\w+", " ".join(re.findall(r"\nclass \w+\(([^)]*)", text))))
            if depth >= _FULL_DEPTH:
                needed = wanted | taken if path.endswith("__init__.py") else wanted
                imports = [one for one in imports if needed.intersection(one.names or one.module.split(".")[-1:])]
            taken.update(name for one in imports for name in one.names)
            pending += ((file, depth + 1) for file in self._follow_imports(path, imports, roots_by_name))
        self._gathered = dict(texts)
        texts |= {path: UNKNOWN_MODULE for path in depths if path not in texts}
        return self._make_program(texts, paths, roots_by_name)

    def _follow_imports(
        self, path: str, imports: list[Import], roots_by_name: dict[str, set[str | None]]
    ) -> Iterator[str]:
        for module, names in imports:
            if (top := module.partition(".")[0]) and not is_standard(top):
                roots_by_name[top].add(root := self._find_root(top, path))
                if root is not None and (package := self.find_file(posixpath.join(root, top))):
                    yield package
            if (stem := self.find_stem(module, path)) is not None:
                yield from filter(None, (self.find_file(f"{stem}/{name}".strip("/")) for name in ("", *names)))

    def _make_program(
        self, texts: dict[str, str], paths: Collection[str], roots_by_name: dict[str, set[str | None]]
    ) -> Program:
        written = {folder for path in texts for folder in list_ancestors(path)}
        used = {root for roots in roots_by_name.values() for root in roots if root is not None}
        for path in paths:
            used.update([posixpath.dirname(folder) for folder in list_ancestors(path) if self.is_package(folder)][-1:])
        # A file is named from the first root that holds it, and its relative imports need its whole package.
        roots = sorted((used & written) | {""}, key=lambda root: (self.is_package(root), -len(root), root))
        # The checker has one search path, and a monorepo may have one for each service.
        ambiguous = []
        for name, found in sorted(roots_by_name.items()):
            stems = {root: posixpath.join(root, name) for root in roots}
            suppliers = {root for root, stem in stems.items() if stem in written or self.find_file(stem) in texts}
            if len(found) > 1 or suppliers - found:
                ambiguous.append(name)
        return Program(texts, roots, ambiguous)
