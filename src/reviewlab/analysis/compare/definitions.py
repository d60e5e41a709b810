"""The definitions that a change removes or gives another signature, by the outlines of one file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.languages.paths import module_of
from reviewlab.analysis.languages.registry import semantics_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.syntax.indexes import group_by


class ChangedDefinition(NamedTuple):
    """A definition that is no longer in its place, or whose parameters changed.

    `path` is where its users look for it, and `reported_in` is the file of the change.
    """

    path: str
    reported_in: str
    owner: str
    name: str
    line: int
    is_removed: bool = True
    is_extension: bool = False

    @property
    def local_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def is_constructor(self) -> bool:
        return bool(self.owner) and self.name in (semantics_of(self.path).constructor, self.owner.rpartition(".")[2])

    @property
    def top(self) -> str:
        """The top-level name that is the symbol or holds it. The users of an extension method name only that."""
        return self.name if self.is_extension else (self.owner or self.name).partition(".")[0]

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
    has_free_methods = comparison.old.document.language.semantics.methods_outside_classes
    is_partly_parsed = any(gap.is_large for gap in comparison.new.document.gaps)
    for name, (first, *_) in old.items():
        symbol = ChangedDefinition(file.old_path, file.path, first.owner, first.name, first.line)
        if comparison.is_test and first.name.lower().startswith("test"):
            continue  # only the test runner calls it, and a search would cost time
        if first.kind == "function" and (name not in new or first.text != new[name][0].text):
            symbol = symbol._replace(is_extension=n.EXTENSION in getattr(first.node, "modifiers", ()))
        if has_left:
            yield from [symbol] * (not first.owner)
        elif name not in new:
            if is_partly_parsed and first.name in comparison.new.lines_by_word:
                continue  # it may be in what the parser could not read
            # A class that is gone stands for its members.
            if not symbol.is_constructor and (not first.owner or first.owner in new or has_free_methods):
                yield symbol
        elif first.kind == "function" and [form.text for form in old[name]] != [form.text for form in new[name]]:
            before, after = _list_parameters(old[name]), _list_parameters(new[name])
            if after and not all(any(_extends(now, then) for now in after) for then in before):
                known = {parameter.name for form in before for parameter in form}
                added = (one.line for form in after for one in form if one.required and one.name not in known)
                yield symbol._replace(line=next(added, new[name][0].line), is_removed=False)


def _by_name(document: Document) -> dict[str, list[Definition]]:
    named = (definition for definition in document.outline if definition.name)
    return group_by(named, lambda definition: definition.qualified_name)


def _list_parameters(definitions: Sequence[Definition]) -> list[list[n.Parameter]]:
    return [definition.node.parameters for definition in definitions if isinstance(definition.node, n.Function)]


def _extends(new: Sequence[n.Parameter], old: Sequence[n.Parameter]) -> bool:
    """Whether the new parameters are the old ones and then optional ones, so that every call still fits."""
    kept = all(
        (now.name, now.kind) == (then.name, then.kind) and now.required <= then.required
        for now, then in zip(new, old, strict=False)
    )
    return kept and len(new) >= len(old) and not any(parameter.required for parameter in new[len(old) :])
