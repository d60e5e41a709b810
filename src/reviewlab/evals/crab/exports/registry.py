"""The types of export, and running one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.curation.session import read_curated
from reviewlab.evals.crab.dataset import drop_unfinished
from reviewlab.evals.crab.entry import Dataset, DatasetEntry
from reviewlab.evals.crab.exports import formats, training
from reviewlab.evals.crab.exports.formats import ExportOptions, ExportResult
from reviewlab.evals.crab.paraphrases import NearCopyFilter, add_paraphrases
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import log


class ExportType(NamedTuple):
    """An export's writer, and its default file name."""

    write: Callable[[ExportOptions], ExportResult]
    default_name: str = "output.json"


_EXPORTS: Mapping[str, ExportType] = {
    "full": ExportType(formats.export_full),
    "comment_gen": ExportType(formats.export_comment_inputs),
    "code_refinement": ExportType(formats.export_refinement_inputs),
    "webapp": ExportType(formats.export_webapp),
    "paraphrases": ExportType(formats.export_paraphrase_inputs, "exact_predictions_paraphrases.json"),
    "cases": ExportType(training.export_cases, "cases.jsonl"),
    "classifier": ExportType(training.export_classifier, "classifier.jsonl"),
    "suggester": ExportType(training.export_suggester, "suggester.jsonl"),
}
_REFERENCES: Mapping[str, ExportType] = {
    "comment_gen": ExportType(formats.export_comment_references, "exact_predictions_comment_gen.json"),
    "code_refinement": ExportType(formats.export_refinement_references, "exact_predictions_code_refinement.json"),
    "paraphrases": _EXPORTS["paraphrases"],
}


@dataclass(frozen=True)
class Export:
    """One run of `cases export`, with the command's arguments."""

    dataset: Path
    output: Path | None = None
    output_type: str | None = None
    references: bool = False
    archives: Path | None = None
    paraphrases: Path | None = None
    remove_non_suggesting: bool = False

    def run(self, keep_near_copy: NearCopyFilter) -> ExportResult:
        kinds = _REFERENCES if self.references else _EXPORTS
        name = self.output_type or next(iter(kinds))
        if name not in kinds:
            raise ReviewlabError(f"the type {name} has no references", f"Choose from: {', '.join(kinds)}.")
        kind, dataset = kinds[name], read_curated(self.dataset)
        output = self.output or Path(kind.default_name)
        self._check_nothing_is_lost(kind, output, dataset)
        entries = list(map(_drop_legacy_key, drop_unfinished(dataset.entries)))
        if unfinished := len(dataset.entries) - len(entries):
            log(f"Left out {unfinished:,} that mining had not finished.")
        if self.paraphrases:
            entries = add_paraphrases(entries, self.paraphrases, keep_near_copy)
        if self.remove_non_suggesting:
            entries = [entry for entry in entries if entry.suggests_change]
        return kind.write(ExportOptions(replace(dataset, entries=entries), output, self.archives))

    def _check_nothing_is_lost(self, kind: ExportType, output: Path, dataset: Dataset) -> None:
        if kind.write in (formats.export_comment_inputs, formats.export_refinement_inputs):
            output = formats.zip_path(output, has_context=self.archives is not None)
        if output.exists() and output.samefile(self.dataset):
            if kind.write is not formats.export_full or self.remove_non_suggesting:
                cause = f"{output} is the dataset, and this export holds less"
                raise ReviewlabError(cause, "Name another file with -o.")
            return
        check_output(output, "cases export -t cases" if kind.write is training.export_cases else "cases export")
        # A full export looks like any other dataset, so what tells them apart is whether it holds more.
        try:
            present = read_curated(output).entries if output.is_file() else []
        except ReviewlabError:
            return
        answers = {entry.id: entry.metadata.selection for entry in dataset.entries}
        if any(entry.id not in answers or (entry.metadata.selection and not answers[entry.id]) for entry in present):
            cause = f"{output} holds pull requests or answers that {self.dataset} lacks, which would be lost"
            raise ReviewlabError(cause, "Remove it, or name another file with -o.")


def _drop_legacy_key(entry: DatasetEntry) -> DatasetEntry:
    """Drops `is_code_related` from the selection, where CRAB's early datasets kept it."""
    if (selection := entry.metadata.selection) is None:
        return entry
    extra = {key: value for key, value in selection.extra.items() if key != "is_code_related"}
    return replace(entry, metadata=replace(entry.metadata, selection=replace(selection, extra=extra)))
