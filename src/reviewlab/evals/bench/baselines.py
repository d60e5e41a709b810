"""The benchmark's trivial baselines, which answer from a record alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from reviewlab.core.case import Case
from reviewlab.core.change import Side
from reviewlab.core.text import split_lines
from reviewlab.evals.bench.runfile import CaseAnswer, Record
from reviewlab.grading.comment import Comment
from reviewlab.grading.fixes import measure_gap
from reviewlab.grading.places import WIDEST_COMMENT, DiffBlock
from reviewlab.grading.replacements import FixCheck, check_replacements

_Blocks = Mapping[str, Sequence[DiffBlock]]


def _say_nothing(record: Record) -> Record:
    return replace(record, answer=CaseAnswer((), "approve", 0, 0), fix_checks=())


def _flag_everything(record: Record) -> Record:
    comments = tuple(comment for comment, _ in _flag_blocks(record.blocks))
    return replace(record, answer=CaseAnswer(comments, "reject", 0, 0), fix_checks=record.undo_checks)


BASELINES: dict[str, Callable[[Record], Record]] = {"say nothing": _say_nothing, "flag everything": _flag_everything}


def check_undoing(case: Case, blocks: _Blocks) -> tuple[FixCheck, ...]:
    """Where *flag everything*, which proposes to put each block back as it was, gives a label's fix."""
    fix = [edit for label in case.labels for edit in label.fix]

    def undo(comment: Comment, block: DiffBlock | None) -> Comment:
        start, end = (block.new_start, block.new_end - 1) if block else (0, 0)
        if not (
            block and any(edit.path == comment.path and not measure_gap(edit, *sorted((start, end))) for edit in fix)
        ):
            return comment
        old = split_lines(case.files[comment.path or ""].before or "")[block.old_start - 1 : block.old_end - 1]
        return replace(comment, replacement="".join(f"{line}\n" for line in old), replaced_lines=(start, end))

    checks = check_replacements(case, [undo(*flagged) for flagged in _flag_blocks(blocks)]) if fix else ()
    return tuple(check for check in checks if check.is_right)


def _flag_blocks(blocks: _Blocks) -> Iterator[tuple[Comment, DiffBlock | None]]:
    """Comments that cover every changed line. The first of each block comes with that block."""
    for path, changed in blocks.items():
        for block in changed:
            side: Side = "old" if block.new_start == block.new_end else "new"
            start, end = block[:2] if side == "old" else block[2:]
            for first in range(start, end, WIDEST_COMMENT):
                last = min(first + WIDEST_COMMENT, end) - 1
                comment = Comment("This may be wrong.", path, side, first, last, None, "major", 1.0)
                yield comment, block if first == start else None
