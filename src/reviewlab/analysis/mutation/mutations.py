"""The bugs that can be injected into given lines of a file. Each rewrites part of one line."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from reviewlab.analysis.languages import registry
from reviewlab.analysis.mutation import conditions, values
from reviewlab.analysis.mutation.sites import MutationContext, Rewrite, agreed_types
from reviewlab.analysis.mutation.source import SourceText
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.case import Label
from reviewlab.core.paths import suffix
from reviewlab.core.text import split_words

LANGUAGES = {language.suffixes[0]: language.family for language in registry.LANGUAGES if language.mutation}
MAX_SIZE_DIFFERENCE = 40

_OPERATORS: tuple[Callable[[n.Node, MutationContext], Iterator[Rewrite]], ...] = (
    conditions.boundary_shifted,
    conditions.comparison_reversed,
    conditions.equality_inverted,
    conditions.null_check_inverted,
    conditions.connective_swapped,
    conditions.negation_flipped,
    conditions.clause_dropped,
    conditions.branches_swapped,
    conditions.loop_exit_swapped,
    values.arithmetic_swapped,
    values.operands_swapped,
    values.update_reversed,
    values.accumulation_lost,
    values.constant_off_by_one,
    values.boolean_flipped,
    values.arguments_swapped,
    values.wrong_variable,
    values.opposite_call,
)
OPERATORS = {operator.__name__.replace("_", "-"): operator for operator in _OPERATORS}

_ANY_RESULT_WILL_DO = ("hashCode", "__hash__")
_MESSAGE_WORDS = frozenset({"log", "logger", "logging", "print", "println", "warn", "warnings"})
_MAX_QUOTED = 100
_NARROWEST_LIMIT = 79


@dataclass(frozen=True)
class Mutation:
    """Line `line` of `path` becomes `text`, which is `growth` characters longer. `claim` says what is then wrong."""

    operator: str
    path: str
    line: int
    text: str
    growth: int
    claim: str

    @property
    def label(self) -> Label:
        return Label(self.path, "new", self.line, self.line, "bug", "major", self.claim)

    def applied_to(self, content: str) -> str:
        lines = content.split("\n")
        lines[self.line - 1] = self.text
        return "\n".join(lines)


def mutations_of(path: str, content: str, lines: Collection[int]) -> list[Mutation]:
    """Empty for a file that does not parse, or is in another language."""
    if not (document := parsed(path, content)):
        return []
    found = []
    # A line that outgrows the project's formatter would give the bug away.
    width = max(_NARROWEST_LIMIT, *map(len, content.split("\n")))
    with suppress(Unparsable):
        for scope in _scopes(document, lines):
            for name, edit in _edits(scope, lines):
                mutation = _mutation(name, path, edit, scope)
                is_discreet = abs(mutation.growth) <= MAX_SIZE_DIFFERENCE and len(mutation.text) <= width
                if is_discreet and mutation.line in lines:
                    found.append(mutation)
    return found


def parsed(path: str, content: str) -> Document | None:
    if suffix(path) in LANGUAGES and (language := registry.language_of(path)):
        with suppress(Unparsable):
            document = Document(language, content)
            return None if document.error_line else document
    return None


def _scopes(document: Document, lines: Collection[int]) -> Iterator[MutationContext]:
    source, semantics, support = SourceText(document.text), document.language.semantics, document.language.mutation
    assert support
    fields = agreed_types(_fields(document)) if semantics.static_types else {}
    for definition in document.outline:
        is_touched = any(definition.line <= line <= definition.end_line for line in lines)
        if is_touched and definition.name not in _ANY_RESULT_WILL_DO and isinstance(definition.node, n.Function):
            yield MutationContext(source, definition.node, semantics, support, fields)


def _fields(document: Document) -> Iterator[tuple[str, str]]:
    for definition in document.outline:
        if definition.kind == "statement":
            yield from ((n.dotted(field.target), field.type) for field in definition.node.find(n.Assign) if field.type)


def _edits(scope: MutationContext, lines: Collection[int]) -> Iterator[tuple[str, Rewrite]]:
    pending: list[n.Node] = [scope.function.body]
    while pending:
        if _is_off_limits(node := pending.pop()):
            continue
        pending += reversed(node.children)
        if any(node.line <= line <= node.end_line for line in lines):
            for name, operator in OPERATORS.items():
                for edit in operator(node, scope):
                    old = scope.source.read(edit.start, edit.end)
                    if edit.text != old and "\n" not in old:
                        yield name, edit


def _is_off_limits(node: n.Node) -> bool:
    """A change to a message or an assertion is seldom a bug, and one to a `case` may not compile."""
    if isinstance(node, n.Call):
        return not _MESSAGE_WORDS.isdisjoint(split_words(n.dotted(node.callee)))
    is_case = isinstance(node.parent, n.SwitchCase) and node is not node.parent.body
    is_raise = isinstance(node, n.Jump) and node.how == "raise"
    return is_case or is_raise or isinstance(node, n.Assert | n.Template | n.Parameter)


def _mutation(operator: str, path: str, edit: Rewrite, scope: MutationContext) -> Mutation:
    data, read = scope.source.data, scope.source.read
    start, end = data.rfind(b"\n", 0, edit.start) + 1, (data + b"\n").index(b"\n", edit.end)
    text = read(start, edit.start) + edit.text + read(edit.end, end)
    # Of an expression over several lines, only this line's part is quoted.
    first, last = max(start, edit.shown.offset), min(end, edit.shown.end_offset)
    right, wrong = read(first, last), read(first, edit.start) + edit.text + read(edit.end, last)
    if len(right) > _MAX_QUOTED:
        right, wrong = read(edit.start, edit.end), edit.text
    claim = f"{edit.fault} in `{scope.function.name}`: `{_bare(wrong)}` should be `{_bare(right)}`; {edit.effect}."
    return Mutation(operator, path, data.count(b"\n", 0, start) + 1, text, len(text) - len(read(start, end)), claim)


def _bare(code: str) -> str:
    return code.strip().removesuffix(";")
