"""The definitions that a change removes or gives another signature."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.languages.registry import CONSTRUCTOR_NAMES, semantics_of
from reviewlab.analysis.symbols.modules import module_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern

_PLAIN_DECORATORS = {"staticmethod", "classmethod", "abstractmethod", "override", "cache", "lru_cache"}
_GENERATES_NAMES = Pattern(r"__getattr__|globals\(\)|@(Data|Getter|Setter|Value|Builder)\b")
_PLAIN_BASES = {"object", "ABC", "abc.ABC", "Serializable", "Cloneable"}


class Signature(NamedTuple):
    """What a call must look like. The receiver is not among `positional`."""

    positional: tuple[str, ...]
    required: tuple[str, ...]
    named: frozenset[str]
    takes_more: bool
    takes_any_name: bool

    def explain_mismatch(self, call: n.Call) -> str:
        """Why this call does not fit, or nothing if it does or may."""
        names = [keyword.name for keyword in call.keywords]
        if unknown := [name for name in names if name not in self.named and not self.takes_any_name]:
            return f"passes `{unknown[0]}`, which it no longer takes"
        if any(isinstance(arg, n.Unary) and arg.op == "spread" for arg in call.args):
            return ""
        if len(call.args) > len(self.positional) and not self.takes_more:
            return "passes more arguments than it now takes"
        given = {*self.positional[: len(call.args)], *names}
        return next((f"does not pass `{name}`, which it now needs" for name in self.required if name not in given), "")


class ChangedDefinition(NamedTuple):
    """A definition that was removed, if it has no `new` signatures, or whose signature changed.

    `path` is where its users look for it, and `reported_in` is the file of the change.
    """

    path: str
    reported_in: str
    owner: str
    name: str
    line: int
    old: tuple[Signature, ...] = ()
    new: tuple[Signature, ...] = ()

    @property
    def is_constructor(self) -> bool:
        return bool(self.owner) and self.name in (*CONSTRUCTOR_NAMES, self.owner.rpartition(".")[2])

    @property
    def top(self) -> str:
        """The top-level name that is the symbol or holds it."""
        return (self.owner or self.name).partition(".")[0]

    @property
    def word(self) -> str:
        """The name that a use of it is written with."""
        return self.owner.rpartition(".")[2] if self.is_constructor else self.name


def find_changed_definitions(comparison: FileComparison) -> Iterator[ChangedDefinition]:
    file = comparison.file
    if not file.old_path or file.status == "copied":
        return
    old, new = _by_name(comparison.old.document), _by_name(comparison.new.document)
    has_left = file.new_path is not None and module_of(file.old_path) != module_of(file.new_path)
    for name, (first, *_) in old.items():
        symbol = ChangedDefinition(file.old_path, file.path, first.owner, first.name, first.line)
        if comparison.is_test and first.name.lower().startswith("test"):
            continue
        if has_left:
            yield from [symbol] * (not first.owner)
        elif name not in new:
            yield from [symbol] * _is_really_gone(first, comparison, new)
        elif first.kind == "function" and [form.text for form in old[name]] != [form.text for form in new[name]]:
            before, after = (_signatures(side, comparison) for side in (old[name], new[name]))
            is_incompatible = before and after and not set(before) <= set(after)
            if is_incompatible and not _may_inherit(first, comparison, new, overloads=True):
                yield symbol._replace(line=new[name][0].line, old=before, new=after)


def _by_name(document: Document) -> dict[str, list[Definition]]:
    named = (definition for definition in document.outline if definition.name)
    return group_by(named, lambda definition: definition.qualified_name)


def _is_really_gone(old: Definition, comparison: FileComparison, new: dict[str, list[Definition]]) -> bool:
    """Whether the name is gone, and not imported, set under a condition, inherited or generated."""
    semantics = semantics_of(comparison.path)
    if semantics.methods_outside_classes:
        return True
    if old.owner in new and new[old.owner][0].grammar_type == "record_declaration":
        return False
    if old.owner and (old.owner not in new or old.name in CONSTRUCTOR_NAMES or _may_inherit(old, comparison, new)):
        return False
    imports = comparison.new.document.imports
    if any(imported.alias == old.name or (imported.name == "*" and semantics.package_file) for imported in imports):
        return False
    name, lines = re.escape(old.name), comparison.new.lines_by_word.get(max(re.split(r"\W", old.name), key=len), ())
    bound = rf"\b(def|class|as|function) {name}\b|\b{name}\b[\w ,]*(=(?!=)|:)|, *{name} *[,;]"
    is_bound = any(re.search(bound, line) for line in lines)
    return not (is_bound or comparison.shared(_makes_names) or old.name in comparison.shared(_listed_names))


def _makes_names(comparison: FileComparison) -> bool:
    return _GENERATES_NAMES.search(comparison.new.document.text) is not None


def _listed_names(comparison: FileComparison) -> set[str]:
    lists = re.findall(r"export \{([^}]*)|record \w+\(([^)]*)", comparison.new.document.text)
    return {name for exported, components in lists for name in re.findall(r"[\w$]+", exported + components)}


def _may_inherit(
    member: Definition, comparison: FileComparison, new: dict[str, list[Definition]], *, overloads: bool = False
) -> bool:
    """Whether a base class may supply the member. With `overloads`, whether it may supply the old signature."""
    if member.owner not in new or (overloads and not semantics_of(comparison.path).overloads):
        return False
    owner = new[member.owner][0].node
    is_constructor = member.name == member.owner.rpartition(".")[2]
    return isinstance(owner, n.Class) and not set(owner.bases) <= _PLAIN_BASES and not is_constructor


def _signatures(definitions: Sequence[Definition], comparison: FileComparison) -> tuple[Signature, ...]:
    """The signature of each overload. Empty if a decorator or a declared type may change what callers see."""
    functions = [definition.node for definition in definitions if isinstance(definition.node, n.Function)]
    semantics, first = semantics_of(comparison.path), definitions[0]
    # As in TypeScript's `const handle: Handler = (event) => ...`.
    if semantics.static_types and re.search(rf"\b{re.escape(first.name)}\s*:", first.text.partition("(")[0]):
        return ()
    result = []
    for function in functions:
        decorators = {n.last_name(decorator) for decorator in function.decorators}
        if semantics.decorators_wrap and not decorators <= _PLAIN_DECORATORS:
            return ()
        has_receiver = semantics.explicit_self and first.owner and "staticmethod" not in decorators
        parameters = function.parameters[1:] if has_receiver else function.parameters
        kinds = {parameter.kind for parameter in parameters}
        positional = tuple(parameter.name for parameter in parameters if parameter.kind in ("plain", "positional"))
        named = frozenset(parameter.name for parameter in parameters if parameter.kind in ("plain", "keyword"))
        required = tuple(parameter.name for parameter in parameters if parameter.required)
        takes_more = "rest" in kinds
        if not semantics.checks_arity:  # a call may leave out any argument that is not destructured
            required = tuple(name for name in required if name[:1] in "{[")
            takes_more |= "arguments" in function.text
        result.append(Signature(positional, required, named, takes_more, "options" in kinds))
    return tuple(result)
