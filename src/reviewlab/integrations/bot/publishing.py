"""The bot's tools that publish: the comments and the check run."""

from dataclasses import replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import fingerprint
from reviewlab.core.text import count
from reviewlab.forges.records import PullRequest
from reviewlab.integrations.bot.forge import Verdict
from reviewlab.integrations.bot.history import FindingHistory
from reviewlab.integrations.bot.inline import list_inline_comments
from reviewlab.integrations.bot.job import BotRun, describe_error
from reviewlab.integrations.bot.markdown import render_check_summary, render_comment, render_headline
from reviewlab.integrations.bot.options import CHECK_NAME

MAX_INLINE_PER_RUN = 30


def post_comment(job: BotRun) -> str:
    if _is_superseded(job):
        return "left as it is, for the run on the newer commit"
    # Each check name has its own comment, so that two workflows can share a pull request.
    name = job.options.check_name
    marker = "<!-- reviewlab -->" if name == CHECK_NAME else f"<!-- reviewlab {fingerprint(name)} -->"
    # Only at the very start: other workflows share the author, and may quote anything.
    own = (each for each in job.forge.list_comments(job.pull) if each.is_own and each.body.startswith(marker))
    summary = next(own, None)
    try:
        job.earlier = FindingHistory.in_comment(summary.body if summary else "")
    except ReviewlabError as error:
        job.warn(f"{error.cause}, so every finding counts as new")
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
    job.earlier = replace(job.earlier, inlined=inlined | threads.posted)


def update_check(job: BotRun) -> str:
    _is_superseded(job)
    fail_on = job.options.review.fail_on
    is_red = fail_on and job.review.decision in ("reject", "escalate")
    conclusion = "failure" if is_red else "neutral" if job.review_reasons else "success"
    verdict = Verdict(job.review, conclusion, render_headline(job), render_check_summary(job), fail_on)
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


def _is_superseded(job: BotRun) -> bool:
    """Whether the head has moved.

    It is checked once, as late as possible, so that a slow run never overwrites a later one.
    """
    if not (job.is_head_checked or job.is_superseded or job.options.dry_run):
        job.is_head_checked = True
        fetch_current_pull(job)
    return job.is_superseded
