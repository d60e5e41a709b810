"""Cases as plain files, for a tool that reads a folder or a diff. It gets what a reviewer would, and no label."""

from collections.abc import Iterable
from difflib import unified_diff
from io import StringIO
from pathlib import Path
from urllib.parse import quote

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import check_rereadable, read_cases


def unpack(source: Path, folder: Path) -> int:
    """Writes each case's files after the change to the folder ID, and the change to ID.diff. Returns their number."""
    check_rereadable(source)
    if folder.exists() and any(folder.iterdir()):
        raise ReviewlabError(f"{folder} is not empty", "Name a new folder.")
    total = sum(1 for _ in read_cases(source))  # a bad line is found before the folder is begun
    for case in read_cases(source):
        root = folder / make_file_stem(case.id)
        root.mkdir(parents=True)
        for path, text in (case.context | {path: texts.after for path, texts in case.files.items()}).items():
            # Git obeys the configuration in such a folder, and many tools run git.
            if text is not None and ".git" not in path.lower().split("/"):
                _write(root / path, text)
        _write(folder / f"{root.name}.diff", "".join(_make_diff(case)))
    return total


def make_file_stem(case_id: str) -> str:
    """The id as the name of one visible file."""
    stem = quote(case_id, safe="", errors="backslashreplace")
    return f"%2E{stem[1:]}" if stem.startswith(".") else stem


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="backslashreplace"))


def _make_diff(case: Case) -> Iterable[str]:
    for path, texts in case.files.items():
        sides = (("a", texts.before), ("b", texts.after))
        old, new = (StringIO(text or "", newline="\n").readlines() for _, text in sides)
        old_name, new_name = ("/dev/null" if text is None else f"{mark}/{path}" for mark, text in sides)
        for line in unified_diff(old, new, old_name, new_name):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
