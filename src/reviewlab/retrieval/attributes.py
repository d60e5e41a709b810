"""Finds where the attributes that a change reads are declared and set."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from reviewlab.analysis.references import find_member_line
from reviewlab.analysis.symbols.callers import find_mentioning
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.symbol import UNKNOWN
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_callee, is_overwritten, list_targets
from reviewlab.core.paths import count_shared_folders
from reviewlab.core.text import abridge
from reviewlab.retrieval.abridging import list_heading, place_statement
from reviewlab.retrieval.candidates import Candidate, ChangedSymbol, find_code
from reviewlab.retrieval.corpus import Corpus
from reviewlab.retrieval.resolution import POSSIBLE, may_use
from reviewlab.retrieval.terms import is_distinctive

MAX_ATTRIBUTES = 12  # of one changed file
MAX_ASSIGNMENTS = 4  # of one attribute in one file
MAX_FILES = 6  # that are searched for one attribute, besides its own
MAX_LINES = 36  # of one excerpt
ELSEWHERE = 0.8  # the weight of an assignment outside the file that declares it
COLLABORATOR = 0.5  # the weight of one whose method is called, where a compiler checks that it has the method
_MAX_DECLARATION_LINES = 8
_MAX_SIGNATURE_LINES = 3


class _Read(NamedTuple):
    """An attribute on a changed line, the class that it is read from, and the certainty that it is the one meant."""

    attribute: Variable
    holder: ClassSymbol | None
    strength: float


def find_assignments(
    corpus: Corpus, file: FileSymbols, edited: Sequence[ChangedSymbol], shown: Collection[int]
) -> Iterator[Candidate]:
    """Attributes that are set in one file share an excerpt, since they tend to share a constructor."""
    groups: dict[tuple[str, float], list[tuple[dict[str, None], set[int]]]] = {}
    for attribute, holder, strength in islice(dict.fromkeys(_find_read(corpus, file, edited)), MAX_ATTRIBUTES):
        for home in _list_setting_files(corpus, attribute, holder):
            is_own = home is attribute.file
            places = [*_list_declarations(attribute)] * is_own + [
                *islice(_list_stores(home, attribute, holder), MAX_ASSIGNMENTS)
            ]
            lines = set().union(*(place for place in places if home is not file or max(place) not in shown))
            if not lines:
                continue
            excerpts = groups.setdefault((home.path, strength * (1 if is_own else ELSEWHERE)), [])
            if not excerpts or len(excerpts[-1][1] | lines) > MAX_LINES:
                excerpts.append(({}, set()))
            excerpts[-1][0][f"`{attribute.local_name}`"] = None
            excerpts[-1][1].update(lines)
    for (path, strength), excerpts in groups.items():
        for names, lines in excerpts:
            yield Candidate("attribute", f"places that declare or set {abridge(list(names))}", path, lines, strength)


def _find_read(corpus: Corpus, file: FileSymbols, edited: Sequence[ChangedSymbol]) -> Iterator[_Read]:
    guessed: dict[str, None] = {}
    known: set[str] = set()
    for changed in edited:
        lines = set(changed.lines)
        for node in (node for code in find_code(file, changed) for node in code.walk()):
            if isinstance(node, n.Attribute):
                is_read = find_member_line(node) in lines
            else:
                is_read = isinstance(node, n.Name) and file.semantics.implicit_this and node.line in lines
            if not is_read or is_overwritten(node):
                continue
            found = file.resolve(node)
            if isinstance(found, Variable) and found.owner and not found.is_enum_member:
                known.add(found.name)
                holder = (
                    file.type_of(node.owner).symbol if isinstance(node, n.Attribute) else file.enclosing_class(node)
                )
                yield _Read(found, holder if isinstance(holder, ClassSymbol) else None, _weigh(file, node))
            elif found is UNKNOWN and isinstance(node, n.Attribute) and not is_callee(node):
                guessed[node.name] = None
    for name in islice((name for name in guessed if name not in known and is_distinctive(name)), MAX_ATTRIBUTES):
        if only := _find_only_attribute(corpus, file, name):
            yield _Read(only, None, POSSIBLE)


def _weigh(file: FileSymbols, node: n.Node) -> float:
    member = node.parent
    is_called_on = isinstance(member, n.Attribute) and is_callee(member)
    return COLLABORATOR if is_called_on and file.semantics.static_types else 1


def _find_only_attribute(corpus: Corpus, user: FileSymbols, name: str) -> Variable | None:
    """The attribute of this name, if only one class of the project has one."""
    paths = [path for path in sorted(corpus.paths_with(name.lower())) if may_use(corpus, user.path, path)]
    if len(paths) > MAX_FILES:
        return None
    assigned = rf"(?m)(?:\b(?:self|this)(?:\.|->)|^\s+){re.escape(name)}\s*(?::|=(?!=))"
    files = (corpus.symbols.file(path) for path in paths if re.search(assigned, corpus.source(path).text))
    found = [cls.find_own(name, "value") for file in files if file for cls in file.list_classes()]
    attributes = [one for one in found if isinstance(one, Variable)]
    return attributes[0] if len(attributes) == 1 else None


def _list_setting_files(corpus: Corpus, attribute: Variable, holder: ClassSymbol | None) -> list[FileSymbols]:
    """Its own file, and others that name its class or the subclass that it is read from."""
    own = attribute.path
    if attribute.bindings[0].is_final or not attribute.owner:
        return [attribute.file]
    naming = {path for cls in (attribute.owner, holder) if cls for path in corpus.paths_with(cls.name.lower())}
    paths = corpus.paths_with(attribute.name.lower()) & naming
    others = (path for path in paths if path != own and may_use(corpus, path, own) and not corpus.is_test(path))
    nearest = sorted(others, key=lambda path: (-count_shared_folders(path, own), path))[:MAX_FILES]
    name = re.escape(attribute.name)
    stored = rf"(?:\.|->){name}\s*[-+|?]*=(?!=)" + rf"|\b{name}:" * attribute.file.semantics.methods_outside_classes
    setting = (corpus.symbols.file(path) for path in nearest if re.search(stored, corpus.source(path).text))
    return [attribute.file, *filter(None, islice(setting, 2))]


def _list_declarations(attribute: Variable) -> Iterator[set[int]]:
    """Its declaration outside any method, under its class's first line."""
    first = attribute.bindings[0]
    definition = attribute.file.document.definition_at(attribute.line)
    if attribute.owner and (not definition or definition.kind != "function"):
        last = n.last_line(first.value or first.source)
        yield {attribute.owner.line, *range(attribute.line, last + 1)[:_MAX_DECLARATION_LINES]}


