"""A triplet as a case: the code that was reviewed, with the reviewer's comment as its label."""

from reviewlab.cases.crab.entry import Entry
from reviewlab.cases.crab.exports.order import Order, Written, each_made
from reviewlab.cases.crab.patches import comment_side, reviewed_files
from reviewlab.cases.crab.tasks import comment_tasks
from reviewlab.cases.files import as_record, write_cases
from reviewlab.cases.splits import split_of
from reviewlab.cases.validation import as_case
from reviewlab.core.case import Case, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.syntax.language import language_of


def cases(order: Order) -> Written:
    made = each_made(comment_tasks(order.dataset.entries, order.tell), case_of, order.tell)
    return Written(order.output, write_cases(order.output, made), "case")


def case_of(entry: Entry) -> Case:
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


def label_of(entry: Entry) -> Label:
    comment = entry.comments[0]
    first, last = comment.lines or (None, None)
    return Label(comment.file, comment_side(entry), first, last, entry.facts.category, text=comment.body.strip())
