"""Asks a judge about a run's answers, before they are scored. Scoring itself only reads verdicts."""

import threading
from collections.abc import Callable
from functools import partial

from reviewlab.core.case import Label
from reviewlab.core.text import count
from reviewlab.evals.bench.budget import RunBudget
from reviewlab.evals.bench.runfile import JudgeUsage, RunFile
from reviewlab.evals.bench.scoring import list_questions
from reviewlab.evals.bench.verdicts import RunVerdicts, Verdict, make_key
from reviewlab.grading.judge import Judge, JudgeSession
from reviewlab.llm.budget import Budget
from reviewlab.llm.failures import ModelError
from reviewlab.runtime.progress import ProgressBar, log


def record_verdicts(run: RunFile, judge: Judge, budget: RunBudget) -> None:
    """Adds the verdicts that the run lacks to its file, with what is left of the run's money."""
    assert run.verdicts
    tokens = judge.options.max_tokens and judge.options.max_tokens * len(run.planned)  # it is for each case
    session = judge.open(Budget(tokens, budget.limit, budget.spent))
    try:
        _ask(run, run.verdicts, judge, session, run.append)
    finally:
        if session.usage.calls or session.usage.cached_calls:
            run.append(JudgeUsage(session.usage))
            budget.charge(session.usage.cost_usd if judge.model.is_live else 0, budget.left, run)


def judge_again(run: RunFile, judge: Judge) -> None:
    """Has the run scored by this judge, and leaves its file as it is."""
    if not (run.verdicts and run.verdicts.identity == judge.identity):
        run.verdicts = RunVerdicts(judge.name, judge.identity)
    session = judge.open()
    _ask(run, run.verdicts, judge, session, run.verdicts.add)
    run.verdicts.usage += session.usage


def _ask(
    run: RunFile, verdicts: RunVerdicts, judge: Judge, session: JudgeSession, keep: Callable[[Verdict], None]
) -> None:
    questions = {make_key(*question): question for record in run.records() for question in list_questions(record)}
    if judge.model.is_live:  # a saved reply may have been edited since
        questions = {key: question for key, question in questions.items() if verdicts.find_failure(key)}
    if not questions:
        return
    log(f"Asking the judge {judge.name} about {count(len(questions), 'comment')}")
    lock, done = threading.Lock(), 0

    def ask(key: str, label: Label, text: str) -> None:
        nonlocal done
        try:
            fit = session(label, text)
            verdict = Verdict(key, bool(fit.score), fit.explanation)
        except ModelError as error:
            verdict = Verdict(key, None, str(error))
        with lock:
            keep(verdict)
            done += 1
            bar.update(f"{judge.name}: {done:,} of {len(questions):,} comments", done)

    with ProgressBar(len(questions)) as bar:
        session.run([partial(ask, key, *question) for key, question in questions.items()])
