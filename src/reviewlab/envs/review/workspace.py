"""The files of one task as an agent may see them, ready to show."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import PurePosixPath

from reviewlab.core.case import Case
from reviewlab.core.change import FileChange
from reviewlab.core.paths import is_source
from reviewlab.core.project import select_under
from reviewlab.core.text import count, split_lines, split_words
from reviewlab.envs.review.models import ReviewEvent
from reviewlab.envs.review.tree import TaskTree
from reviewlab.grading.places import DiffBlock, find_changed_blocks

_PROSE = frozenset({"", ".md", ".mdx", ".rst", ".txt", ".adoc"})
_POLICY = re.compile(
    r"polic(?:y|ies)|security|contributing|guidelines?|conventions?|standards?|rules|codeowners|agents|review(?:ing)?"
    r"|compliance|governance|adrs?"
)
_NAMED_BY_FOLDER = frozenset({"__init__", "index", "mod"})
_WORD = re.compile(r"\w+")
_DEFINITION = re.compile(
    r"^(?:(?:export|default|public|abstract|final|async) )*(?:def|class|function|func|interface|enum|record) (\w{4,})",
    re.MULTILINE,
)


def is_policy(path: str) -> bool:
    """Whether the name marks a document of rules, such as `SECURITY.md` or `docs/policies/retention.md`."""
    return is_prose(path) and any(map(_POLICY.fullmatch, split_words(path)))


def is_prose(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _PROSE


def related_files(case: Case) -> set[str]:
    """The context files that are policy, that the change or its description names, or that name the changed code."""
    texts = [text for file in case.files.values() for text in (file.before, file.after) if text]
    said = collect_words([*texts, case.title, case.description, case.issue_title, case.issue_body])
    changed = _collect_names(case.files, texts)

    def is_related(path: str, text: str) -> bool:
        if is_policy(path) or not said.isdisjoint(_collect_names([path], [text])):
            return True
        # In prose, a module's name is as likely to be a plain word.
        if is_prose(path):
            return any(changed_path in text for changed_path in case.files)
        return not changed.isdisjoint(collect_words([text]))

    return {path for path, text in case.context.items() if is_related(path, text)}


def _collect_names(paths: Iterable[str], texts: Iterable[str]) -> set[str]:
    """Returns the names that other code would use for these files: their modules and their definitions."""
    return {*map(get_module_name, paths), *(name for text in texts for name in _DEFINITION.findall(text))}


def get_module_name(path: str) -> str:
    file = PurePosixPath(path)
    stem = file.name.lstrip(".").partition(".")[0]
    return (file.parent.name if stem in _NAMED_BY_FOLDER else stem).replace("-", "_")


def collect_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for form in (text, text.replace("-", "_")) for word in _WORD.findall(form)}


_MAX_HITS = 30
_MAX_HIT_LENGTH = 200
_MAX_LISTED_CODE, _MAX_LISTED_POLICIES = 30, 5  # of a tree, in an observation
_MAX_FOLDER_ENTRIES = 200


class TaskWorkspace:
    """The files and diffs that an agent can open. Twins list the same files, so the lists cannot tell them apart.

    `files` are the case's own. Any file of a `tree` opens too, though `available` lists only a few.
    """

    def __init__(self, case: Case, twin: Case | None, tree: TaskTree | None = None) -> None:
        self.tree = tree
        pair = [case, twin] if twin else [case]
        versions: dict[str, tuple[str | None, str | None]] = {path: (text, text) for path, text in case.context.items()}
        versions |= {path: (file.before, file.after) for path, file in case.files.items()}
        touched = {path for one in pair for path, file in one.files.items() if file.before != file.after}
        relevant = {path for one in pair for path in (*one.files, *related_files(one))}
        self.changed = sorted(touched & versions.keys())
        self.available = sorted([*versions, *(_choose_neighbours(pair, tree) if tree else ())])
        self.relevant = frozenset(relevant & versions.keys())
        self.policies = frozenset(filter(is_policy, self.relevant - touched))

        changes = {path: FileChange.from_texts(path, *versions[path]) for path in self.changed}
        self._blocks = {path: find_changed_blocks(file) for path, file in changes.items()}
        self.diffs = {path: _make_diff_event(file) for path, file in changes.items()}
        self.files = {path: _make_file_event(path, *versions[path]) for path in sorted(versions)}

    def blocks_of(self, path: str) -> tuple[DiffBlock, ...]:
        return self._blocks.get(path, ())

    def has_file(self, path: str) -> bool:
        return path in self.files or (self.tree is not None and path in self.tree)

    def open_file(self, path: str) -> ReviewEvent:
        if path in self.files or self.tree is None:
            return self.files[path]
        if (text := self.tree.read(path)) is None:
            return ReviewEvent(kind="file", title=f"{path} is binary or too large to show", path=path, side="new")
        return _make_file_event(path, text, text)

    def list_folder(self, folder: str) -> ReviewEvent | None:
        """What a folder of the tree holds, or None if there is no such folder. The root is `.`."""
        if self.tree is None or self.has_file(folder):
            return None
        prefix = "" if folder == "." else f"{folder.removesuffix('/')}/"
        paths = chain(self.tree.list_paths(), (path for path, file in self.files.items() if file.side == "new"))
        inside = (path[len(prefix) :].partition("/") for path in paths if path.startswith(prefix))
        if not (entries := sorted({prefix + name + slash for name, slash, _ in inside})):
            return None
        shown = entries[:_MAX_FOLDER_ENTRIES]
        title = f"The folder {folder}" + f": the first {len(shown)} of {len(entries):,}" * (shown != entries)
        return ReviewEvent(kind="search", title=title, content="\n".join(shown))

    def search(self, text: str, path: str | None) -> ReviewEvent:
        """The lines that hold `text`, in any case, in the files as the change leaves them. Its own come first."""
        wanted = text.casefold()
        under = None if path in (None, ".") else str(path).removesuffix("/")
        own = (self.files[name] for name in (select_under(under, self.files) if under else self.files))
        files = ((file.path, file.content) for file in own if file.side == "new")
        found = (
            f"{name}:{number}: {line.strip()[:_MAX_HIT_LENGTH]}"
            for name, content in chain(files, self.tree.find(text, under) if self.tree else ())
            if wanted in content.casefold()
            for number, line in enumerate(split_lines(content), 1)
            if wanted in line.casefold()
        )
        hits = list(islice(found, _MAX_HITS + 1))
        amount = f"The first {_MAX_HITS} lines" if len(hits) > _MAX_HITS else count(len(hits), "line")
        content = "\n".join(hits[:_MAX_HITS])
        return ReviewEvent(kind="search", title=f"{amount} with {text!r:.80}", content=content, path=path)


def _choose_neighbours(pair: list[Case], tree: TaskTree) -> list[str]:
    """The tree's nearest policies and code. Modules that the changed files name come first."""
    texts = (text for case in pair for file in case.files.values() for text in (file.before, file.after) if text)
    said, paths = collect_words(texts), sorted(tree.list_paths(), key=tree.measure_distance)
    code = sorted(filter(is_source, paths), key=lambda path: get_module_name(path) not in said)
    return [*code[:_MAX_LISTED_CODE], *islice(filter(is_policy, paths), _MAX_LISTED_POLICIES)]


def _make_file_event(path: str, before: str | None, after: str | None) -> ReviewEvent:
    if after is None:
        title = f"{path}, before its deletion"
        return ReviewEvent(kind="file", title=title, content=before or "", path=path, side="old")
    return ReviewEvent(kind="file", title=path, content=after.removeprefix("\ufeff"), path=path, side="new")


def _make_diff_event(file: FileChange) -> ReviewEvent:
    if not file.hunks:
        why = "it is binary" if file.binary else "it is too large" if file.failure else "no line differs"
        return ReviewEvent(kind="diff", title=f"No diff of {file.path}: {why}", path=file.path)
    lines = [f"--- a/{file.old_path}" if file.old_path else "--- /dev/null"]
    lines.append(f"+++ b/{file.new_path}" if file.new_path else "+++ /dev/null")
    for hunk in file.hunks:
        old, new = len(hunk.old_lines()), len(hunk.new_lines())
        lines += [f"@@ -{hunk.old_start - (not old)},{old} +{hunk.new_start - (not new)},{new} @@", *hunk.lines]
    return ReviewEvent(kind="diff", title=f"Diff of {file.path}", content="\n".join(lines) + "\n", path=file.path)
