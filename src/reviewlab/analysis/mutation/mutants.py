"""Chooses the mutants that test a change's tests, after "Practical Mutation Testing at Scale" (arXiv 2102.11378)."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from reviewlab.analysis.languages import registry
from reviewlab.analysis.mutation import deletions, operators
from reviewlab.analysis.mutation.context import MutationContext, Rewrite, list_contexts
from reviewlab.analysis.mutation.equivalence import is_likely_equivalent
from reviewlab.analysis.mutation.unproductive import is_off_limits, is_unproductive
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.analysis.syntax.queries import find_statement

# The most productive first. An inverted condition comes late: almost any test that reaches it kills it.
_OPERATORS: tuple[Callable[[n.Node, MutationContext], Iterator[Rewrite]], ...] = (
    operators.boundary_shifted,
    operators.clause_dropped,
    operators.connective_swapped,
    deletions.statement_removed,
    deletions.argument_dropped,
    deletions.condition_dropped,
    operators.loop_exit_swapped,
    operators.accumulation_lost,
    operators.update_reversed,
    operators.arithmetic_swapped,
    operators.opposite_call,
    operators.boolean_flipped,
    operators.branches_swapped,
    operators.equality_inverted,
    operators.comparison_reversed,
    operators.negation_flipped,
    operators.null_check_inverted,
    operators.operands_swapped,
    operators.constant_off_by_one,
    deletions.result_dropped,
    operators.arguments_swapped,
)


@dataclass(frozen=True)
class Mutant:
    """Line `line` of `path` with `old` changed to `new`, which is empty if `old` is removed.

    `original` and `mutated` are the whole line. `statement` is the first line of its statement. A lower `rank` is a
    more productive operator.
    """

    path: str
    line: int
    statement: int
    function: str
    rank: int
    old: str
    new: str
    original: str
    mutated: str
    effect: str
    may_not_compile: bool

    def apply_to(self, content: str) -> str:
        lines = content.split("\n")
        lines[self.line - 1] = self.mutated
        return "\n".join(lines)


def is_mutable(path: str) -> bool:
    return bool((language := registry.language_of(path)) and language.load("mutation"))


def find_mutants(path: str, content: str, lines: Collection[int]) -> list[Mutant]:
    """The most productive mutant of each of these lines that has one. Code outside functions has none."""
    best: dict[int, Mutant] = {}
    language = registry.language_of(path)
    if language and is_mutable(path):
        with suppress(Unparsable):
            document, wanted = Document(language, content), set(lines)
            for context in list_contexts(document, _list_functions(document, wanted)):
                for rank, node, rewrite in _list_rewrites(context, wanted):
                    line = document.find_line(rewrite.start)
                    if line in wanted and (line not in best or rank < best[line].rank):
                        best[line] = _make_mutant(path, line, rank, node, rewrite, context)
    return [best[line] for line in sorted(best)]


def spread(mutants: Iterable[Mutant]) -> list[Mutant]:
    """Orders mutants so that the first few cover the change: each function has a turn before any has another."""
    in_function: Counter[tuple[str, str]] = Counter()
    in_file: Counter[tuple[str, int]] = Counter()
    places = {}
    for mutant in sorted(mutants, key=lambda mutant: (mutant.rank, mutant.path, mutant.line)):
        in_function[mutant.path, mutant.function] += 1
        turn = in_function[mutant.path, mutant.function]
        in_file[mutant.path, turn] += 1
        places[mutant] = turn, in_file[mutant.path, turn]
    return sorted(places, key=places.__getitem__)


def _list_functions(document: Document, lines: set[int]) -> Iterator[n.Function]:
    """The outermost functions on these lines, also those that a statement assigns or passes on."""
    for definition in document.outline:
        if definition.kind != "class" and _touches(definition.line, definition.end_line, lines):
            yield from (one for one in definition.node.find(n.Function) if not one.enclosing(n.Function))


def _touches(first: int, last: int, lines: set[int]) -> bool:
    return not lines.isdisjoint(range(first, last + 1))


def _list_rewrites(context: MutationContext, lines: set[int]) -> Iterator[tuple[int, n.Node, Rewrite]]:
    pending: list[n.Node] = [context.function]
    while pending:
        node = pending.pop()
        # An `elif` holds the later branches, but its lines end before them.
        if not (isinstance(node, n.If | n.Block) or _touches(node.line, node.end_line, lines)) or is_off_limits(node):
            continue
        pending += [node.body] if isinstance(node, n.Function) else reversed(node.children)
        for rank, operator in enumerate(_OPERATORS):
            for rewrite in operator(node, context):
                old = context.source.read(rewrite.start, rewrite.end)
                if rewrite.text == old or "\n" in old or is_unproductive(operator, node, rewrite, context):
                    continue
                if not is_likely_equivalent(operator, node, rewrite, context):
                    yield rank, node, rewrite


def _make_mutant(path: str, line: int, rank: int, node: n.Node, rewrite: Rewrite, context: MutationContext) -> Mutant:
    data, read = context.source.data, context.source.read
    start, end = data.rfind(b"\n", 0, rewrite.start) + 1, data.find(b"\n", rewrite.end)
    before, after = read(start, rewrite.start), read(rewrite.end, len(data) if end < 0 else end)
    old, new = read(rewrite.start, rewrite.end), rewrite.text
    if new in ("", context.support.empty_statement):
        old, new = old.strip(", \t"), ""
    elif (before + after).count(old) and rewrite.shown.line == rewrite.shown.end_line:
        # The line has `old` twice, so the expression around it says which is meant.
        first, last = rewrite.shown.offset, rewrite.shown.end_offset
        old, new = read(first, last), read(first, rewrite.start) + new + read(rewrite.end, last)
    return Mutant(
        path=path,
        line=line,
        statement=find_statement(node).line,
        function=context.function.name,
        rank=rank,
        old=old,
        new=new,
        original=before + read(rewrite.start, rewrite.end) + after,
        mutated=before + rewrite.text + after,
        effect=rewrite.effect,
        may_not_compile=context.support.is_compiled,
    )
