"""The files of one task as an agent may see them, ready to show."""

from itertools import islice

from reviewlab.core.case import Case
from reviewlab.core.change import FileChange
from reviewlab.core.hunks import Hunk
from reviewlab.core.text import count, split_lines
from reviewlab.envs.review.models import ReviewEvent
from reviewlab.envs.review.relevance import is_policy, related_files
from reviewlab.grading.places import DiffBlock, changed_blocks

_MAX_HITS = 30
_MAX_HIT_LENGTH = 200


class TaskWorkspace:
    """The files and diffs that an agent can open. Twins list the same files, so the lists cannot tell them apart."""

    def __init__(self, case: Case, twin: Case | None) -> None:
        pair = [case, twin] if twin else [case]
        versions: dict[str, tuple[str | None, str | None]] = {path: (text, text) for path, text in case.context.items()}
        versions |= {path: (file.before, file.after) for path, file in case.files.items()}
        touched = {path for one in pair for path, file in one.files.items() if file.before != file.after}
        relevant = {path for one in pair for path in (*one.files, *related_files(one))}
        self.changed = sorted(touched & versions.keys())
        self.available = sorted(versions)
        self.relevant = frozenset(relevant & versions.keys())
        self.policies = frozenset(filter(is_policy, self.relevant - touched))

        changes = {path: FileChange.from_texts(path, *versions[path]) for path in self.changed}
        self._blocks = {path: changed_blocks(file) for path, file in changes.items()}
        self.diffs = {path: _make_diff_event(file) for path, file in changes.items()}
        self.files = {path: _make_file_event(path, *versions[path]) for path in self.available}

    def blocks_of(self, path: str) -> tuple[DiffBlock, ...]:
        return self._blocks.get(path, ())

    def search(self, text: str, path: str | None) -> ReviewEvent:
        """The lines that hold `text`, in any case, in the files as the change leaves them."""
        wanted = text.casefold()
        files = [self.files[path]] if path else self.files.values()
        found = (
            f"{file.path}:{number}: {line.strip()[:_MAX_HIT_LENGTH]}"
            for file in files
            if file.side == "new" and wanted in file.content.casefold()
            for number, line in enumerate(split_lines(file.content), 1)
            if wanted in line.casefold()
        )
        hits = list(islice(found, _MAX_HITS + 1))
        amount = f"The first {_MAX_HITS} lines" if len(hits) > _MAX_HITS else count(len(hits), "line")
        content = "\n".join(hits[:_MAX_HITS])
        return ReviewEvent(kind="search", title=f"{amount} with {text!r:.80}", content=content, path=path)


def _make_file_event(path: str, before: str | None, after: str | None) -> ReviewEvent:
    if after is None:
        return ReviewEvent(
            kind="file", title=f"{path}, before its deletion", content=before or "", path=path, side="old"
        )
    return ReviewEvent(kind="file", title=path, content=after.removeprefix("\ufeff"), path=path, side="new")


def _make_diff_event(file: FileChange) -> ReviewEvent:
    if not file.hunks:
        why = "it is binary" if file.binary else "it is too large" if file.failure else "no line differs"
        return ReviewEvent(kind="diff", title=f"No diff of {file.path}: {why}", path=file.path)
    old, new = (
        f"{mark}/{name}" if name else "/dev/null" for mark, name in (("a", file.old_path), ("b", file.new_path))
    )
    lines = [
        f"--- {old}",
        f"+++ {new}",
        *(line for hunk in file.hunks for line in (_format_hunk_header(hunk), *hunk.lines)),
    ]
    return ReviewEvent(kind="diff", title=f"Diff of {file.path}", content="\n".join(lines) + "\n", path=file.path)


def _format_hunk_header(hunk: Hunk) -> str:
    old, new = len(hunk.old_lines()), len(hunk.new_lines())
    return f"@@ -{hunk.old_start - (not old)},{old} +{hunk.new_start - (not new)},{new} @@"
