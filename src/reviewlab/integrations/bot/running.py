"""One run of the bot, from top to bottom."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import Decision
from reviewlab.engine.tracing import record_trace
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import GitHubError, NotFound
from reviewlab.integrations.bot.agent import run_agent_loop
from reviewlab.integrations.bot.events import TARGET_EVENT, Event, NothingToDo
from reviewlab.integrations.bot.job import BotRun, JobLog, describe_error
from reviewlab.integrations.bot.markdown import render_failure, render_headline, render_job_summary
from reviewlab.integrations.bot.options import BotOptions, load_variables
from reviewlab.integrations.bot.publishing import fetch_current_pull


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
    event, access = Event.from_environment(), GitHubAccess.from_environment()
    github = resources.enter_context(GitHub(access, on_wait=log.step))
    publisher = resources.enter_context(DryRunClient(access, log)) if options.dry_run else github
    pull = event.pull(github, options.label)
    job = BotRun(options, github, publisher, pull, log, resources, may_run_code=event.name != TARGET_EVENT)
    if not (access.token or options.dry_run):
        raise ReviewlabError("GITHUB_TOKEN is not set", "Set it, or pass --dry-run to see what would be posted.")
    if event.name != "push":
        # A job may be run again days after its event.
        current = fetch_current_pull(job)
        if not current.is_open:
            raise NothingToDo(f"{current} is closed")
        if not job.is_superseded:
            job.pull = replace(current, base=current.base or job.pull.base)
    if not options.dry_run:
        # Bad settings are met again when the diff is read, and are published from there.
        with suppress(ReviewlabError):
            resources.enter_context(record_trace("reviewlab bot", options.review.config))
    return job


class DryRunClient(GitHub):
    """A GitHub client that prints what it would write, and carries on if GitHub cannot be read."""

    def __init__(self, access: GitHubAccess, log: JobLog) -> None:
        super().__init__(access, on_wait=log.step)
        self._log = log
        self._is_offline = False

    def paginate(self, path: str, *, under: str | None = None, **query: str | int) -> Iterator[Any]:
        """What was posted before. Where that cannot be seen, there is taken to be nothing."""
        try:
            yield from () if self._is_offline else super().paginate(path, under=under, **query)
        except NotFound:
            return
        except GitHubError as error:
            self._is_offline = True
            self._log.warn(f"this is shown as a first run, since earlier ones cannot be read: {describe_error(error)}")

    def write(self, method: str, path: str, body: object, *, find_result: Callable[[], Any] | None = None) -> Any:
        self._log.show("\n".join([f"=== Would {method} {path}", *_format_record(body)]) + "\n\n")
        return {}


def _format_record(record: Any) -> Iterator[str]:
    """Markdown is printed as it is, so that it can be read, or pasted into a preview."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _format_record(value)
        elif isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield from (f"--- {name} {number} of {len(value)}", *_format_record(item))
        else:
            yield f"{name}:\n{value}" if "\n" in str(value) else f"{name}: {value}"
