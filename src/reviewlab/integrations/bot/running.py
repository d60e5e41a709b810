"""One run of the bot, from top to bottom."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import Decision
from reviewlab.engine.tracing import recorded
from reviewlab.forges.github.access import Access
from reviewlab.forges.github.client import GitHub
from reviewlab.integrations.bot import page
from reviewlab.integrations.bot.events import TARGET, Event, NothingToDo
from reviewlab.integrations.bot.files import load_variables
from reviewlab.integrations.bot.job import BotRun
from reviewlab.integrations.bot.log import JobLog, describe
from reviewlab.integrations.bot.loop import work
from reviewlab.integrations.bot.options import BotOptions
from reviewlab.integrations.bot.posting.dry_run import DryRunClient
from reviewlab.integrations.bot.publishing import current_state


def run_bot(options: BotOptions, log: JobLog, env_file: Path | None = None) -> Decision | None:
    """Only Ctrl-C gets out of it. A failure goes to the log and the summary page, and the decision is `escalate`."""
    try:
        if env_file:
            load_variables(env_file)
        with ExitStack() as resources:
            job = _begin(options.with_environment(), log, resources)
            work(job)
            _conclude(job)
            return job.decision
    except NothingToDo as why:
        log.step(f"nothing to do: {why}")
        return None
    except Exception as error:
        log.warn(f"the review failed: {describe(error)}")
        log.summarise(page.failure(describe(error)))
        return "escalate"


def _begin(options: BotOptions, log: JobLog, resources: ExitStack) -> BotRun:
    event, access = Event.from_environment(), Access.from_environment()
    github = resources.enter_context(GitHub(access, tell=log.step))
    outlet = resources.enter_context(DryRunClient(access, log)) if options.dry_run else github
    pull = event.pull(github, options.label)
    job = BotRun(options, github, outlet, pull, log, resources, may_run_code=event.name != TARGET)
    if not (access.token or options.dry_run):
        raise ReviewlabError("GITHUB_TOKEN is not set", "Set it, or pass --dry-run to see what would be posted.")
    if event.name != "push":
        _catch_up(job)
    if not options.dry_run:
        # Bad settings are met again when the diff is read, and are published from there.
        with suppress(ReviewlabError):
            resources.enter_context(recorded("reviewlab bot", options.review.config))
    return job


def _catch_up(job: BotRun) -> None:
    """A payload is as old as its event, and a job may be run again days later."""
    current = current_state(job)
    if not current.is_open:
        raise NothingToDo(f"{current} is closed")
    if not job.is_superseded:
        job.pull = replace(current, base=current.base or job.pull.base)


def _conclude(job: BotRun) -> None:
    """Where the comment lacks the review, the log has it or says where it is."""
    summary = page.job_summary(job)
    is_summarised = job.log.summarise(summary)
    if not job.is_posted:
        if is_summarised:
            job.log.step("the review is in the job's summary")
        else:
            job.log.print(summary)
    job.log.step(page.headline(job))
