"""Whether a change can have caused a fault. Most files have old ones, and each look at the base is another run."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from reviewlab.analysis.types.faults import NewFault
from reviewlab.core.change import FileChange

_HEADER = r"(?m)^[ \t]*(?:(?:async )?def|class|from|import) .*"


class Relevance:
    """What the Python files of a change edit."""

    def __init__(self, files: Sequence[FileChange]) -> None:
        self._files = [file for file in files if file.path.endswith((".py", ".pyi"))]

    def includes(self, fault: NewFault) -> bool:
        """Whether the change edits the fault's function above it, or a definition or a name that it depends on."""
        if fault.kind == "later addition" or fault.change.old_path != fault.change.path or self._follows_an_edit(fault):
            return True
        if fault.kind == "arguments":
            # A parameter may be on a line of its own, and a dataclass has no signature but its fields.
            return not self._words.isdisjoint(_find_words(" ".join(re.findall("`.*?`", fault.diagnostic.message))))
        lost = _find_words(fault.name) & self._removed_words
        if lost or _find_words(" ".join([fault.text, *fault.classes])) & self._defined_words:
            return True
        return fault.classes == ["Self"] and any(re.match(r"\s*class ", line) for line in fault.change.added.values())

    def _follows_an_edit(self, fault: NewFault) -> bool:
        edits = self._edits[fault.change.path]
        if not (count := bisect_left(edits, fault.diagnostic.end_line + 1)):
            return False
        between = fault.file.lines[edits[count - 1] : fault.diagnostic.line]
        return not any(line.lstrip().startswith(("def ", "async def ", "class ")) for line in between)

    @cached_property
    def _edits(self) -> dict[str, list[int]]:
        return {file.path: sorted({*file.added, *map(file.new_line_at, file.removed)}) for file in self._files}

    @cached_property
    def _removed_words(self) -> set[str]:
        gone = [file.old_path for file in self._files if file.old_path and file.old_path != file.new_path]
        return _find_words("\n".join([*gone, *(line for file in self._files for line in file.removed.values())]))

    @cached_property
    def _words(self) -> set[str]:
        return self._removed_words | _find_words(
            "\n".join(line for file in self._files for line in file.added.values())
        )

    @cached_property
    def _defined_words(self) -> set[str]:
        """The names whose definition or import is edited, or whose function returns something else."""
        names = set()
        for file in self._files:
            lines = file.lines("new")
            for number, line in file.added.items():
                if line.lstrip().startswith("return"):
                    above = reversed(lines[max(number - 200, 0) : number])
                    line = next((header for header in above if "def " in header), "")
                if re.match(_HEADER, line):
                    names |= _find_words(line.partition("(")[0])
        return names


def _find_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text)) - {"self", "cls", "None"}
