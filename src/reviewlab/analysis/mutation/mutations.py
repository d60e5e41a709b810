"""The bugs that can be injected into given lines of a file. Each rewrites part of one line."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from reviewlab.analysis.languages import registry
from reviewlab.analysis.mutation import operators
from reviewlab.analysis.mutation.context import MutationContext, Rewrite, list_contexts
from reviewlab.analysis.mutation.descriptions import describe
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.language import load_table
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.core.case import Label
from reviewlab.core.text import split_words

MAX_SIZE_DIFFERENCE = 40

_OPERATORS: tuple[Callable[[n.Node, MutationContext], Iterator[Rewrite]], ...] = (
    operators.boundary_shifted,
    operators.comparison_reversed,
    operators.equality_inverted,
    operators.null_check_inverted,
    operators.connective_swapped,
    operators.negation_flipped,
    operators.clause_dropped,
    operators.branches_swapped,
    operators.loop_exit_swapped,
    operators.arithmetic_swapped,
    operators.operands_swapped,
    operators.update_reversed,
    operators.accumulation_lost,
    operators.constant_off_by_one,
    operators.boolean_flipped,
    operators.arguments_swapped,
    operators.wrong_variable,
    operators.opposite_call,
)
OPERATORS = {operator.__name__.replace("_", "-"): operator for operator in _OPERATORS}

_HASH_METHODS = ("hashCode", "__hash__")
_MESSAGE_WORDS = frozenset({"log", "logger", "logging", "print", "println", "warn", "warnings"})
_MAX_QUOTED = 100
_NARROWEST_LIMIT = 79


@dataclass(frozen=True)
class Mutation:
    """An injected bug.

    Line `line` of `path` becomes `text`, which is `growth` characters longer. `claim` says what is then wrong,
    and `statements` say it by its cause, its symptom and its fix.
    """

    operator: str
    path: str
    line: int
    text: str
    growth: int
    claim: str
    statements: tuple[str, ...] = field(default=(), compare=False)  # a stored journal may lack them

    @property
    def label(self) -> Label:
        return Label(self.path, "new", self.line, self.line, "bug", "major", self.claim, statements=self.statements)

    def apply_to(self, content: str) -> str:
        lines = content.split("\n")
        lines[self.line - 1] = self.text
        return "\n".join(lines)


def list_mutable_suffixes(*, will_build: bool) -> list[str]:
    """Some languages' mutants are known to be valid code only once they have been built."""
    supports = ((entry, load_table(entry.family, "mutation")) for entry in registry.LANGUAGES)
    languages = (entry for entry, support in supports if support and (will_build or support.always_compiles))
    return [ending for entry in languages for ending in entry.suffixes if ending not in ("pyi", "pyw")]


def find_mutations(path: str, content: str, lines: Collection[int]) -> list[Mutation]:
    """Every mutation of these lines. Empty if the file does not parse or its language has no operators."""
    if not (document := parse_mutable(path, content)):
        return []
    found, wanted = [], set(lines)
    # A line that outgrows the project's formatter would give the bug away.
    width = max(_NARROWEST_LIMIT, *map(len, content.split("\n")))
    with suppress(Unparsable):
        for context in list_contexts(document, _list_functions(document, wanted)):
            for name, node, rewrite in _list_rewrites(context, wanted):
                mutation = _make_mutation(name, path, node, rewrite, context)
                is_inconspicuous = abs(mutation.growth) <= MAX_SIZE_DIFFERENCE and len(mutation.text) <= width
                if is_inconspicuous and mutation.line in wanted:
                    found.append(mutation)
    return found


def parse_mutable(path: str, content: str) -> Document | None:
    if (language := registry.language_of(path)) and load_table(language.family, "mutation"):
        with suppress(Unparsable):
            document = Document(language, content)
            return None if document.error_line else document
    return None


def _list_functions(document: Document, lines: set[int]) -> Iterator[n.Function]:
    for definition in document.outline:
        is_touched = not lines.isdisjoint(range(definition.line, definition.end_line + 1))
        if is_touched and definition.name not in _HASH_METHODS and isinstance(definition.node, n.Function):
            yield definition.node


def _list_rewrites(context: MutationContext, lines: set[int]) -> Iterator[tuple[str, n.Node, Rewrite]]:
    pending: list[n.Node] = [context.function.body]
    while pending:
        if _is_off_limits(node := pending.pop()):
            continue
        pending += reversed(node.children)
        if not lines.isdisjoint(range(node.line, node.end_line + 1)):
            for name, operator in OPERATORS.items():
                for rewrite in operator(node, context):
                    old = context.source.read(rewrite.start, rewrite.end)
                    if rewrite.text != old and "\n" not in old:
                        yield name, node, rewrite


def _is_off_limits(node: n.Node) -> bool:
    """Whether to leave a node alone. Changing a message or an assertion is seldom a bug; a `case` may not compile."""
    if isinstance(node, n.Call):
        return not _MESSAGE_WORDS.isdisjoint(split_words(n.dotted(node.callee)))
    is_case = isinstance(node.parent, n.SwitchCase) and node is not node.parent.body
    is_raise = isinstance(node, n.Jump) and node.kind == "raise"
    return is_case or is_raise or isinstance(node, n.Assert | n.Template | n.Parameter)


def _make_mutation(operator: str, path: str, node: n.Node, rewrite: Rewrite, context: MutationContext) -> Mutation:
    data, read = context.source.data, context.source.read
    start, end = data.rfind(b"\n", 0, rewrite.start) + 1, (data + b"\n").index(b"\n", rewrite.end)
    text = read(start, rewrite.start) + rewrite.text + read(rewrite.end, end)
    # Of an expression over several lines, only this line's part is quoted.
    first, last = max(start, rewrite.shown.offset), min(end, rewrite.shown.end_offset)
    right, wrong = read(first, last), read(first, rewrite.start) + rewrite.text + read(rewrite.end, last)
    if len(right) > _MAX_QUOTED:
        right, wrong = read(rewrite.start, rewrite.end), rewrite.text
    wrong, right = (code.strip().removesuffix(";") for code in (wrong, right))
    fix = f"`{wrong}` should be `{right}`"
    claim = f"{rewrite.fault} in `{context.function.name}`: {fix}; {rewrite.effect}."
    statements = (*describe(operator, node, rewrite, context), f"{fix}.")
    line, growth = data.count(b"\n", 0, start) + 1, len(text) - len(read(start, end))
    return Mutation(operator, path, line, text, growth, claim, statements)
