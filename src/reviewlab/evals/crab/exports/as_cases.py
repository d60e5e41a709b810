"""A triplet as a case: the code that was reviewed, with the reviewer's comment as its label."""

from reviewlab.analysis.languages.registry import language_of
from reviewlab.core.case import Case, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import as_record, write_cases
from reviewlab.evals.cases.splits import split_of
from reviewlab.evals.cases.validation import as_case
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.exports.order import ExportOptions, Written, each_made
from reviewlab.evals.crab.patches import comment_side, reviewed_files
from reviewlab.evals.crab.tasks import comment_tasks


def cases(order: ExportOptions) -> Written:
    made = each_made(comment_tasks(order.dataset.entries, order.tell), case_of, order.tell)
    return Written(order.output, write_cases(order.output, made), "case")


def case_of(entry: DatasetEntry) -> Case:
    """It expects no decision: a request for a change may be a nit."""
    files, label, metadata = reviewed_files(entry), label_of(entry), entry.metadata
    if label.path not in files:
        raise ReviewlabError("the dataset does not hold the commented file as text")
    language = language_of(entry.comments[0].file)
    case = Case(
        entry.id,
        files,
        repo=metadata.repo,
        language=language.name.lower() if language else None,
        title=metadata.pr_title,
        description=metadata.pr_body or "",
        basis="human",
        split=split_of(metadata.repo),
        labels=(label,),
    )
    return as_case(as_record(case))


def label_of(entry: DatasetEntry) -> Label:
    comment = entry.comments[0]
    first, last = comment.lines or (None, None)
    return Label(comment.file, comment_side(entry), first, last, entry.facts.category, text=comment.body.strip())
