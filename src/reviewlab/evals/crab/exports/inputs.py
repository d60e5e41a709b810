"""CRAB's four outputs: the dataset, the part of it that a web page needs, and the inputs of the two tasks."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.archives import archive_path, is_plain_path
from reviewlab.evals.crab.dataset import as_record, write_dataset
from reviewlab.evals.crab.entry import CrabComment, DatasetEntry
from reviewlab.evals.crab.exports.order import ExportOptions, Written
from reviewlab.evals.crab.json_files import write_json
from reviewlab.evals.crab.patches import reviewed_paths
from reviewlab.evals.crab.tasks import comment_tasks, refinement_tasks
from reviewlab.runtime.outputs import open_output


def full(order: ExportOptions) -> Written:
    write_dataset(order.output, order.dataset.entries, order.dataset.extra)
    return Written(order.output, len(order.dataset.entries))


def webapp(order: ExportOptions) -> Written:
    entries = [
        {"metadata": as_record(entry.metadata), "comments": as_record(entry.comments)}
        for entry in order.dataset.entries
    ]
    write_json(order.output, {"entries": entries})
    return Written(order.output, len(entries))


def comment_gen(order: ExportOptions) -> Written:
    entries = comment_tasks(order.dataset.entries, order.tell)
    return _zipped(order, "comment_gen_input.json", entries, list(map(_task, entries)))


def code_refinement(order: ExportOptions) -> Written:
    entries = refinement_tasks(order.dataset.entries, order.tell)
    tasks = [_task(entry) | {"comments": list(map(bare_comment, entry.comments))} for entry in entries]
    return _zipped(order, "code_refinement_input.json", entries, tasks)


def files_before(entry: DatasetEntry) -> dict[str, str]:
    """The name of a file that came after the review would give the answer away."""
    seen = set(reviewed_paths(entry))
    return {path: file.content_before_pr for path, file in entry.files.items() if path in seen}


def bare_comment(comment: CrabComment) -> dict[str, Any]:
    return {"body": comment.body, "file": comment.file, "from_": comment.from_, "to": comment.to}


def zip_path(output: Path, has_context: bool) -> Path:
    """`o.v1.json` gives `o_with_context.v1.zip`."""
    stem, *endings = output.name.split(".")
    return output.parent / ".".join([f"{stem}_{'with' if has_context else 'no'}_context", *endings[:-1], "zip"])


def _task(entry: DatasetEntry) -> dict[str, Any]:
    return {"id": entry.id, "files": files_before(entry), "diffs": entry.diffs_before}


def _zipped(order: ExportOptions, name: str, entries: Sequence[DatasetEntry], tasks: list[dict[str, Any]]) -> Written:
    path = zip_path(order.output, has_context=order.archives is not None)
    with open_output(path) as file, ZipFile(file, "w") as bundle:
        bundle.writestr(_member(name), json.dumps(tasks, indent=4))
        for entry in entries if order.archives else ():
            _add_context(bundle, entry, order)
    return Written(path, len(tasks))


def _add_context(bundle: ZipFile, entry: DatasetEntry, order: ExportOptions) -> None:
    archive, name = archive_path(order.archives or Path(), entry.metadata, "base"), f"context/{entry.id}.tar.gz"
    if not is_plain_path(name) or "\\" in name:
        raise ReviewlabError(f"the id {entry.id!r:.80} cannot be the name of a file", "Give that entry another.")
    if not archive.is_file():
        order.tell(f"warning: {entry.id} has no context, since there is no archive {archive}")
        return
    with archive.open("rb") as source, bundle.open(_member(name, archive.stat().st_size), "w") as target:
        shutil.copyfileobj(source, target)


def _member(name: str, size: int = 0) -> ZipInfo:
    """Undated, so that the same dataset gives the same bytes."""
    member = ZipInfo(name)
    member.file_size, member.external_attr = size, 0o644 << 16
    return member
