"""Enums, and the switches and chains of `if` that choose by their members.

An enum is a class that is one, a Go type with constants, an object of constants, or a union of string literals or of
types that are tagged with one.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import Declared, TypeAlias, Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.symbol import Symbol, Type
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.syntax.lowering import text as text_of
from reviewlab.core.text import find_words

_MAX_FILES = 40
_TAG = r"""(\w+): ["']([^"'\n]+)["'](?!\s*\|)"""
_SURE_BY_NAMES = 3  # this many labels, all members, identify the enum where the subject's type is unknown


class Enum(NamedTuple):
    """An enum, and the name of each member or the text of each literal."""

    symbol: Declared
    members: tuple[str, ...]


class Dispatch(NamedTuple):
    """A switch or a chain of `if`. `default` runs for any other value; `following` is the statement after it."""

    node: n.Node
    subject: n.Node
    labels: list[n.Node]
    branches: list[n.Block]
    default: n.Block | None
    following: n.Node | None


def read_enum(symbol: Symbol) -> Enum | None:
    members: tuple[str, ...] = ()
    if isinstance(symbol, ClassSymbol):
        members = tuple(symbol.enum_members)
    elif isinstance(symbol, TypeAlias):
        members = _list_literals(symbol.type)
    elif isinstance(symbol, Variable) and symbol.value and symbol.name[:1].isupper():
        keys = tuple(symbol.entries.bindings) if symbol.entries else ()
        is_constant = keys and all(key[:1].isupper() for key in keys)
        members = keys if is_constant else _list_literals(symbol.file.parse_type(symbol.value.text, symbol.value))
    return Enum(symbol, members) if members and isinstance(symbol, Declared) else None


def look_up_enum(file: FileSymbols, name: str) -> Enum | None:
    """The enum of this name. In TypeScript, a type may share its name with an object of constants."""
    return read_enum(file.lookup_dotted(name, file.scope, "type")) or read_enum(file.resolve_name(name))


def list_choices(subject: n.Node, file: FileSymbols) -> tuple[str, ...]:
    """The strings that a value can be, by its type or by that of the union whose tag it is."""
    own = _list_literals(file.type_of(subject))
    return own or (_list_literals(file.type_of(subject.owner)) if isinstance(subject, n.Attribute) else ())


def find_enum(file: FileSymbols, definition: Definition) -> Enum | None:
    """The enum that a statement of the outline declares, or of which it declares a member."""
    constant = file.resolve_name(definition.name) if file.semantics.methods_outside_classes else None
    if isinstance(constant, Variable) and constant.bindings[0].is_final:
        conversion = n.dotted(constant.value.callee) if isinstance(constant.value, n.Call) else ""
        if cls := file.find_class(constant.bindings[0].type or conversion):
            return read_enum(cls)
    return look_up_enum(file, definition.owner or definition.name)


def find_dispatches(enum: Enum, members: Iterable[str]) -> Iterator[tuple[FileSymbols, Dispatch, set[str]]]:
    """Each dispatch of the project that handles all of `members`, with all the members that it handles."""
    members, project = set(members), enum.symbol.file.project
    if not (words := find_words(" ".join(members))):
        return
    paths = project.layout.search(max(sorted(words), key=len), suffixes_like(enum.symbol.path)) or []
    likely = [path for path in paths if words <= find_words(project.layout.read(path) or "")]
    for file in filter(None, map(project.file, likely[:_MAX_FILES])):
        for dispatch, handled in list_file_dispatches(enum, file, words.issubset):
            if members <= handled:
                yield file, dispatch, handled


def list_file_dispatches(
    enum: Enum, file: FileSymbols, may_hold: Callable[[set[str]], bool]
) -> Iterator[tuple[Dispatch, set[str]]]:
    """Each dispatch, with the members that it handles, in the definitions whose words `may_hold` accepts."""
    for definition in file.document.outline:
        if definition.kind != "class" and may_hold(find_words(definition.text)):
            node = file.lower(definition.source)
            for dispatch in _list_dispatches(node) if node else ():
                yield dispatch, _list_handled(dispatch, enum, file)


def _list_literals(type_: Type) -> tuple[str, ...]:
    """A union's string literals, or else the tags of its types: the one field that each sets to a literal."""
    listed = re.fullmatch(r"(?s)(?:\w+\.)?Literal\[(.*?),?\s*\]", type_.text)
    texts = [text.strip() for text in listed[1].split(",")] if listed else [option.text for option in type_.options]
    if all(re.fullmatch(r"([\"']).*\1", text) for text in texts):
        return tuple(text[1:-1] for text in texts)
    tags = [dict(reversed(re.findall(_TAG, _read_declaration(option)))) for option in type_.options]
    shared = [field for field in tags[0] if all(field in own for own in tags)] if tags else []
    return tuple(own[shared[-1]] for own in tags) if shared else ()


