"""The step between reviewing and publishing. It comes as late as it can, so that it misses no command."""

from dataclasses import replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.clearing import list_clearable
from reviewlab.engine.prove.findings import REVIEWER as TESTS
from reviewlab.forges.records import Comment
from reviewlab.integrations.bot.clearing.content import Clearances
from reviewlab.integrations.bot.clearing.discussion import Discussion
from reviewlab.integrations.bot.clearing.identities import Identities
from reviewlab.integrations.bot.history import FindingHistory, find_summary
from reviewlab.integrations.bot.job import BotRun, describe_error


def read_clearing(job: BotRun) -> None:
    """Reads what people have cleared. Whatever cannot be read clears nothing."""
    trigger = job.trigger
    clearances = Clearances(Identities(job.forge, job.target.repository if job.target else None), trigger, job.review)
    for pull in trigger.queued if job.pull.is_group else (job.pull,):
        try:
            comments = job.forge.list_comments(pull) if trigger.queued else read_conversation(job)
            discussion = Discussion(job.forge, pull, comments, job.options.check_name, is_fresh=trigger.is_fresh)
            try:
                clearances.add(discussion)
            finally:
                job.seen |= discussion.seen
        except ReviewlabError as error:
            if job.review.findings or list_clearable(job.review):
                job.warn(f"the approvals and commands on {pull} could not be read: {describe_error(error)}")
    job.clearing, job.clearing_notes = clearances.clearing, clearances.notes
    job.earlier = replace(job.earlier, seen={**job.earlier.seen, **job.seen})
    _keep_earlier_findings(job)
    for reason in list_clearable(job.review):
        job.log.warn(reason.text)


def read_conversation(job: BotRun) -> list[Comment]:
    """Lists the pull request's comments once, and takes the history from the bot's own."""
    if job.comments is None:
        job.comments = job.forge.list_comments(job.pull)
        summary = find_summary(job.comments, job.options.check_name)
        try:
            job.earlier = FindingHistory.in_comment(summary.body if summary else "")
        except ReviewlabError as error:
            job.warn(f"{error.cause}, so every finding counts as new")
    return job.comments


def _keep_earlier_findings(job: BotRun) -> None:
    """A reply that had no record to go by must not pass what a test or a model found on the same commit."""
    if job.trigger.is_reply and not job.record and job.earlier.head == job.pull.head and job.review.reviewers:
        finders = {entry.by for entry in job.earlier.entries if entry.status != "fixed"}
        if missing := finders - {*job.review.reviewers, *([TESTS] if job.options.tests.test_command else [])}:
            job.mark_incomplete(
                f"the findings of {', '.join(sorted(missing))} were not kept; run the review's job again"
            )
