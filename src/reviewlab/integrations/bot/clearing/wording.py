"""What the comment says about clearing: who cleared what, what did not count, and how to clear the rest."""

from collections.abc import Iterator

from reviewlab.engine.clearing import list_clearable
from reviewlab.integrations.bot.clearing.commands import PREFIX
from reviewlab.integrations.bot.job import BotRun
from reviewlab.reports.summary import format_place

_WHO = "someone with write access, other than the author,"


def list_cleared(job: BotRun) -> Iterator[str]:
    for reason in job.review.rationale:
        if reason.kind == "accepted":
            yield f"Accepted by {' and '.join(reason.accepted_by) or '`--accept`'}: {reason.text}"
    for held in job.review.withheld:
        if (finding := held.finding).fingerprint in job.clearing.dismissed:
            yield f"`{finding.fingerprint}`, {finding.severity} {finding.rule} at {format_place(finding)}, {held.why}"


def explain_accepting(job: BotRun) -> str:
    """Markdown on how to clear what can be, or ""."""
    if not (clearable := list_clearable(job.review)):
        return ""
    dialect = job.forge.dialect
    if job.pull.is_group:
        return f"Update the {dialect.noun} from its base branch, have it accepted there, and queue it again."
    is_all = sum(reason.escalates for reason in job.review.rationale) == len(clearable)
    what = "this" if is_all else "a change of policy, a dismissal or a sensitive path (but nothing else)"
    how = f"can approve the {dialect.noun}, or comment `{PREFIX} accept {job.pull.head}`"
    return f"To clear {what}, {_WHO} {how}. {dialect.after_command}".strip()


def explain_dismissing(job: BotRun) -> str:
    """The footer, as HTML."""
    command = f"{_WHO} can comment <code>{PREFIX} dismiss FINGERPRINT reason</code>"
    after = f" {job.forge.dialect.after_command}".rstrip()
    return (
        f"<sub>reviewlab only proposes, and changes no code. If a finding is wrong, {command}.{after} To dismiss it "
        "for good, put a comment on its line, or where the code was removed, that says "
        "<code>reviewlab: ignore[RULE]</code> and why.</sub>"
    )
