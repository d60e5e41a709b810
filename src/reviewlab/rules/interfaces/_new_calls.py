"""The calls that a change writes. Resolving a call may open other files, so the others are left alone."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.finding import Evidence
from reviewlab.rules.rule import FileContext, Hit, cite

if TYPE_CHECKING:
    from reviewlab.analysis.symbols.calls import Signature


def check_new_calls(context: FileContext, check: Callable[[n.Call, ParsedFile], Iterable[Hit]]) -> Iterator[Hit]:
    """The hits of `check` on the calls with a changed line, except those that were there before."""

    def find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
        for call in function.find(n.Call):
            lines = range(call.line, call.end_line + 1)
            if version.side == "old" or (context.adds_any(lines) and not may_be_misread(version, call.line)):
                yield from check(call, version)

    return context.find_new(find)


def may_be_misread(version: ParsedFile, line: int) -> bool:
    """Whether the parser stepped over syntax in the definition at this line, after which a pattern may seem a call."""
    document = version.document
    if not document.error_line or not (definition := document.definition_at(line)):
        return False
    return any(gap.lines.start <= definition.end_line and definition.line < gap.lines.stop for gap in document.gaps)


def cite_signature(signature: "Signature", note: str) -> tuple[Evidence, ...]:
    """Evidence that quotes the line on which the parameters begin."""
    node = signature.parameters[0] if signature.parameters else signature.function
    return (cite(signature.file, node, note),) if node else ()


def find_name_line(call: n.Call) -> int:
    """The line of the called name, which in a chain of calls is not the first."""
    name = call.callee.source.child_by_field_name("name")
    return name.start_point[0] + 1 if name else call.line if call.is_new else call.callee.end_line
