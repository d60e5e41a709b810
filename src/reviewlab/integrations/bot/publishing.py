"""The bot's tools that publish: the comments and the check run."""

from dataclasses import replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.forges.records import PullRequest
from reviewlab.integrations.bot.clearing.step import read_clearing, read_conversation
from reviewlab.integrations.bot.forge import Verdict
from reviewlab.integrations.bot.history import find_summary, make_marker
from reviewlab.integrations.bot.inline import list_inline_comments
from reviewlab.integrations.bot.job import BotRun, describe_error
from reviewlab.integrations.bot.markdown import MAX_OUTPUT, render_check_summary, render_comment, render_headline
from reviewlab.integrations.bot.record import Record, store_review

MAX_INLINE_PER_RUN = 30


def post_comment(job: BotRun) -> str:
    _prepare(job)
    if job.is_superseded:
        return "left as it is, for the run on the newer commit"
    marker, summary = make_marker(job.options.check_name), find_summary(read_conversation(job), job.options.check_name)
    if job.options.inline:
        _post_inline(job)
    hidden = f"{marker}\n{job.history.to_html_comment()}\n\n"
    body = hidden + render_comment(job, max_bytes=job.forge.dialect.max_comment - len(hidden))
    if not summary or body != summary.body:
        for warning in job.forge.write_comment(job.pull, marker, body, summary):
            job.warn(warning)
    job.is_posted = True
    return "only printed" if job.options.dry_run else "edited" if summary else "posted"


def _post_inline(job: BotRun) -> None:
    threads, dialect, inlined = job.forge.open_threads(job.pull), job.forge.dialect, job.earlier.inlined
    wanted = [each for each in list_inline_comments(job.review, dialect) if each.fingerprint not in inlined]
    settled = {entry.fingerprint for entry in job.history.with_status("fixed")}
    settled.update(held.finding.fingerprint for held in job.review.withheld if held.kind == "dismissed")
    try:
        threads.post(wanted, MAX_INLINE_PER_RUN)
        threads.resolve(settled)
    except ReviewlabError as error:  # only a warning, since the summary comment has every finding
        job.warn(f"the inline comments were not all posted: {describe_error(error)}")
    if threads.refused:
        job.warn(f"{dialect.name} refused the lines of {count(threads.refused, 'inline comment')}")
    # A settled finding that comes back is offered again, so that its thread can be reopened.
    job.earlier = replace(job.earlier, inlined=(inlined | threads.posted) - settled)


def update_check(job: BotRun) -> str:
    _prepare(job)
    is_gate = job.options.is_gate
    is_red = is_gate and job.review.decision in ("reject", "escalate")
    conclusion = "failure" if is_red else "neutral" if job.review_reasons else "success"
    verdict = Verdict(
        job.review, conclusion, render_headline(job), render_check_summary(job), is_gate, _make_record(job).encode()
    )
    for warning in job.forge.write_verdict(job.pull, verdict):
        job.warn(warning)
    return f"{conclusion}, with {count(len(job.review.findings), 'finding')}"


def fetch_current_pull(job: BotRun) -> PullRequest:
    """The pull request as the forge has it now, or else as it was. If its head has moved, the job is superseded."""
    try:
        current = job.forge.fetch_pull(job.pull)
    except ReviewlabError as error:
        job.warn(f"cannot tell whether the head has moved: {describe_error(error)}")
        return job.pull
    if current.head != job.pull.head:
        job.is_superseded = True
        job.mark_incomplete(f"the head moved from {job.pull.head[:8]} to {current.head[:8]}, which gets its own review")
    return current


def _prepare(job: BotRun) -> None:
    """Reads whether the head has moved, and what is cleared.

    That is done once, as late as possible, so that a slow run never overwrites a later one.
    """
    if not job.is_prepared:
        job.is_prepared = True
        if not (job.is_superseded or job.options.dry_run or job.pull.is_group):
            fetch_current_pull(job)
        read_clearing(job)


def _make_record(job: BotRun) -> Record:
    # A reply passes the review on as it found it, whatever went wrong in its own run.
    if job.record:
        return replace(job.record, seen={**job.record.seen, **job.seen})
    tests = job.tests, job.test_output[-MAX_OUTPUT:], job.has_run_tests
    review = store_review(job.uncleared)
    return Record(job.pull.number, job.pull.base_branch, review, job.options.is_gate, *tests, job.unseen, job.seen)
