"""Finds the syntax and standard library names that are newer than a project's oldest supported release."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.platform import Minimum, Platform, Version, load_platform
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import Source, line
from reviewlab.analysis.syntax.queries import is_callee


class Usage(NamedTuple):
    """A use of something that came with the release `since`. A fatal one stops the build, or the file from loading."""

    name: str
    since: Version
    line: int
    is_fatal: bool


def find_newer_usages(
    version: ParsedFile, functions: Sequence[n.Function], lines: Sequence[int], minimum: Minimum
) -> Iterator[Usage]:
    """The usages on these lines, which are in ascending order. `functions` hold the code on them."""
    platform = load_platform(version.document.language)

    def is_newer(since: Version) -> bool:
        return since[: len(minimum.version)] > minimum.version

    chosen = set(lines)
    if is_newer(platform.newest_syntax) and not minimum.is_transpiled:
        for source in _walk_lines(version.document.root, lines):
            if (feature := platform.find_syntax(source)) and is_newer(feature.since):
                yield Usage(feature.name, feature.since, line(source), is_fatal=True)
    iterables = {name: feature for name, feature in platform.iterables.items() if is_newer(feature.since)}
    for loop in (loop for function in functions if iterables for loop in function.find(n.Loop) if loop.line in chosen):
        if loop.iterable and (feature := iterables.get(version.symbols.type_of(loop.iterable).symbol.external_name)):
            yield Usage(feature.name, feature.since, loop.line, is_fatal=True)
    if minimum.library == "unknown":
        return
    library = {name: since for name, since in platform.library.items() if is_newer(since)}
    is_fatal = minimum.library == "enforced"
    for imported in (imported for imported in version.document.imports if imported.line in chosen):
        for name in filter(library.__contains__, (imported.module, f"{imported.module}.{imported.name}")):
            yield Usage(f"`{name}`", library[name], imported.line, is_fatal)
    builtins = {name: since for name, since in platform.builtins.items() if is_newer(since)}
    words = {name.replace("#", ".").rpartition(".")[2] for name in (*library, *builtins)}
    for node in (node for function in functions for node in function.walk()):
        if isinstance(node, n.Name | n.Attribute) and n.last_name(node) in words and node.end_line in chosen:
            name = _identify(node, version.symbols, platform)
            if name in builtins and is_callee(node) and not version.symbols.package.member(name):
                yield Usage(f"`{name}`", builtins[name], node.line, is_fatal=True)
            elif name in library and (isinstance(node, n.Attribute) or is_callee(node)):
                yield Usage(f"`{name.replace('#', '.').lstrip('.')}`", library[name], node.end_line, is_fatal)


def _walk_lines(root: Source, lines: Sequence[int]) -> Iterator[Source]:
    """The nodes that begin on one of the lines."""
    pending = [root]
    while pending:
        source = pending.pop()
        at = bisect_left(lines, first := line(source))
        if at < len(lines) and lines[at] <= source.end_point[0] + 1:
            if lines[at] == first:
                yield source
            pending += reversed(source.named_children)


def _identify(node: n.Name | n.Attribute, file: FileSymbols, platform: Platform) -> str:
    """A name as `Platform.library` would list it."""
    symbol = file.resolve(node)
    if isinstance(node, n.Name) or symbol.external_name in platform.library:
        return symbol.external_name
    if not is_callee(node):
        return ""
    owner = file.type_of(node.owner).symbol.external_name
    if owner and (name := f"{platform.name_type(owner)}#{node.name}") in platform.library:
        return name
    is_builtin = owner.partition(".")[0] in (*file.scoping.literal_types.values(), *file.scoping.builtins)
    path = n.dotted(node.owner)
    is_imported = path and any(imported.alias == path.partition(".")[0] for imported in file.document.imports)
    is_foreign = symbol or path == "self" or is_imported
    return f"#{node.name}" if is_builtin or not is_foreign else ""
