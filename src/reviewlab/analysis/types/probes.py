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
    spans = []
    for arguments in filter(None, (fault.call.child_by_field_name("arguments") for fault in faults if fault.call)):
        if arguments.type == "generator_expression":
            spans.append((arguments.start_byte + 1, arguments.end_byte - 1))
        else:
            values = (parts(part)[-1] if part.type == "keyword_argument" else part for part in parts(arguments))
            spans += ((value.start_byte, value.end_byte) for value in values)
    pieces, end = [], 0
    for start, stop in sorted(spans):
        if start >= end:
            blank = re.sub(r"[^\r\n]", " ", file.data[start:stop].decode()).replace(" ", _UNDEFINED, 1)
            pieces += [file.data[end:start].decode(), blank]
            end = stop
    return "".join([*pieces, file.data[end:].decode()])


def list_subjects(fault: Fault) -> list[Source]:
    """The expressions whose whole type matters. ty reports a call or a subscript if one member of a union fails."""
    if fault.call:
        return [fault.call.named_children[0], *fault.operands]
    return fault.operands if fault.kind == "operation" else []


class TypeProbe:
    """The `text` of a file with `reveal_type` around some expressions."""

    def __init__(self, file: PythonFile, subjects: Iterable[Source]) -> None:
        insertions: list[tuple[int, int, str, Source | None]] = []
        for subject in set(subjects):
            inner = subject
            while inner.type == "parenthesized_expression":  # ty would report the place inside the brackets
                inner = parts(inner)[0]
            # Of those that start together the widest opens first, and all open after any that end there.
            insertions.append((inner.start_byte, -inner.end_byte, "reveal_type(", subject))
            if is_field(subject, "augmented_assignment", "left"):
                insertions.append((subject.end_byte, -len(file.data) - 1, f"); {text(subject)}", None))
            else:
                insertions.append((inner.end_byte, -len(file.data) - 1, ")", None))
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
    if fault.diagnostic.code == "not-iterable" and is_field(fault.source, "assignment", "right"):
        # Whatever else is false is empty, and cannot be unpacked either.
        types = [re.sub(r"\([^()]* & ~AlwaysTruthy\)", "None", written) for written in types]
    if not fault.classes:
        return not any(" | " in written or written in ("", "Unknown") for written in types)
    return bool(types) and all(name_class(written) in fault.classes for written in types)