def _list_stores(file: FileSymbols, attribute: Variable, holder: ClassSymbol | None) -> Iterator[set[int]]:
    """Each assignment, under its function's signature, which gives the type and default of a stored parameter."""
    for node in (node for code in find_mentioning(file, attribute.name) for node in code.walk()):
        if not (_stores(file, node, attribute) and (function := node.enclosing(n.Function))):
            continue
        cls = file.enclosing_class(node)
        is_heir = cls and attribute.owner in cls.hierarchy
        if cls and is_heir and holder and cls not in holder.hierarchy and holder not in cls.hierarchy:
            continue  # another branch of the family sets its own
        value = node.value if isinstance(node, n.Assign | n.Keyword) else None
        used = {name.id for name in value.find(n.Name)} if value else set()
        lines = {parameter.line for parameter in function.parameters if parameter.name in used}
        lines.update(list_heading(function)[:_MAX_SIGNATURE_LINES], place_statement(node))
        if isinstance(node, n.Keyword):  # the literal's other fields say nothing of this one
            lines = {node.line, *(line for line in lines if line <= find_statement(node).line)}
        yield lines | {cls.line} if cls and not file.semantics.methods_outside_classes else lines


def _stores(file: FileSymbols, node: n.Node, attribute: Variable) -> bool:
    if isinstance(node, n.Assign):
        targets = (one for one in list_targets(node.target) if n.last_name(one) == attribute.name)
        return any(_is_same(file.resolve(target), attribute) for target in targets)
    # A field of a struct's literal, or of an object initialiser.
    if isinstance(node, n.Keyword) and node.name.lstrip(".") == attribute.name and isinstance(node.parent, n.Call):
        is_field = node.parent.is_new and (file.semantics.methods_outside_classes or node.name[0] == ".")
        return is_field and file.type_of(node.parent).symbol is attribute.owner
    return False


def _is_same(found: object, attribute: Variable) -> bool:
    """Whether it is the attribute, or one that a subclass assigns under its name."""
    owner = found.owner if isinstance(found, Variable) else None
    return isinstance(owner, ClassSymbol) and attribute.owner in owner.hierarchy
