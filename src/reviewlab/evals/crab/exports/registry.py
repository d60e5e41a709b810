"""The kinds of export, and carrying one out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.curation.store import read_curated
from reviewlab.evals.crab.entry import Dataset, DatasetEntry
from reviewlab.evals.crab.exports import as_cases, chats, inputs, references
from reviewlab.evals.crab.exports.order import ExportOptions, Written
from reviewlab.evals.crab.paraphrases import Keeps, with_paraphrases
from reviewlab.evals.crab.tasks import finished
from reviewlab.runtime.outputs import check_output
from reviewlab.runtime.progress import Logger


class Kind(NamedTuple):
    write: Callable[[ExportOptions], Written]
    default_name: str = "output.json"


_EXPORTS: Mapping[str, Kind] = {
    "full": Kind(inputs.full),
    "comment_gen": Kind(inputs.comment_gen),
    "code_refinement": Kind(inputs.code_refinement),
    "webapp": Kind(inputs.webapp),
    "paraphrases": Kind(references.for_paraphrases, "exact_predictions_paraphrases.json"),
    "cases": Kind(as_cases.cases, "cases.jsonl"),
    "classifier": Kind(chats.classifier, "classifier.jsonl"),
    "suggester": Kind(chats.suggester, "suggester.jsonl"),
}
_REFERENCES: Mapping[str, Kind] = {
    "comment_gen": Kind(references.comments, "exact_predictions_comment_gen.json"),
    "code_refinement": Kind(references.refinements, "exact_predictions_code_refinement.json"),
    "paraphrases": _EXPORTS["paraphrases"],
}


@dataclass(frozen=True)
class Export:
    """The command's arguments."""

    dataset: Path
    output: Path | None = None
    output_type: str | None = None
    references: bool = False
    archives: Path | None = None
    paraphrases: Path | None = None
    remove_non_suggesting: bool = False

    def run(self, keeps: Keeps, tell: Logger) -> Written:
        kind, dataset = self._kind(), read_curated(self.dataset)
        output = self.output or Path(kind.default_name)
        self._check_nothing_is_lost(kind, output, dataset)
        entries = list(map(_without_legacy_key, finished(dataset.entries)))
        if unfinished := len(dataset.entries) - len(entries):
            tell(f"Left out {unfinished:,} that mining had not finished.")
        if self.paraphrases:
            entries = with_paraphrases(entries, self.paraphrases, keeps, tell)
        if self.remove_non_suggesting:
            entries = [entry for entry in entries if entry.suggests_change]
        return kind.write(ExportOptions(replace(dataset, entries=entries), output, self.archives, tell))

    def _kind(self) -> Kind:
        kinds = _REFERENCES if self.references else _EXPORTS
        name = self.output_type or next(iter(kinds))
        if name not in kinds:
            raise ReviewlabError(f"the type {name} has no references", f"Choose from: {', '.join(kinds)}.")
        return kinds[name]

    def _check_nothing_is_lost(self, kind: Kind, output: Path, dataset: Dataset) -> None:
        if kind.write in (inputs.comment_gen, inputs.code_refinement):
            output = inputs.zip_path(output, has_context=self.archives is not None)
        if output.exists() and output.samefile(self.dataset):
            if kind.write is not inputs.full or self.remove_non_suggesting:
                raise ReviewlabError(
                    f"{output} is the dataset, and this export holds less", "Name another file with -o."
                )
            return
        check_output(output, "cases export -t cases" if kind.write is as_cases.cases else "cases export")
        # A full export looks like any other dataset, so what tells them apart is whether it holds more.
        try:
            present = read_curated(output).entries if output.is_file() else []
        except ReviewlabError:
            return
        answers = {entry.id: entry.metadata.selection for entry in dataset.entries}
        if any(entry.id not in answers or (entry.metadata.selection and not answers[entry.id]) for entry in present):
            cause = f"{output} holds pull requests or answers that {self.dataset} lacks, which would be lost"
            raise ReviewlabError(cause, "Remove it, or name another file with -o.")


def _without_legacy_key(entry: DatasetEntry) -> DatasetEntry:
    """Early datasets kept `is_code_related` in the selection, where the schema no longer has it."""
    if (selection := entry.metadata.selection) is None:
        return entry
    extra = {key: value for key, value in selection.extra.items() if key != "is_code_related"}
    return replace(entry, metadata=replace(entry.metadata, selection=replace(selection, extra=extra)))
