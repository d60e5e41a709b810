"""One limit on cost for a whole run. Workers share nothing, so each case is handed its own part of what is left."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from reviewlab.evals.bench.answering import AnsweredCase, CaseJob
from reviewlab.evals.bench.runfile import Charge, Record, RunFile
from reviewlab.llm.failures import CallFailed, Failure

WIDEST_WAVE = 16  # fixed, so that where the money ends does not depend on the number of workers
HEADROOM = 8  # a call reserves its longest reply, which is several times what it then costs

Answerer = Callable[[Iterable[CaseJob]], Iterator[AnsweredCase]]


@dataclass
class RunBudget:
    """Shared by all the runs of one command."""

    limit: float | None = None
    spent: float = 0.0

    @property
    def left(self) -> float | None:
        return None if self.limit is None else max(self.limit - self.spent, 0)

    def pay(self, paid: float | None, allowance: float | None, run: RunFile) -> float:
        """A cost that is unknown is taken to be all that was allowed."""
        if amount := (allowance or 0) if paid is None else paid:
            self.spent += amount
            run.append(Charge(amount))
        return amount


def within_budget(jobs: Iterator[CaseJob], answer: Answerer, purse: RunBudget, run: RunFile) -> Iterator[Record]:
    """Answers in waves whose allowances add up to what is left, until one case cannot be had for all of that."""
    dearest: float | None = None

    def wave(members: Sequence[CaseJob]) -> Iterator[Record]:
        nonlocal dearest
        allowance = (purse.left or 0) / len(members)
        for outcome in answer(replace(job, allowance=allowance) for job in members) if allowance else ():
            dearest = max(dearest or 0, purse.pay(outcome.paid, allowance, run))
            if not is_starved(outcome.record.answer.failure):
                answered.add(outcome.record.case.id)
                yield outcome.record

    while members := list(islice(jobs, _width(purse.left or 0, dearest))):
        answered: set[str] = set()
        yield from wave(members)
        for job in members:
            if job.case.id not in answered and len(members) > 1:
                yield from wave([job])
            if job.case.id not in answered:
                return


def is_starved(failure: str) -> bool:
    return CallFailed(Failure.OVER_BUDGET).for_user("").cause in failure


def _width(left: float, dearest: float | None) -> int:
    if dearest is None:
        return 1
    return max(1, min(WIDEST_WAVE, int(left / (HEADROOM * dearest)))) if dearest else WIDEST_WAVE
