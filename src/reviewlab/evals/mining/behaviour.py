"""Whether a fix mends behaviour, judged by comparing the syntax before and after it."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from reviewlab.evals.mining.edits import CodeChange, FileEdit, diff_lines
from reviewlab.evals.mining.syntax import END, ENTRY, Element, Syntax, read_syntax
from reviewlab.grading.places import DiffBlock

NO_BEHAVIOUR = "it changes only types, messages, logging or imports"
REFACTORING = "it only renames or rearranges code"
FEATURE = "it adds a feature"

_MAX_GROWTH = 60  # in elements; some eight lines
_CONSTANT = re.compile(r"""\b\d+\b|"[^"]*"|'[^']*'|\.[A-Z]\w+(?=[,)])""")
_NAMED = ("Name", "Attribute", "Function", "Parameter", "Keyword")


class FixedFile(NamedTuple):
    """A file of a fix: the `blocks` that change what it does, and the old lines of the `definitions` around them."""

    file: FileEdit
    blocks: list[DiffBlock]
    definitions: list[range]


class Behaviour(NamedTuple):
    """Why a change is no fix of behaviour, if it is not; or else its `files`, and the names it brings and drops."""

    doubt: str = ""
    files: tuple[FixedFile, ...] = ()
    new_names: frozenset[str] = frozenset()
    dropped_names: frozenset[str] = frozenset()


def compare_behaviour(fix: CodeChange, *, may_add: bool = False) -> Behaviour:
    """Judges a fix. With `may_add`, as when it reverts a removal, new code is not taken for a feature."""
    files, old, new = [], [], []
    for file in (file for file in fix if not all(map(file.is_imports, file.blocks))):
        if not (sides := read_syntax(file)):
            return Behaviour("it cannot be parsed")
        if _list_keys(sides[0].elements) != _list_keys(sides[1].elements):
            files.append(FixedFile(file, _find_blocks(file, *sides), sides[0].definitions))
            old += sides[0].elements
            new += sides[1].elements
    if not files:
        return Behaviour(NO_BEHAVIOUR)
    if _is_rename(old, new) or _moves_variables(old, new):
        return Behaviour(REFACTORING)
    if not may_add and (_is_feature(old, new) or all(_extends_a_list(held) for held in files)):
        return Behaviour(FEATURE)
    before, after = _collect_names(old), _collect_names(new)
    return Behaviour("", tuple(files), frozenset(after - before), frozenset(before - after))


def _list_keys(elements: Iterable[Element]) -> list[str]:
    return [element.key for element in elements]


def _collect_names(elements: Iterable[Element]) -> set[str]:
    return {element.value.lstrip("?$") for element in elements if element.kind in ("Name", "Attribute", "Keyword")}


def _find_blocks(file: FileEdit, old: Syntax, new: Syntax) -> list[DiffBlock]:
    def list_within(side: Syntax, start: int, end: int) -> list[str]:
        return _list_keys(element for element in side.elements if element.line < end and start <= element.end_line)

    differing = [block for block in file.blocks if list_within(old, *block[:2]) != list_within(new, *block[2:])]
    # Otherwise a statement has only gone into a block, or out of one.
    return differing or [block for block in file.blocks if not file.is_imports(block)]


def _is_rename(old: list[Element], new: list[Element]) -> bool:
    """Whether names that it declares are replaced throughout by new ones, and nothing else changes."""
    if len(old) != len(new):
        return False
    changed = [(one, other) for one, other in zip(old, new, strict=True) if one.key != other.key]
    if not all(one.kind == other.kind and one.kind in _NAMED for one, other in changed):
        return False
    renamed = {(one.value, other.value) for one, other in changed}
    before, after = ({element.value for element in side if element.kind in _NAMED} for side in (old, new))
    declared = _find_variables(old) | {element.value for element in old if element.kind in ("Function", "Parameter")}
    return all(was in declared and was not in after and now not in before for was, now in renamed)


def _find_variables(elements: list[Element]) -> set[str]:
    pairs = pairwise(elements)
    return {name.value for store, name in pairs if store.kind in ("Assign", "Loop") and name.kind == "Name"}


def _moves_variables(old: list[Element], new: list[Element]) -> bool:
    """Whether it only extracts or inlines variables: without those, the same elements are there."""
    variables = _find_variables(old) ^ _find_variables(new)
    before, after = ({element.key for element in side if element.kind != "Assign"} for side in (old, new))
    moved = {f"Name {name}" for name in variables} - (before & after)
    flow_before, flow_after = (Counter(one.key for one in side if one.kind in ("Jump", END)) for side in (old, new))
    return bool(moved) and before - moved == after - moved and flow_before == flow_after


def _is_feature(old: list[Element], new: list[Element]) -> bool:
    """Whether it adds a function, a parameter of one, a case of a switch, only entries of a table, or much code."""
    before, after = (Counter(map(_describe_interface, side)) for side in (old, new))
    if any(kind and number > before[kind] for kind, number in after.items()) or len(new) - len(old) > _MAX_GROWTH:
        return True
    blocks = diff_lines(_list_keys(old), _list_keys(new))
    added = {element.kind for block in blocks for element in new[block.new_start - 1 : block.new_end - 1]}
    return all(block.old_start == block.old_end for block in blocks) and added <= {ENTRY, "KeyValue", "Message"}


def _extends_a_list(fixed: FixedFile) -> bool:
    """Whether it only adds calls like the one above or below, with other constants."""
    file = fixed.file
    for block in fixed.blocks:
        beside = {_CONSTANT.sub("", line.strip()) for line in file.old[max(block.old_start - 2, 0) : block.old_start]}
        added = [line.strip() for line in file.added(block) if line.strip()]
        if file.removed(block) or not all(
            _CONSTANT.search(line) and _CONSTANT.sub("", line) in beside for line in added
        ):
            return False
    return True


def _describe_interface(element: Element) -> str:
    is_named_function = element.kind == "Function" and element.value.partition(" ")[0]
    return element.kind if is_named_function or element.kind in ("Parameter", "SwitchCase") else ""
