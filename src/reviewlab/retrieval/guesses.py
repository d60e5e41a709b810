"""Finds a reference's definition by its name, where the symbol layer has no answer."""

from typing import NamedTuple

from reviewlab.analysis.languages.paths import module_of
from reviewlab.core.paths import count_shared_folders
from reviewlab.retrieval.chunks import Symbol
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.excerpts import QuotedFile, Reference
from reviewlab.retrieval.resolution import NO, may_use, rate_reference

MAX_DEFINING_FILES = 3  # files considered for one name


def resolve_alias(source: QuotedFile, reference: Reference) -> str:
    """The name of what a reference means, where an import gave it another."""
    for imported in source.outline.imports if reference.qualifier is None else ():
        if imported.alias == reference.name and imported.name not in ("", "default"):
            return imported.name
    return reference.name


class Resolved(NamedTuple):
    """A definition, and how certain it is to be the one meant."""

    certainty: float
    path: str
    symbol: Symbol


def guess_definitions(corpus: Corpus, source: QuotedFile, reference: Reference) -> list[Resolved]:
    """The likeliest definitions by name: none if there are many, and for a class that is called, its constructor."""

    def order(path: str) -> tuple[bool, int, str]:
        return module_of(path).rpartition("/")[2] not in source.words, -count_shared_folders(source.path, path), path

    name = resolve_alias(source, reference)
    paths = sorted((path for path in corpus.paths_defining(name) if may_use(corpus, source.path, path)), key=order)
    found = [
        Resolved(rate_reference(corpus, source, reference, path, symbol), path, symbol)
        for path in dict.fromkeys([source.path] * (source.path in paths) + paths[:MAX_DEFINING_FILES])
        for symbol in corpus.symbols_named(name, path)
        if not symbol.is_constructor(path)
    ]
    best = max((match.certainty for match in found), default=NO)
    found = _filter_overloads(corpus, source, reference, [match for match in found if match.certainty == best > NO])
    if len(found) == 1 and reference.is_call and found[0].symbol.kind == "class":
        _, path, cls = found[0]
        members = (symbol for symbol in corpus.outline(path).symbols if symbol.owner == cls.label)
        constructors = [Resolved(best, path, member) for member in members if member.is_constructor(path)]
        return _filter_overloads(corpus, source, reference, constructors)[:1] or found
    return [match._replace(certainty=best / len(found) ** 0.5) for match in found] if len(found) <= 2 else []


def _filter_overloads(
    corpus: Corpus, source: QuotedFile, reference: Reference, found: list[Resolved]
) -> list[Resolved]:
    """The overloads that take as many arguments as are given."""
    if len(found) < 2:
        return found
    given = source.argument_count(reference.name, reference.line)
    counts = (corpus.source(path).argument_count(symbol.name, symbol.start) for _, path, symbol in found)
    return [match for match, count in zip(found, counts, strict=True) if count == given] or found
