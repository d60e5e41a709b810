"""Edits to a copy of a file, which make ty say what its diagnostics leave out."""

import re
from collections.abc import Iterable, Sequence

from reviewlab.analysis.syntax.lowering import Source, parts, text
from reviewlab.analysis.types.checker import Diagnostic
from reviewlab.analysis.types.faults import Fault, name_class
from reviewlab.analysis.types.places import PythonFile, is_field

_UNDEFINED = "ǂ"  # a name of one letter that no program uses, so that its type is unknown
_ONE_CALLABLE = r"def |bound method |Overload\[|(<class '[^']+'>|type\[\w+\])$"


def hide_arguments(file: PythonFile, faults: Iterable[Fault]) -> str:
    """The text with no types for these calls' arguments. Whatever else there is keeps its line and column."""
    arguments = (part for fault in faults if fault.call for part in parts(fault.call.child_by_field_name("arguments")))
    values = [parts(part)[-1] if part.type == "keyword_argument" else part for part in arguments]
    pieces, end = [], 0
    for value in sorted(values, key=lambda value: value.start_byte):
        if value.start_byte >= end:
            pieces += [file.data[end : value.start_byte].decode(), _UNDEFINED, re.sub(".", " ", text(value))[1:]]
            end = value.end_byte
    return "".join([*pieces, file.data[end:].decode()])


def list_subjects(fault: Fault) -> list[Source]:
    """The expressions whose whole type matters. ty reports a call or a subscript if one member of a union fails."""
    if fault.call:
        return [fault.call.named_children[0], *fault.operands]
    return fault.operands if fault.kind == "operation" else []


class Revelation:
    """The `text` of a file with `reveal_type` around some expressions."""

    def __init__(self, file: PythonFile, subjects: Iterable[Source]) -> None:
        insertions: list[tuple[int, int, str, Source | None]] = []
        for subject in set(subjects):
            # Of those that start together the widest opens first, and all open after any that end there.
            insertions.append((subject.start_byte, -subject.end_byte, "reveal_type(", subject))
            if is_field(subject, "augmented_assignment", "left"):
                insertions.append((subject.end_byte, -len(file.data) - 1, f"); {text(subject)}", None))
            else:
                insertions.append((subject.end_byte, -len(file.data) - 1, ")", None))
        data, end, starts = bytearray(), 0, []
        for offset, _, inserted, opened in sorted(insertions, key=lambda insertion: insertion[:3]):
            data += file.data[end:offset] + inserted.encode()
            end = offset
            if opened:
                starts.append((len(data), opened))
        self.text = (data + file.data[end:]).decode()
        self._subjects = {
            (data.count(b"\n", 0, start) + 1, len(data[data.rfind(b"\n", 0, start) + 1 : start].decode())): subject
            for start, subject in starts
        }

    def read(self, diagnostics: Iterable[Diagnostic]) -> dict[Source, str]:
        """The type of each expression, from what ty says of the text."""
        revealed = {(found.line, found.column): found.message for found in diagnostics if found.code == "revealed-type"}
        return {
            subject: revealed[at].partition("`")[2][:-1] for at, subject in self._subjects.items() if at in revealed
        }


def is_whole_type(fault: Fault, types: Sequence[str]) -> bool:
    """Whether the fault holds for every value of its subjects, whose `types` these are."""
    if fault.call:
        callee, *types = types
        if not re.match(_ONE_CALLABLE, callee):
            return False
    if not fault.classes:
        return not any(" | " in written or written in ("", "Unknown") for written in types)
    return bool(types) and all(name_class(written) in fault.classes for written in types)
