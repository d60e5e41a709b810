"""The right answers, keyed by id. Those of the two tasks are submissions too."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from reviewlab.core.text import decode_line, is_binary
from reviewlab.evals.crab.archives import DEFAULT_FOLDER, archive_path, read_members
from reviewlab.evals.crab.entry import STAND_INS, DatasetEntry
from reviewlab.evals.crab.exports.inputs import bare_comment, files_before
from reviewlab.evals.crab.exports.order import ExportOptions, Written, each_made
from reviewlab.evals.crab.json_files import write_json
from reviewlab.evals.crab.tasks import comment_tasks, refinement_tasks
from reviewlab.runtime.progress import Logger


def comments(order: ExportOptions) -> Written:
    def answer(entry: DatasetEntry) -> dict[str, Any]:
        comment = entry.comments[0]
        return {"path": comment.file, "from_": comment.from_, "to": comment.to, "body": comment.body}

    return _keyed(order, comment_tasks, answer)


def refinements(order: ExportOptions) -> Written:
    return _keyed(order, refinement_tasks, lambda entry: _revised_texts(entry, order.archives or DEFAULT_FOLDER))


def for_paraphrases(order: ExportOptions) -> Written:
    def material(entry: DatasetEntry) -> dict[str, Any]:
        comment = bare_comment(entry.comments[0])
        return {
            "link": entry.link,
            "comment": comment,
            "files": files_before(entry),
            "diffs_before": entry.diffs_before,
        }

    return _keyed(order, comment_tasks, material)


def _keyed(
    order: ExportOptions,
    choose: Callable[[list[DatasetEntry], Logger], list[DatasetEntry]],
    make: Callable[[DatasetEntry], Any],
) -> Written:
    kept = choose(order.dataset.entries, order.tell)
    answers = dict(each_made(kept, lambda entry: (entry.id, make(entry)), order.tell))
    write_json(order.output, answers)
    return Written(order.output, len(answers))


def _revised_texts(entry: DatasetEntry, archives: Path) -> dict[str, str]:
    """A deleted file is "", as everywhere in the format. A submission has no way to hold a binary one."""
    if entry.facts.reviewed_commit:
        # We mined it, so these texts are without the upstream work that the merge may hold in the same files.
        texts = {path: file.content_after_pr for path, file in entry.files.items() if path in entry.diffs_after}
        return {path: text for path, text in texts.items() if text not in STAND_INS}
    found = read_members(archive_path(archives, entry.metadata, "merged"), entry.diffs_after)
    contents = {path: found.get(path, b"") for path in entry.diffs_after}
    return {path: decode_line(data) for path, data in contents.items() if not is_binary(data, path)}
