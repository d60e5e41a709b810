"""The bot's tools that publish: the comments and the check run."""

from dataclasses import replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.forges.github.errors import GitHubError, NotFound
from reviewlab.forges.github.pulls import PullRequest, get_pull
from reviewlab.integrations.bot.check_run import CheckRun
from reviewlab.integrations.bot.comments import Author, InlineComments, SummaryComment
from reviewlab.integrations.bot.history import FindingHistory
from reviewlab.integrations.bot.job import BotRun, describe_error
from reviewlab.integrations.bot.markdown import MAX_COMMENT, render_check_summary, render_comment, render_headline
from reviewlab.reports.annotations import list_annotations
from reviewlab.runtime.loose_json import text_at


def post_comment(job: BotRun) -> str:
    if _is_superseded(job):
        return "left as it is, for the run on the newer commit"
    author = Author(job.publisher, job.options.author)
    comment = SummaryComment(job.publisher, job.pull, author, job.options.check_name)
    try:
        job.earlier = FindingHistory.in_comment(comment.body)
    except ReviewlabError as error:
        job.warn(f"{error.cause}, so every finding counts as new")
    if job.options.inline:
        inline = InlineComments(job.publisher, job.pull, author, job.review)
        try:
            inline.post(skipping=job.earlier.inlined)
        except GitHubError as error:  # only a warning, since the summary comment has every finding
            job.warn(f"the inline comments were not all posted: {describe_error(error)}")
        if inline.refused:
            job.warn(f"GitHub refused the lines of {count(inline.refused, 'inline comment')}")
        job.earlier = replace(job.earlier, inlined=job.earlier.inlined | inline.posted)
    hidden = f"{comment.marker}\n{job.history.to_html_comment()}\n\n"
    posted = comment.write(hidden + render_comment(job, max_bytes=MAX_COMMENT - len(hidden)))
    job.is_posted = True
    if author.is_another_app(posted):
        login = text_at(posted, "user", "login")
        job.warn(f"the token posts as {login}; pass --author '{login}', or each run will comment anew")
    return "only printed" if job.options.dry_run else "edited" if comment.body else "posted"


def update_check(job: BotRun) -> str:
    _is_superseded(job)
    fail_on = job.options.review.fail_on
    is_red = fail_on and job.review.decision in ("reject", "escalate")
    conclusion = "failure" if is_red else "neutral" if job.review_reasons else "success"
    notes = [note for note in list_annotations(job.review) if note.rule != "needs-a-person"] if job.review.files else []
    check = CheckRun(job.publisher, job.pull, job.options.check_name)
    for problem in check.write(conclusion, render_headline(job), render_check_summary(job), notes, fail_on):
        job.warn(problem)
    return f"{conclusion}, with {count(len(notes), 'annotation')}"


def fetch_current_pull(job: BotRun) -> PullRequest:
    """The pull request as GitHub has it now, or else as it was. If its head has moved, the job is superseded."""
    try:
        current = get_pull(job.github, job.pull.repository, job.pull.number)
    except NotFound:
        return job.pull
    except GitHubError as error:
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
