"""Exports in CRAB's formats: the dataset, the inputs of the two tasks, and their reference answers."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zipfile import ZipFile, ZipInfo

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode_line, is_binary
from reviewlab.evals.crab.archives import DEFAULT_FOLDER, archive_path, is_plain_path, read_members
from reviewlab.evals.crab.dataset import as_record, comment_tasks, refinement_tasks, write_dataset
from reviewlab.evals.crab.entry import PLACEHOLDERS, CrabComment, Dataset, DatasetEntry
from reviewlab.evals.crab.patches import reviewed_paths
from reviewlab.runtime.jsonl import write_json
from reviewlab.runtime.outputs import open_output
from reviewlab.runtime.progress import log

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class ExportOptions:
    """What every type of export is given."""

    dataset: Dataset
    output: Path
    archives: Path | None


class ExportResult(NamedTuple):
    """What an export wrote."""

    path: Path
    number: int
    noun: str = "pull request"


def convert_entries(entries: Iterable[DatasetEntry], make: Callable[[DatasetEntry], _Made]) -> Iterator[_Made]:
    """Converts each entry, and logs and skips those that cannot be used. If none can, that is an error."""
    made = failed = 0
    for entry in entries:
        try:
            yield make(entry)
            made += 1
        except ReviewlabError as error:
            log(f"warning: left out {entry.id} ({entry.link}): {error}")
            failed += 1
    if failed and not made:
        raise ReviewlabError("nothing could be exported", "The reasons are listed above.")


def export_full(options: ExportOptions) -> ExportResult:
    write_dataset(options.output, options.dataset.entries, options.dataset.extra)
    return ExportResult(options.output, len(options.dataset.entries))


def export_webapp(options: ExportOptions) -> ExportResult:
    entries = [
        {"metadata": as_record(entry.metadata), "comments": as_record(entry.comments)}
        for entry in options.dataset.entries
    ]
    write_json(options.output, {"entries": entries})
    return ExportResult(options.output, len(entries))


def export_comment_inputs(options: ExportOptions) -> ExportResult:
    entries = comment_tasks(options.dataset.entries)
    return _write_zip(options, "comment_gen_input.json", entries, list(map(_make_task, entries)))


def export_refinement_inputs(options: ExportOptions) -> ExportResult:
    entries = refinement_tasks(options.dataset.entries)
    tasks = [_make_task(entry) | {"comments": list(map(_strip_comment, entry.comments))} for entry in entries]
    return _write_zip(options, "code_refinement_input.json", entries, tasks)


def _read_base_files(entry: DatasetEntry) -> dict[str, str]:
    """The reviewed files as at the base. The name of one that was added later would give the answer away."""
    seen = set(reviewed_paths(entry))
    return {path: file.content_before_pr for path, file in entry.files.items() if path in seen}


def _strip_comment(comment: CrabComment) -> dict[str, Any]:
    return {"body": comment.body, "file": comment.file, "from_": comment.from_, "to": comment.to}


def zip_path(output: Path, has_context: bool) -> Path:
    """The ZIP file's name: `o.v1.json` gives `o_with_context.v1.zip`."""
    stem, *endings = output.name.split(".")
    return output.parent / ".".join([f"{stem}_{'with' if has_context else 'no'}_context", *endings[:-1], "zip"])


def _make_task(entry: DatasetEntry) -> dict[str, Any]:
    return {"id": entry.id, "files": _read_base_files(entry), "diffs": entry.diffs_before}


def _write_zip(
    options: ExportOptions, name: str, entries: Sequence[DatasetEntry], tasks: list[dict[str, Any]]
) -> ExportResult:
    path = zip_path(options.output, has_context=options.archives is not None)
    with open_output(path) as file, ZipFile(file, "w") as bundle:
        bundle.writestr(_make_member(name), json.dumps(tasks, indent=4))
        for entry in entries if options.archives else ():
            archive = archive_path(options.archives or Path(), entry.metadata, "base")
            member = f"context/{entry.id}.tar.gz"
            if not is_plain_path(member) or "\\" in member:
                cause = f"the id {entry.id!r:.80} cannot be the name of a file"
                raise ReviewlabError(cause, "Give that entry another.")
            if not archive.is_file():
                log(f"warning: {entry.id} has no context, since there is no archive {archive}")
                continue
            with archive.open("rb") as source, bundle.open(_make_member(member, archive.stat().st_size), "w") as target:
                shutil.copyfileobj(source, target)
    return ExportResult(path, len(tasks))


def _make_member(name: str, size: int = 0) -> ZipInfo:
    """An undated member, so that the same dataset gives the same bytes."""
    member = ZipInfo(name)
    member.file_size, member.external_attr = size, 0o644 << 16
    return member


def export_comment_references(options: ExportOptions) -> ExportResult:
    def answer(entry: DatasetEntry) -> dict[str, Any]:
        comment = entry.comments[0]
        return {"path": comment.file, "from_": comment.from_, "to": comment.to, "body": comment.body}

    return _write_by_id(options, comment_tasks(options.dataset.entries), answer)


def export_refinement_references(options: ExportOptions) -> ExportResult:
    entries, archives = refinement_tasks(options.dataset.entries), options.archives or DEFAULT_FOLDER
    return _write_by_id(options, entries, lambda entry: _read_revised(entry, archives))


def export_paraphrase_inputs(options: ExportOptions) -> ExportResult:
    def describe(entry: DatasetEntry) -> dict[str, Any]:
        comment, files = _strip_comment(entry.comments[0]), _read_base_files(entry)
        return {"link": entry.link, "comment": comment, "files": files, "diffs_before": entry.diffs_before}

    return _write_by_id(options, comment_tasks(options.dataset.entries), describe)


def _write_by_id(options: ExportOptions, kept: list[DatasetEntry], make: Callable[[DatasetEntry], Any]) -> ExportResult:
    answers = dict(convert_entries(kept, lambda entry: (entry.id, make(entry))))
    write_json(options.output, answers)
    return ExportResult(options.output, len(answers))


def _read_revised(entry: DatasetEntry, archives: Path) -> dict[str, str]:
    """The revised files, with "" for a deleted one. A submission cannot hold a binary file."""
    if entry.facts.reviewed_commit:
        # We mined it, so these texts are without the upstream work that the merge may hold in the same files.
        texts = {path: file.content_after_pr for path, file in entry.files.items() if path in entry.diffs_after}
        return {path: text for path, text in texts.items() if text not in PLACEHOLDERS}
    found = read_members(archive_path(archives, entry.metadata, "merged"), entry.diffs_after)
    contents = {path: found.get(path, b"") for path in entry.diffs_after}
    return {path: decode_line(data) for path, data in contents.items() if not is_binary(data, path)}
