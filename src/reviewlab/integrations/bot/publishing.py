"""The tools that publish."""

from dataclasses import replace

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.forges.github.errors import GitHubError, NotFound
from reviewlab.forges.github.pulls import PullRequest, get_pull
from reviewlab.forges.github.records import text_in
from reviewlab.integrations.bot import page
from reviewlab.integrations.bot.history import FindingHistory
from reviewlab.integrations.bot.job import BotRun
from reviewlab.integrations.bot.log import describe
from reviewlab.integrations.bot.posting.authorship import Author
from reviewlab.integrations.bot.posting.check import CheckRun
from reviewlab.integrations.bot.posting.comment import LastingComment
from reviewlab.integrations.bot.posting.inline import InlineComments
from reviewlab.reports.annotations import annotations


def post_comment(job: BotRun) -> str:
    if _is_superseded(job):
        return "left as it is, for the run on the newer commit"
    author = Author(job.outlet, job.options.author)
    comment = LastingComment(job.outlet, job.pull, author, job.options.check_name)
    try:
        job.earlier = FindingHistory.in_comment(comment.body)
    except ReviewlabError as error:
        job.report_mishap(f"{error.cause}, so every finding counts as new")
    if job.options.inline:
        _post_inline(job, author)
    hidden = f"{comment.marker}\n{job.history.hidden()}\n\n"
    posted = comment.write(hidden + page.comment(job, room=page.MAX_COMMENT - len(hidden)))
    job.is_posted = True
    if author.is_another_app(posted):
        login = text_in(posted, "user", "login")
        job.report_mishap(f"the token posts as {login}; pass --author '{login}', or each run will comment anew")
    return "only printed" if job.options.dry_run else "edited" if comment.body else "posted"


def update_check(job: BotRun) -> str:
    _is_superseded(job)
    fail_on = job.options.review.fail_on
    is_red = fail_on and job.decision in ("reject", "escalate")
    conclusion = "failure" if is_red else "neutral" if job.gaps else "success"
    notes = [each for each in annotations(job.review) if each.rule != "needs-a-person"] if job.review.files else []
    check = CheckRun(job.outlet, job.pull, job.options.check_name)
    for problem in check.write(conclusion, page.headline(job), page.check_summary(job), notes, fail_on):
        job.report_mishap(problem)
    return f"{conclusion}, with {count(len(notes), 'annotation')}"


def current_state(job: BotRun) -> PullRequest:
    """The pull request as GitHub has it now, or else as it was. If its head has moved, the job is superseded."""
    try:
        current = get_pull(job.github, job.pull.repository, job.pull.number)
    except NotFound:
        return job.pull
    except GitHubError as error:
        job.report_mishap(f"cannot tell whether the head has moved: {describe(error)}")
        return job.pull
    if current.head != job.pull.head:
        job.is_superseded = True
        job.fall_short(f"the head moved from {job.pull.head[:8]} to {current.head[:8]}, which gets its own review")
    return current


def _is_superseded(job: BotRun) -> bool:
    """Asked once, as late as can be. A slow run must not overwrite what a later one has said."""
    if not (job.is_head_checked or job.is_superseded or job.options.dry_run):
        job.is_head_checked = True
        current_state(job)
    return job.is_superseded


def _post_inline(job: BotRun, author: Author) -> None:
    """Whatever becomes of these, each finding is in the one comment."""
    inline = InlineComments(job.outlet, job.pull, author, job.review)
    try:
        inline.post(skipping=job.earlier.inlined)
    except GitHubError as error:
        job.report_mishap(f"the inline comments were not all posted: {describe(error)}")
    if inline.refused:
        job.report_mishap(f"GitHub refused the lines of {count(inline.refused, 'inline comment')}")
    job.earlier = replace(job.earlier, inlined=job.earlier.inlined | inline.posted)
