"""One run of the bot, from top to bottom."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import Decision
from reviewlab.engine.tracing import record_trace
from reviewlab.integrations.bot.agent import run_agent_loop
from reviewlab.integrations.bot.forge import NothingToDo
from reviewlab.integrations.bot.job import BotRun, JobLog, describe_error
from reviewlab.integrations.bot.markdown import render_failure, render_headline, render_job_summary
from reviewlab.integrations.bot.options import BotOptions, load_variables
from reviewlab.integrations.bot.publishing import fetch_current_pull
from reviewlab.integrations.bot.record import Record
from reviewlab.integrations.bot.registry import open_forge


def run_bot(options: BotOptions, log: JobLog, env_file: Path | None = None) -> Decision | None:
    """Reviews the event's pull request.

    Any failure but Ctrl-C is logged and summarised, and the decision is `escalate`.
    """
    try:
        if env_file:
            load_variables(env_file)
        with ExitStack() as resources:
            job = _start(options.with_environment(), log, resources)
            run_agent_loop(job)
            summary = render_job_summary(job)
            is_summarised = log.summarise(summary)
            if is_summarised and not job.is_posted:
                log.step("the review is in the job's summary")
            elif not job.is_posted:
                log.show(f"{summary}\n")
            log.step(render_headline(job))
            return job.review.decision
    except NothingToDo as why:
        log.step(f"nothing to do: {why}")
        return None
    except Exception as error:
        log.warn(f"the review failed: {describe_error(error)}")
        log.summarise(render_failure(describe_error(error)))
        return "escalate"


def _start(options: BotOptions, log: JobLog, resources: ExitStack) -> BotRun:
    forge = resources.enter_context(open_forge(options, log))
    job = BotRun(options, forge, forge.read_trigger(options.label), log, resources)
    if not job.trigger.is_fresh:
        # A job may be run again days after its event.
        current = fetch_current_pull(job)
        if not current.is_open:
            raise NothingToDo(f"{current} is closed")
        if not job.is_superseded:
            job.trigger = replace(job.trigger, pull=replace(current, base=current.base or job.pull.base))
    if job.trigger.is_reply:
        _recall_review(job)
    if not options.dry_run:
        # Bad settings are met again when the diff is read, and are published from there.
        with suppress(ReviewlabError):
            resources.enter_context(record_trace("reviewlab bot", options.review.config))
    return job


def _recall_review(job: BotRun) -> None:
    """A reply changes no code. So the review of its commit stands, with its threshold, and no model is asked."""
    record, options = Record.decode(job.forge.read_record(job.pull, job.pull.head)), job.options
    if record and record.is_of(job.pull):
        tests, is_gate = replace(options.tests, test_command=None), options.is_gate or record.is_gate
        job.record, job.options = record, replace(options, tests=tests, is_gate=is_gate, planner=None, suggester=None)
