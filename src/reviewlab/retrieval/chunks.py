"""A file as the index keeps it: what it defines and imports, and chunks that end where its functions do."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from reviewlab.analysis.languages.registry import language_of, semantics_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.language import Import
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.paths import is_lock_file, is_prose, is_source, suffix
from reviewlab.core.secrets.files import holds_secrets, mask_file
from reviewlab.core.text import split_lines
from reviewlab.retrieval.terms import join_terms, make_definition_term

MAX_MEAN_LINE_LENGTH = 200
MAX_CHUNK_LINES = 60
MAX_CHUNKS = 1 << 16  # of one file

_CONSTRUCTORS = ("__new__", "__post_init__")
_PREAMBLE = ("#", "//", "/*", "*", "@")
_OTHER_TEXT = frozenset({
    "toml", "yaml", "yml", "json", "jsonc", "ini", "cfg", "conf", "properties", "xml", "html", "htm", "css", "scss",
    "less", "jinja", "jinja2", "j2", "tmpl", "proto", "graphql", "gql", "prisma", "mod", "cmake", "mk", "pyx", "pxd",
    "dart", "ex", "exs", "erl", "hs", "ml", "clj", "r", "jl", "zig", "nix", "m", "mm", "cxx", "hh", "fs", "zsh", "bat",
    "hcl", "erb", "jsp", "astro", "sol",
})  # fmt: skip
_BARE_NAMES = frozenset({"Makefile", "Dockerfile", "Containerfile", "Jenkinsfile", "Gemfile", "Rakefile", "README"})


def is_eligible(path: str) -> bool:
    """Whether a file may be indexed: it is text by its name, and no secret, lock file or bundle."""
    name = path.rpartition("/")[2]
    if holds_secrets(name) or ".min." in name.lower():
        return False
    is_text = is_prose(name) or suffix(name) in _OTHER_TEXT or name in _BARE_NAMES
    return is_source(name) or (is_text and not is_lock_file(name))


def is_minified(path: str, text: str) -> bool:
    """Whether the lines are too long for code. Prose is often written a paragraph to a line."""
    return len(text) > MAX_MEAN_LINE_LENGTH * (text.count("\n") + 5) and not is_prose(path)


class Symbol(NamedTuple):
    """A named function, class or statement. `owner` is the classes around it, joined by dots."""

    kind: str
    name: str
    owner: str
    start: int
    end: int

    @property
    def label(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    def is_constructor(self, path: str) -> bool:
        is_method = self.kind == "function" and bool(self.owner)
        return is_method and self.name in (
            *_CONSTRUCTORS,
            semantics_of(path).constructor,
            self.owner.rpartition(".")[2],
        )


class Outline(NamedTuple):
    """What a file defines and imports."""

    symbols: Sequence[Symbol] = ()
    imports: Sequence[Import] = ()

    def symbol_at(self, line: int) -> Symbol | None:
        """The innermost symbol that holds this line."""
        return next((symbol for symbol in reversed(self.symbols) if symbol.start <= line <= symbol.end), None)


class Chunk(NamedTuple):
    """A range of lines and its search terms."""

    start: int
    end: int
    terms: str


class IndexedFile(NamedTuple):
    """What the index stores for one file."""

    outline: Outline
    chunks: Sequence[Chunk]


Batch = Mapping[str, tuple[str, str]]  # a path and its text, by key


def parse_batch(batch: Batch) -> dict[str, IndexedFile]:
    """Parses and chunks a batch of files. Running each step over all of them keeps its tables in the CPU's cache."""
    # Masked before it is parsed, so that no name or import can carry a secret into the index either.
    texts = ["" if is_minified(path, text) else mask_file(path, text) for path, text in batch.values()]
    outlines = [_read_outline(path, text) for (path, _), text in zip(batch.values(), texts, strict=True)]
    return dict(zip(batch, map(_chunk_file, outlines, texts), strict=True))


def _chunk_file(outline: Outline, text: str) -> IndexedFile:
    lines = split_lines(text)
    spans = list(_split_spans(outline.symbols, lines))[:MAX_CHUNKS]
    starts = [start for start, _ in spans]
    terms = [join_terms("\n".join(lines[start - 1 : end])) for start, end in spans]
    for symbol in outline.symbols:
        terms[bisect_right(starts, symbol.start) - 1] += f"{make_definition_term(symbol.name)} "
    return IndexedFile(outline, [Chunk(*span, found) for span, found in zip(spans, terms, strict=True) if found])


def preamble_start(lines: Sequence[str], start: int) -> int:
    """The first line of the comments and annotations that stand directly above line `start`."""
    while start > 1 and lines[start - 2].lstrip().startswith(_PREAMBLE):
        start -= 1
    return start


def _read_outline(path: str, text: str) -> Outline:
    if not (language := language_of(path)):
        return Outline()
    try:
        document = Document(language, text)
        symbols = [
            Symbol(found.kind, found.name, found.owner, found.line, found.end_line)
            for found in document.outline
            if found.name
        ]
        return Outline(symbols, document.imports)
    except Unparsable:
        return Outline()


def _split_spans(symbols: Sequence[Symbol], lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    cuts = {1, len(lines) + 1}
    for symbol in symbols:
        if symbol.kind != "statement" or symbol.end - symbol.start > 3:
            cuts |= {preamble_start(lines, symbol.start), min(symbol.end, len(lines)) + 1}
    for start, stop in pairwise(sorted(cuts)):
        while start < stop and not lines[start - 1].strip():
            start += 1
        while start < stop and not lines[stop - 2].strip():
            stop -= 1
        if (length := stop - start) > MAX_CHUNK_LINES:
            windows = -(-length // MAX_CHUNK_LINES)
            edges = [start + length * number // windows for number in range(windows + 1)]
            yield from ((first, following - 1) for first, following in pairwise(edges))
        elif length:
            yield start, stop - 1
