"""Which version of each file lies around a case, so that none gives the answer away."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.core.case import Case
from reviewlab.core.paths import is_lock_file, is_source
from reviewlab.core.text import split_lines
from reviewlab.evals.cases.overlap import repeats, select_code
from reviewlab.evals.mining.paths import is_product
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree

_MINED_BASES = (
    "bug-introducing", "blame-only", "human", "presumed-clean", "proven-regression", "reversed-clean", "reversed-fix",
)  # fmt: skip
_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|requirements[\w-]*\.txt|(package|composer|[jt]sconfig[\w.]*)\.json|go\.mod"
    r"|pom\.xml|build\.gradle(\.kts)?|Cargo\.toml|[^/]+\.(csproj|props))$"
)
_SAMPLED_LINES = 6  # of each file, to find its copies


class _Difference(NamedTuple):
    """A file that a commit changed. `status` is git's letter."""

    status: str
    old_path: str
    path: str


def may_be_mined(case: Case) -> bool:
    return case.basis in _MINED_BASES and not (case.twin or case.title)


def find_surroundings(case: Case, tree: CommitTree, parent: str | None) -> tuple[str, dict[str, str | None]]:
    """The revision to lay a case over, given its commit's `tree`, and the texts that correct it. None hides a file.

    A mined case leaves out its commit's tests, docs and comments, so what it lacks is as before the commit.
    """
    if not may_be_mined(case):
        return tree.revision, dict.fromkeys(_find_copies(case, tree) if case.twin else ())
    earlier = CommitTree(tree.repository, parent or tree.repository.empty_tree)
    differences = list(_list_differences(tree.repository, earlier.revision, tree.revision))
    if not case.files.keys() <= {path for one in differences for path in (one.old_path, one.path)}:
        return tree.revision, {}
    renamed = [one for one in differences if one.status == "R"]
    texts: dict[str, str | None] = {one.old_path: None for one in renamed}
    texts |= {one.path: earlier.read(one.old_path) for one in renamed}
    is_forward = case.basis not in ("reversed-fix", "reversed-clean")
    for one in (one for one in differences if one.path not in case.files):
        old, new = earlier.read(one.old_path), tree.read(one.path)
        if old is None and new == "":  # such as a new package's __init__.py, without which imports fail
            texts[one.path] = new
        elif is_forward and (text := _choose_forward_text(one.path, old, new)) != old:
            texts[one.path] = text
    return earlier.revision, texts


def _choose_forward_text(path: str, old: str | None, new: str | None) -> str | None:
    """A file that the commit changed and its case left out. It must not make the change look broken."""
    if is_lock_file(path) or _MANIFEST.search(path):
        return new
    # A test or an example that the commit rewrote may call what is gone.
    is_stale = is_source(path) and not is_product(path) and not {*split_lines(old or "")} <= {*split_lines(new or "")}
    return None if is_stale else old


def _list_differences(repository: Repository, old: str, new: str) -> Iterator[_Difference]:
    fields = iter(repository.paths("diff-tree", "-r", "-z", "-M", "--name-status", old, new))
    for status in fields:
        path = next(fields)
        yield _Difference(status[0], path, next(fields) if status[0] == "R" else path)


def _find_copies(case: Case, tree: CommitTree) -> set[str]:
    """The other files that repeat one of a twin's as it was committed, such as a vendored or a built copy."""
    originals = [text for path in case.files if is_source(path) and (text := tree.read(path))]
    # A copy is found by one of a file's longest lines.
    lines = (sorted(select_code(split_lines(text)) or filter(str.strip, split_lines(text))) for text in originals)
    samples = [line for own in lines for line in sorted(own, key=len)[-_SAMPLED_LINES:]]
    texts = ((path, tree.read(path) or "") for path in tree.paths_containing(samples) if path not in case.files)
    return {path for path, text in texts if any(repeats(text, original) for original in originals)}
