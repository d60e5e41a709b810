"""Answers one case in a worker, with the review pipeline or from another tool's saved result."""

import gc
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from reviewlab.core.case import Case, FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.prompt_files import is_saved
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.evals.bench.baselines import check_undoing
from reviewlab.evals.bench.digests import digest_case, digest_code
from reviewlab.evals.bench.runfile import CaseAnswer, Record, strip_code
from reviewlab.evals.bench.saved import read_saved
from reviewlab.evals.cases.checkouts import Checkout, open_case
from reviewlab.evals.cases.fix_tests import FixTests
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import DiffBlock, find_changed_blocks
from reviewlab.grading.replacements import check_replacements
from reviewlab.telemetry import Span, record, span

STALE = "the saved reply is stale, since the case, the settings or the prompt changed"


@dataclass(frozen=True)
class CaseJob:
    """One case to answer. `saved` is another tool's result, empty if it has none; `allowance` caps the cost."""

    case: Case
    saved: bytes | None = None
    allowance: float | None = None
    checkout: Checkout | None = None
    tests: FixTests | None = None

    def compute_digest(self) -> str:
        return digest_case(self.case, self.saved or b"", self.checkout.commit if self.checkout else "")

    def record(self, blocks: dict[str, tuple[DiffBlock, ...]], answer: CaseAnswer) -> Record:
        """The record of an answer. Its replacements are checked now, while the code is at hand."""
        tester = partial(self.tests.check, self.checkout) if self.tests and self.checkout else None
        checks = check_replacements(self.case, answer.comments, tester), check_undoing(self.case, blocks)
        return Record(strip_code(self.case), self.compute_digest(), blocks, answer, *checks, digest_code(self.case))

    def fail(self, cause: str) -> Record:
        answer = CaseAnswer(failure=cause)
        return Record(strip_code(self.case), self.compute_digest(), {}, answer, code_digest=digest_code(self.case))


@dataclass(frozen=True)
class AnsweredCase:
    """The result of a job. `paid` is what this attempt cost, or None if unknown; a cached reply costs nothing."""

    record: Record
    paid: float | None
    spans: Sequence[Span] = ()


def answer_job(options: ReviewOptions, job: CaseJob, keeps_content: bool = False) -> AnsweredCase:
    """Answers a job. A worker shares no trace with the run, so its spans are returned with the answer."""
    with record(keeps_content=keeps_content) as trace, span("case", {"reviewlab.case": job.case.id}) as case_span:
        outcome = _answer(options, job)
        if outcome.record.answer.failure:
            case_span.fail("unscored")
    return replace(outcome, spans=trace.spans)


def _answer(options: ReviewOptions, job: CaseJob) -> AnsweredCase:
    # Collections are rare in reviewlab, so the syntax trees of earlier cases would pile up.
    gc.collect(1)
    try:
        with open_case(job.case, job.checkout) as (change, project):
            if job.saved is None:
                answer, paid = _review(ReviewTarget(change, project), name_subject(options, job), job.allowance)
            else:
                answer, paid = read_saved(job.saved, change, project, options.fail_on or "major"), 0.0
        blocks = {file.path: find_changed_blocks(file) for file in change.files}
        return AnsweredCase(job.record(blocks, answer), paid)
    except ReviewlabError as error:
        return AnsweredCase(job.fail(str(error)), None)
    except Exception as error:
        # One odd case must not end a run of hours.
        return AnsweredCase(job.fail(f"a bug in reviewlab: {type(error).__name__}: {error}"), None)


def name_subject(options: ReviewOptions, job: CaseJob) -> ReviewOptions:
    """The options for one of many cases, and of an ablation's runs, that share a folder of prompts."""
    models = options.models
    subject = repr((job.case.id, models.effort, models.evidence, models.grounding, models.debate_rounds))
    subject += " with its tree" if job.checkout else ""
    return replace(options, models=replace(models, subject=subject, shares_folder=True))


def _review(target: ReviewTarget, options: ReviewOptions, allowance: float | None) -> tuple[CaseAnswer, float | None]:
    started = time.monotonic()
    models = replace(options.models, max_cost=allowance)
    review = run_review(target, replace(options, models=models, use_calibration=False))
    if review.interrupted:
        raise KeyboardInterrupt
    usage, is_live = review.usage, not (review.usage.cached_calls or any(map(is_saved, review.reviewers)))
    cost, seconds = (usage.cost_usd, round(time.monotonic() - started, 4)) if is_live else (None, None)
    comments = tuple(map(Comment.of, review.findings))
    causes = [file.reason for file in review.files if file.coverage == "failed"]
    causes = causes or [reason.text for reason in review.rationale if reason.kind == "failure"]
    causes += [STALE] * any(reason.text.startswith("stale in ") for reason in review.rationale)
    causes += [f"there was nothing to read: {reason}" for reason in review.rationale if reason.kind == "empty"]
    failure = "; ".join(dict.fromkeys(causes))
    return CaseAnswer(comments, review.decision, cost, seconds, failure, review.decision is None), usage.cost_usd


def run_preflight(
    name: str, options: ReviewOptions, timeout: float, allowance: float | None
) -> tuple[CaseAnswer, float | None]:
    """Checks that a model works, with an uncached review of two lines."""
    case = Case("preflight", {"area.py": FileTexts(after="def area(width, height):\n    return width * height\n")})
    models = replace(options.models, timeout=timeout, cache=False, effort="quick")
    return _review(ReviewTarget(*case.for_reviewers()), replace(options, panel=[name], models=models), allowance)
