"""Places a fix in the change that holds its bug: as labels, and as edits to that change's own text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from reviewlab.core.case import Edit, Label
from reviewlab.evals.mining.behaviour import FixedFile
from reviewlab.evals.mining.edits import CodeChange, FileEdit
from reviewlab.evals.mining.tokens import CodeLines
from reviewlab.grading.places import DiffBlock


class Overlay:
    """A file as the `culprit` left it, and as the `fix` found it."""

    def __init__(self, culprit: FileEdit, fix: FileEdit) -> None:
        self.culprit, self.fix = culprit, fix
        self.written, self.found = CodeLines(culprit.path, culprit.after), CodeLines(fix.path, fix.before)

    @cached_property
    def lines(self) -> dict[int, int]:
        """The culprit's number for each line that is unchanged since."""
        return self.found.map_to(self.written)

    def locate(self, block: DiffBlock) -> range | None:
        """The culprit's lines that a block of the fix replaces, which are none for an insertion.

        None if they, or the lines around an insertion, have changed in between.
        """
        replaced = self.found.list_numbers(block.old_start, block.old_end)
        then = [self.lines.get(line, 0) for line in replaced or self.found.find_neighbours(block.old_start)]
        if not then or then != self.written.list_numbers(then[0], then[-1] + 1):
            return None
        if replaced:
            return range(then[0], then[-1] + 1)
        above = self.found.find_neighbours(block.old_start)[0]
        start = min(then[0] + block.old_start - above, then[-1] + (len(then) == 1)) if above < block.old_start else 1
        return range(start, start)

    def make_edit(self, block: DiffBlock) -> Edit | None:
        lines = self.locate(block)
        return None if lines is None else _make_edit(self.culprit.path, lines, self.fix.added(block))

    def find_places(self, lines: range) -> Iterator[Label]:
        """The parts of the culprit's own change that are in these lines, or beside an insertion."""
        near = list(lines) or self.written.find_neighbours(lines.start)
        for block in self.culprit.blocks:
            if own := [line for line in near if block.new_start <= line < block.new_end]:
                yield Label(self.culprit.path, "new", own[0], own[-1])
            elif block.new_start == block.new_end and near[0] <= block.new_start <= near[-1] + 1:
                yield _label_block(self.culprit.path, block)


def overlay_files(culprit: CodeChange, fix: CodeChange, former_names: Mapping[str, str]) -> dict[str, Overlay]:
    """The files that both commits changed, by their path in the fix."""
    written = {file.path: file for file in culprit}
    paired = ((written.get(former_names.get(file.old_path, file.old_path)), file) for file in fix)
    return {file.path: Overlay(earlier, file) for earlier, file in paired if earlier}


def label_culprit(overlays: Mapping[str, Overlay], fixed: Sequence[FixedFile]) -> list[Label]:
    """A label for each place that the fix changed. They carry the fix only if all that it does applies there."""
    labels, spare, is_whole = [], [], all(held.file.path in overlays for held in fixed)
    for held in (held for held in fixed if held.file.path in overlays):
        overlay = overlays[held.file.path]
        for block in held.file.blocks:
            lines, edit = overlay.locate(block), overlay.make_edit(block)
            places = list(overlay.find_places(lines)) if lines is not None and block in held.blocks else []
            is_whole &= bool(edit) or not (block in held.blocks or held.file.is_imports(block))
            if edit and places:
                first, last = places[0], places[-1]
                labels.append(
                    replace(first, end_line=(last if last.side == first.side else first).end_line, fix=(edit,))
                )
            elif edit:
                spare.append(edit)
    return _attach(labels, spare) if is_whole else [replace(label, fix=()) for label in labels]


def label_reversal(fixed: Sequence[FixedFile]) -> list[Label]:
    """A label for each block of a fix in reverse that changes behaviour."""
    labels, spare = [], []
    for file, blocks, _ in fixed:
        for block in file.blocks:
            edit = _make_edit(file.path, range(block.old_start, block.old_end), file.added(block))
            if block in blocks:
                labels.append(replace(_label_block(file.path, DiffBlock(*block[2:], *block[:2])), fix=(edit,)))
            else:
                spare.append(edit)
    return _attach(labels, spare)


def label_whole(edit: CodeChange) -> list[Label]:
    """Every changed block, leaving out imports unless there is nothing else."""
    blocks = [(file, block) for file in edit for block in file.blocks]
    code = [(file, block) for file, block in blocks if not file.is_imports(block)]
    return [_label_block(file.path, block) for file, block in code or blocks]


def _label_block(path: str, block: DiffBlock) -> Label:
    if block.new_start == block.new_end:
        return Label(path, "old", block.old_start, block.old_end - 1)
    return Label(path, "new", block.new_start, block.new_end - 1)


def _make_edit(path: str, lines: range, text: list[str]) -> Edit:
    return Edit(path, lines.start, lines.stop - 1, "\n".join(text) if text else None)


def _attach(labels: list[Label], spare: list[Edit]) -> list[Label]:
    """Gives the first label the edits that have no place of their own, such as an import."""
    return [replace(label, fix=(*label.fix, *spare)) for label in labels[:1]] + labels[1:]
