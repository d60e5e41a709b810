"""One case's answer, from the real pipeline or from saved results. This is what a worker does."""

import gc
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from reviewlab.core.case import Case, FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import Review
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.evals.bench.runfile import CaseAnswer, Record, without_code
from reviewlab.evals.bench.saved import read_saved
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import changed_blocks
from reviewlab.telemetry import Span, record, span


@dataclass(frozen=True)
class CaseJob:
    """`saved` is another tool's result, empty if it has none. `allowance` is the most that the case may cost."""

    case: Case
    saved: bytes | None = None
    allowance: float | None = None

    def digest(self) -> str:
        """Of all that the answer depends on."""
        case, digest = self.case, sha256(self.saved or b"")
        files = (part for path, each in sorted(case.files.items()) for part in (path, each.before, each.after))
        context = (part for entry in sorted(case.context.items()) for part in entry)
        for part in (case.title, case.description, *files, None, *context):
            digest.update(b"\1" if part is None else b"\0" + part.encode(errors="backslashreplace"))
        return digest.hexdigest()[:16]

    def failed(self, cause: str) -> Record:
        return Record(without_code(self.case), self.digest(), {}, CaseAnswer(failure=cause))


@dataclass(frozen=True)
class AnsweredCase:
    """`paid` is what this try cost, and None if that is unknown. A replayed reply is free, but has no known cost."""

    record: Record
    paid: float | None
    spans: Sequence[Span] = ()


def answer_job(options: ReviewOptions, job: CaseJob, keeps_content: bool = False) -> AnsweredCase:
    """A worker shares no trace with the run, so its spans travel with the answer."""
    with record(keeps_content=keeps_content) as trace, span("case", {"reviewlab.case": job.case.id}) as timed:
        outcome = _answered(options, job)
        if outcome.record.answer.failure:
            timed.fail("unscored")
    return replace(outcome, spans=trace.spans)


def _answered(options: ReviewOptions, job: CaseJob) -> AnsweredCase:
    # Collections are rare in reviewlab, so the syntax trees of earlier cases would pile up.
    gc.collect(1)
    try:
        change, project = job.case.for_reviewers()
        if job.saved is None:
            answer, paid = ask_panel(ReviewTarget(change, project), options, job.allowance)
        else:
            answer, paid = read_saved(job.saved, change, project, options.fail_on or "major"), 0.0
    except ReviewlabError as error:
        return AnsweredCase(job.failed(str(error)), None)
    except Exception as error:
        # One odd case must not end a run of hours.
        return AnsweredCase(job.failed(f"a bug in reviewlab: {type(error).__name__}: {error}"), None)
    blocks = {file.path: changed_blocks(file) for file in change.files}
    return AnsweredCase(Record(without_code(job.case), job.digest(), blocks, answer), paid)


def ask_panel(
    subject: ReviewTarget, options: ReviewOptions, allowance: float | None
) -> tuple[CaseAnswer, float | None]:
    began = time.monotonic()
    models = replace(options.models, max_cost=allowance)
    review = run_review(subject, replace(options, models=models, use_calibration=False))
    if review.interrupted:
        raise KeyboardInterrupt
    usage, is_live = review.usage, not review.usage.cached_calls
    cost, seconds = (usage.cost_usd, round(time.monotonic() - began, 4)) if is_live else (None, None)
    comments = tuple(map(Comment.of, review.findings))
    return CaseAnswer(
        comments, review.decision, cost, seconds, _failure(review), review.decision is None
    ), usage.cost_usd


def try_model(
    name: str, options: ReviewOptions, timeout: float, allowance: float | None
) -> tuple[CaseAnswer, float | None]:
    """A review of two made-up lines, never from the cache."""
    case = Case("preflight", {"area.py": FileTexts(after="def area(width, height):\n    return width * height\n")})
    models = replace(options.models, timeout=timeout, cache=False, effort="quick")
    return ask_panel(ReviewTarget(*case.for_reviewers()), replace(options, panel=[name], models=models), allowance)


def _failure(review: Review) -> str:
    causes = [each.reason for each in review.files if each.coverage == "failed"]
    causes = causes or [reason.text for reason in review.rationale if reason.kind == "failure"]
    causes += [f"there was nothing to read: {reason}" for reason in review.rationale if reason.kind == "empty"]
    return "; ".join(dict.fromkeys(causes))
