"""Matches each changed function with what it was before."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.lowering import block_of

_MIN_SIMILARITY = 0.7  # share of words in common, for a function to count as renamed
_MAX_COMPARISONS = 10_000
_FOLLOWING = 5


class FunctionPair(NamedTuple):
    """A function before and after; None for one that is new or gone.

    The changed statements outside any function, of one class or of the file, pass as a function with no name.
    """

    owner: str
    before: n.Function | None
    after: n.Function | None


def pair_functions(old: Sequence[Definition], new: Sequence[Definition]) -> list[FunctionPair]:
    """Matches the functions of two whole outlines. One with the same text in both has only moved, and is left out."""
    owners = {"", *(definition.qualified_name for definition in new if definition.kind == "class")}
    old, new = _find_changed(old, new)
    removed, added = ([definition for definition in side if definition.kind == "function"] for side in (old, new))
    matches: list[tuple[Definition | None, Definition | None]] = []
    matches += _take_unique(removed, added, _signature)
    matches += _take_unique(removed, added, lambda definition: definition.qualified_name)
    matches += _take_similar(removed, added)
    matches += [*((definition, None) for definition in removed), *((None, definition) for definition in added)]
    pairs = [FunctionPair(either.owner, _function(a), _function(b)) for a, b in matches if (either := b or a)]
    loose = [_wrap_loose_statements(side) for side in (old, new)]
    for owner in (loose[0].keys() & owners) - loose[1].keys():
        loose[1][owner] = n.make_empty_function(loose[0][owner])
    return pairs + [FunctionPair(owner, loose[0].get(owner), loose[1].get(owner)) for owner in loose[0] | loose[1]]


def _find_changed(old: Sequence[Definition], new: Sequence[Definition]) -> tuple[list[Definition], list[Definition]]:
    """The definitions that differ, and a few statements after each changed one, since it may have guarded them."""
    old_texts, new_texts = _index_texts(old), _index_texts(new)
    unchanged = set(old_texts.values()) & set(new_texts.values())
    following = set()
    for texts in (old_texts, new_texts):
        loose = [(definition, text) for definition, text in texts.items() if definition.kind == "statement"]
        for at, (definition, text) in enumerate(loose):
            if text not in unchanged and not definition.name and "import" not in definition.grammar_type:
                following |= {later for _, later in loose[at + 1 : at + 1 + _FOLLOWING]}
    unchanged -= following
    scripts = [[text for one, text in texts.items() if _is_in_a_script(one)] for texts in (old_texts, new_texts)]
    if scripts[0] != scripts[1]:
        unchanged -= {*scripts[0], *scripts[1]}
    removed, added = (
        [definition for definition, text in texts.items() if text not in unchanged] for texts in (old_texts, new_texts)
    )
    return removed, added


def _is_in_a_script(definition: Definition) -> bool:
    """Whether it is part of a body that is compared as a whole, since any statement may guard all the later ones."""
    return definition.kind == "statement" and not definition.owner and definition.language.semantics.files_are_scripts


def _index_texts(outline: Sequence[Definition]) -> dict[Definition, tuple[str, str]]:
    texts, decorators = {}, ""
    for definition in outline:
        # TypeScript's grammar puts a method's decorators beside it.
        if definition.grammar_type == "decorator":
            decorators += definition.text
        elif definition.kind != "class":
            texts[definition], decorators = (definition.owner, decorators + definition.text.replace("\r", "")), ""
    return texts


def _function(definition: Definition | None) -> n.Function | None:
    return definition.node if definition and isinstance(definition.node, n.Function) else None


def _signature(definition: Definition) -> object:
    """A key that tells overloads apart, and a property's getter from its setter."""
    function = _function(definition)
    return definition.qualified_name, tuple(parameter.type for parameter in function.parameters) if function else ()


def _take_unique(
    removed: list[Definition], added: list[Definition], key: Callable[[Definition], object]
) -> list[tuple[Definition, Definition]]:
    groups: dict[object, tuple[list[Definition], list[Definition]]] = defaultdict(lambda: ([], []))
    for side, definitions in enumerate((removed, added)):
        for definition in definitions:
            groups[key(definition)][side].append(definition)
    found = [(olds[0], news[0]) for olds, news in groups.values() if len(olds) == len(news) == 1]
    _remove(removed, added, found)
    return found


def _take_similar(removed: list[Definition], added: list[Definition]) -> list[tuple[Definition, Definition]]:
    if not 0 < len(removed) * len(added) <= _MAX_COMPARISONS:
        return []
    words = {found: set(re.findall(r"\w+", found.text)) - {found.name} for found in [*removed, *added]}
    scored = [
        (len(words[a] & words[b]) / (len(words[a] | words[b]) or 1) + 0.3 * (a.name == b.name), a, b)
        for a in removed
        for b in added
    ]
    found: list[tuple[Definition, Definition]] = []
    taken: set[Definition] = set()
    for similarity, a, b in sorted(scored, key=lambda score: -score[0]):
        if similarity >= _MIN_SIMILARITY and taken.isdisjoint((a, b)):
            found.append((a, b))
            taken |= {a, b}
    _remove(removed, added, found)
    return found


def _remove(removed: list[Definition], added: list[Definition], found: list[tuple[Definition, Definition]]) -> None:
    taken = {definition for pair in found for definition in pair}
    removed[:], added[:] = ([definition for definition in side if definition not in taken] for side in (removed, added))


def _wrap_loose_statements(definitions: Iterable[Definition]) -> dict[str, n.Function]:
    loose = (definition for definition in definitions if definition.kind == "statement")
    functions = {}
    for owner, group in group_by(loose, lambda statement: statement.owner).items():
        body = block_of(group[0].source, (statement.node for statement in group))
        functions[owner] = n.Function(body.source, "", [], [], body)
    return functions
