"""Whether a commit wrote the code that a fix changed, or only moved, copied, reformatted or renamed it."""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain

from reviewlab.evals.mining.edits import CodeChange, FileEdit
from reviewlab.evals.mining.labels import Overlay
from reviewlab.evals.mining.tokens import CodeLines, is_word, split_tokens
from reviewlab.git.repository import Repository
from reviewlab.grading.places import DiffBlock

_CONTEXT = 3  # tokens beside a changed one, by which it is recognised elsewhere
_DISTINCTIVE = 30  # characters, from which the same line elsewhere is a copy and no coincidence
_RENAMED = "\0"


class Authorship:
    """Compares the tokens of a commit's new code with all that it removed, in any of its files."""

    def __init__(self, change: CodeChange) -> None:
        sides = [(CodeLines(file.path, file.before), CodeLines(file.path, file.after)) for file in change]
        before, after = (set[str]().union(*(pair[side].words for pair in sides)) for side in (0, 1))
        # A word that only one side has may be the other side's under a new name.
        self._renamed = set(filter(is_word, before ^ after)) if before - after else set()
        removed = (
            old.list_tokens(block.old_start - 1, block.old_end + 1)
            for file, (old, _) in zip(change, sides, strict=True)
            for block in file.blocks
            if block.old_start < block.old_end
        )
        self._removed = "\n".join(map(self._join, removed))

    def has_written(self, overlay: Overlay, block: DiffBlock) -> bool:
        """Whether the tokens that this block of the fix changes are new, or those that it adds were removed here."""
        if (lines := overlay.locate(block)) is None or not list(overlay.find_places(lines)):
            return False
        code, fixed = overlay.written, split_tokens(overlay.fix.added(block))
        faulty = code.list_tokens(lines.start, lines.stop)
        if len(fixed) > _CONTEXT and self._join(fixed) in self._removed and not self._is_kept(fixed, code):
            return True
        added = {line for own in overlay.culprit.blocks for line in range(own.new_start, own.new_end)}
        if not lines:
            around = code.find_neighbours(lines.start)
            tokens = [code.list_tokens(line, line + 1) for line in around]
            telling = [line for line in tokens if len(line) > _CONTEXT] or [list(chain(*tokens))]
            return added.issuperset(around) and all(self._join(line) not in self._removed for line in telling)
        owners = [line for line in lines for _ in code.list_tokens(line, line + 1)]
        spans = list(_find_changed_spans(faulty, fixed)) or [(0, len(faulty))]  # or else only its indentation changes
        above, below = code.list_tokens(lines.start - 1, lines.start), code.list_tokens(lines.stop, lines.stop + 1)
        return all(
            not added.isdisjoint(owners[max(start - (start == end), 0) : max(end, start + 1)])
            and self._is_new([*above, *faulty, *below], start + len(above), end + len(above))
            for start, end in spans
        )

    def has_inherited(self, names: Collection[str]) -> bool:
        """Whether the code that the commit replaced already used all these names, which the fix does away with."""
        return bool(names) and all(f" {name} " in self._removed or f" ${name} " in self._removed for name in names)

    @staticmethod
    def is_copy(repository: Repository, parent: str, overlay: Overlay, block: DiffBlock) -> bool:
        """Whether the faulty lines already stood together somewhere in the parent's tree."""
        lines = overlay.locate(block)
        near = [] if lines is None else list(lines) or overlay.written.find_neighbours(lines.start)
        added = {line for own in overlay.culprit.blocks for line in range(own.new_start, own.new_end)}
        texts = {overlay.written.lines[line - 1].strip() for line in near if line in added} - {""}
        if sum(map(len, texts)) < _DISTINCTIVE:
            return False
        patterns = (part for text in sorted(texts) for part in ("-e", text))
        kind = f"*.{overlay.culprit.path.rpartition('.')[2]}"
        search = ("grep", "-q", "-I", "-F", "--no-textconv", "--all-match", *patterns, parent, "--", kind)
        return repository.attempt(*search).returncode == 0

    def _is_new(self, tokens: list[str], start: int, end: int) -> bool:
        if start == end:
            return self._join(tokens[max(start - _CONTEXT, 0) : end + _CONTEXT]) not in self._removed
        windows = tokens[max(start - _CONTEXT, 0) : end + 1], tokens[max(start - 1, 0) : end + _CONTEXT]
        return all(self._join(window) not in self._removed for window in windows)

    def _is_kept(self, tokens: list[str], code: CodeLines) -> bool:
        return self._join(tokens) in self._join(split_tokens(code.lines))

    def _join(self, tokens: Sequence[str]) -> str:
        """Formatters add and remove commas and brackets, so those are left out."""
        kept = (_RENAMED if token in self._renamed else token for token in tokens if token not in ",(){}")
        return f" {' '.join(kept)} "


def only_adds(fix: FileEdit, block: DiffBlock) -> bool:
    """Whether it keeps every token, as when it widens a check."""
    spans = _find_changed_spans(split_tokens(fix.removed(block)), split_tokens(fix.added(block)))
    return all(start == end for start, end in spans)


def _find_changed_spans(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    for kind, start, end, *_ in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind != "equal":
            yield start, end