def _read_declaration(type_: Type) -> str:
    return text_of(type_.symbol.body.source) if isinstance(type_.symbol, ClassSymbol) else type_.text


def _list_dispatches(root: n.Node) -> Iterator[Dispatch]:
    chained: set[n.Node] = set()
    for node in root.walk():
        if isinstance(node, n.Switch) and node.subject:
            default = next((case.body for case in node.cases if _is_default(case)), None)
            labels = [value for case in node.cases for value in case.values]
            yield Dispatch(node, node.subject, labels, [case.body for case in node.cases], default, _find_next(node))
        elif isinstance(node, n.If) and node not in chained and (chain := _read_chain(node, chained)):
            yield chain


def _is_default(case: n.SwitchCase) -> bool:
    end = case.body.statements[0].offset if case.body.statements else case.end_offset
    header = case.text.encode()[: end - case.offset]
    # In Python, a bare name matches anything.
    is_capture = case.body.source != case.source and re.fullmatch(rb"case \w+( as \w+)?:\s*", header)
    return not case.values or bool(is_capture or re.search(rb"(?<![\w.\"'])default\s*(:|->)", header))


def _find_next(statement: n.Node) -> n.Node | None:
    block = statement.parent
    if not isinstance(block, n.Block):
        return None
    at = block.positions[statement] + 1
    return block.statements[at] if at < len(block.statements) else None


def _read_chain(first: n.If, chained: set[n.Node]) -> Dispatch | None:
    """The tests of one value that follow each other, by `else` or as statements."""
    subject: n.Node | None = None
    labels, branches, last, outermost = [], [], first, first
    link: n.Node | None = first
    while isinstance(link, n.If) and (tests := _read_equalities(link.condition)):
        subject = subject or tests[0][0]
        if any(tested.key != subject.key for tested, _ in tests):
            break
        chained.add(link)
        labels += [label for _, label in tests]
        branches.append(link.then)
        last, outermost = link, link if link.parent is first.parent else outermost
        link = next(iter(link.otherwise.statements), None) if link.otherwise else _find_next(link)
    if not subject or len(branches) < 2:
        return None
    return Dispatch(first, subject, labels, branches, last.otherwise, _find_next(outermost))


def _read_equalities(condition: n.Node) -> list[tuple[n.Node, n.Node]]:
    """Each value and what it is compared with, if the condition is only such comparisons."""
    match condition:
        case n.Operation(op="or"):
            options = [_read_equalities(operand) for operand in condition.operands]
            return [test for option in options for test in option] if all(options) else []
        case n.Operation(op="==" | "is", operands=[subject, label]):
            return [(subject, label)]
        case n.Operation(op="in", operands=[subject, n.Collection(items=labels)]):
            return [(subject, label) for label in labels]
    return []


def _list_handled(dispatch: Dispatch, enum: Enum, file: FileSymbols) -> set[str]:
    type_ = file.type_of(dispatch.subject)
    if isinstance(enum.symbol, ClassSymbol):
        symbols = (file.resolve_name(label.text, label) or file.resolve(label) for label in dispatch.labels)
        if handled := {one.name for one in symbols if one is enum.symbol.enum_members.get(one.name)}:
            return handled
        # Java's labels are bare names, which are looked up in the subject's type.
        is_bare = isinstance(dispatch.node, n.Switch) and file.semantics.implicit_this
        names = {label.id for label in dispatch.labels if isinstance(label, n.Name) and is_bare}
        is_typed = type_.symbol == enum.symbol
    elif isinstance(enum.symbol, Variable) and enum.symbol.entries:
        labels = (label for label in dispatch.labels if isinstance(label, n.Attribute))
        return {label.name for label in labels if file.resolve(label.owner) is enum.symbol}
    else:
        names = {str(label.value) for label in dispatch.labels if isinstance(label, n.Literal)}
        is_typed = set(list_choices(dispatch.subject, file)) == set(enum.members)
    is_untyped = file.semantics.static_types and not (type_ or type_.options or type_.text)
    is_evident = is_untyped and len(names) >= _SURE_BY_NAMES and names <= set(enum.members)
    return names if is_typed or is_evident else set()
