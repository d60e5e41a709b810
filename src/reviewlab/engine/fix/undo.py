"""Writes fixes to the working tree, and reverts them from a record of the replaced lines."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.core.text import decode_path
from reviewlab.engine.fix.edits import FixedFile, relocate
from reviewlab.engine.fix.file_bytes import FileBytes, FixRefused, read_branch
from reviewlab.engine.last_review import FileSnapshot, hash_repository_path
from reviewlab.git.repository import Repository
from reviewlab.runtime.atomic import open_replacement, write_atomically
from reviewlab.runtime.folders import data_folder

FORMAT = 1
MAX_RUNS = 50


@dataclass(frozen=True)
class _UndoRecord:
    """One file of a run. Each edit is a line of the fixed file, the raw lines put there, and those they replaced."""

    path: str
    digest_before: str
    fixed: FileSnapshot
    edits: list[tuple[int, list[str], list[str]]]


def write_fixes(repository: Repository, fixed_files: Sequence[FixedFile]) -> Iterator[tuple[FixedFile, str]]:
    """Writes one file at a time, and yields each with what kept it from being written, if anything did."""
    if not fixed_files:
        return
    runs, branch = _load(repository.root)[1 - MAX_RUNS :], read_branch(repository)
    records = {fixed_file.path: _make_record(fixed_file, branch) for fixed_file in fixed_files}
    _save(repository.root, [*runs, list(records.values())])
    for fixed_file in fixed_files:
        try:
            _write(repository, fixed_file.source, fixed_file.data)
        except FixRefused as refusal:
            del records[fixed_file.path]
            _save(repository.root, [*runs, list(records.values())])
            yield fixed_file, str(refusal)
        else:
            yield fixed_file, ""


def undo_fixes(folder: Path) -> dict[str, str]:
    """Reverts the fixes that were applied last. Maps each file to why it was left alone, or to ""."""
    with Repository.containing(folder) as repository:
        if not (runs := _load(repository.root)):
            raise ReviewlabError("there are no fixes to undo", "Only what `reviewlab fix --apply` wrote can be undone.")
        obstacles, branch = {}, read_branch(repository)
        for file in runs[-1]:
            try:
                _restore(repository, file, branch)
                obstacles[file.path] = ""
            except FixRefused as refusal:
                obstacles[file.path] = str(refusal)
        _save(repository.root, [*runs[:-1], [file for file in runs[-1] if obstacles[file.path]]])
    return obstacles


def _make_record(fixed_file: FixedFile, branch: str | None) -> _UndoRecord:
    old = fixed_file.source.raw_lines
    edits = [
        (fixed_file.locate(edit) - 1, list(edit.lines), old[edit.span.start : edit.span.stop])
        for edit in sorted(fixed_file.edits, key=lambda edit: edit.span.start)
    ]
    fixed = FileSnapshot(FileBytes(fixed_file.path, fixed_file.data).masked_lines, branch)
    return _UndoRecord(fixed_file.path, sha256(fixed_file.source.data).hexdigest(), fixed, edits)


def _restore(repository: Repository, file: _UndoRecord, branch: str | None) -> None:
    source = FileBytes.read(repository.root, file.path)
    if sha256(source.data).hexdigest() == file.digest_before:
        return
    replacements = []
    for start, written, original in file.edits:
        span = relocate(range(start, start + len(written)), file.fixed, source, branch)
        if source.raw_lines[span.start : span.stop] != written:
            raise FixRefused("the fixed lines have been edited")
        replacements.append((span, original))
    _write(repository, source, source.splice(replacements))


def _write(repository: Repository, source: FileBytes, data: bytes) -> None:
    """Replaces the file. The temporary copy is in git's folder, so that a kill leaves nothing in the working tree."""
    git_folder = Path(decode_path(repository.run("rev-parse", "--absolute-git-dir")).removesuffix("\n"))
    try:
        with open_replacement(repository.root / source.path, git_folder) as file:
            file.write(data)
            if FileBytes.read(repository.root, source.path) != source:
                raise FixRefused("it was edited while the fixes were being checked; run this again")
    except OSError as error:
        raise FixRefused(error.strerror or str(error)) from error


def _load(root: Path) -> list[list[_UndoRecord]]:
    try:
        record = json.loads((path := _locate_record(root)).read_bytes())
        check_format_version(record["format"], FORMAT, path)
        runs = record["runs"]
        return [[_UndoRecord(**file | {"fixed": FileSnapshot(**file["fixed"])}) for file in run] for run in runs]
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError) as error:
        raise ReviewlabError(f"the record of applied fixes, {path}, cannot be read ({error})", "Delete it.") from error


def _save(root: Path, runs: list[list[_UndoRecord]]) -> None:
    record = {"format": FORMAT, "runs": [[asdict(file) for file in run] for run in runs if run]}
    write_atomically(_locate_record(root), json.dumps(record).encode(), mode=0o600)


def _locate_record(root: Path) -> Path:
    return data_folder() / "fixes" / f"{hash_repository_path(root)}.json"
