"""The cost limit of a whole run. Workers share nothing, so each case is given a share of what is left."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from reviewlab.evals.bench.jobs import AnsweredCase, CaseJob
from reviewlab.evals.bench.runfile import Charge, Record, RunFile
from reviewlab.llm.failures import CallFailed, Failure

_MAX_BATCH = 16  # fixed, so that where the money ends does not depend on the number of workers
_HEADROOM = 8  # a call reserves its longest reply, which is several times what it then costs

_Answerer = Callable[[Iterable[CaseJob]], Iterator[AnsweredCase]]


@dataclass
class RunBudget:
    """The cost limit, and what all the runs of one command have spent."""

    limit: float | None = None
    spent: float = 0.0

    @property
    def left(self) -> float | None:
        return None if self.limit is None else max(self.limit - self.spent, 0)

    def charge(self, paid: float | None, allowance: float | None, run: RunFile) -> float:
        """Records a cost. An unknown cost is charged at the whole allowance."""
        if amount := (allowance or 0) if paid is None else paid:
            self.spent += amount
            run.append(Charge(amount))
        return amount


def answer_within_budget(
    jobs: Iterator[CaseJob], answer: _Answerer, budget: RunBudget, run: RunFile
) -> Iterator[Record]:
    """Answers in batches that share what is left, and stops when all of it is too little for one case."""
    highest_cost: float | None = None

    def answer_batch(batch: Sequence[CaseJob]) -> Iterator[Record]:
        nonlocal highest_cost
        allowance = (budget.left or 0) / len(batch)
        for outcome in answer(replace(job, allowance=allowance) for job in batch) if allowance else ():
            highest_cost = max(highest_cost or 0, budget.charge(outcome.paid, allowance, run))
            if not is_over_budget(outcome.record.answer.failure):
                answered.add(outcome.record.case.id)
                yield outcome.record

    while batch := list(islice(jobs, _choose_batch_size(budget.left or 0, highest_cost))):
        answered: set[str] = set()
        yield from answer_batch(batch)
        for job in batch:
            if job.case.id not in answered and len(batch) > 1:
                yield from answer_batch([job])
            if job.case.id not in answered:
                return


def is_over_budget(failure: str) -> bool:
    return CallFailed(Failure.OVER_BUDGET).for_user("").cause in failure


def _choose_batch_size(left: float, highest_cost: float | None) -> int:
    if highest_cost is None:
        return 1
    return max(1, min(_MAX_BATCH, int(left / (_HEADROOM * highest_cost)))) if highest_cost else _MAX_BATCH
