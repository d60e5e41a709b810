"""What people have accepted and dismissed on one pull request. Each run works it out anew from the forge.

So a cancelled run loses nothing, and a deleted command or a withdrawn approval stops counting.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from string import hexdigits

from reviewlab.core.errors import FormatVersionError
from reviewlab.forges.records import Comment, PullRequest, User
from reviewlab.integrations.bot.clearing.commands import PREFIX, Accept, Dismiss, Malformed, parse_commands
from reviewlab.integrations.bot.forge import Forge
from reviewlab.integrations.bot.history import FindingHistory, find_summary
from reviewlab.integrations.bot.record import Record

_WHOLE_ID = (40, 64)  # anyone can make a second commit with the same short id
_USAGE = f"the commands are `{PREFIX} accept [COMMIT]` and `{PREFIX} dismiss FINGERPRINT reason`"


@dataclass(frozen=True)
class Acceptance:
    """An approval or an `accept` that counts, and the commit that it was given for."""

    by: User
    commit: str


class Discussion:
    """`refusals` say why a command or an approval did not count, by person and kind. A later one replaces an earlier.

    `seen` gives the commit that each `accept` was written on, by the comment's id, or "" where that is not known.
    """

    def __init__(
        self, forge: Forge, pull: PullRequest, comments: Sequence[Comment], check_name: str, *, is_fresh: bool
    ) -> None:
        self.pull, self._forge, self._is_fresh = pull, forge, is_fresh
        self._summary, self._history = find_summary(comments, check_name), FindingHistory()
        with suppress(FormatVersionError):
            self._history = FindingHistory.in_comment(self._summary.body if self._summary else "")
        self._commands = [
            (each, command) for each in comments if not each.is_own for command in parse_commands(each.body)
        ]
        self._may_write: Callable[[User], bool] = cache(forge.may_write)
        self.refusals: dict[tuple[str, str], str] = {}
        self.seen: dict[str, str] = {}
        self.acceptances: list[Acceptance] = []
        self.dismissals: dict[str, tuple[User, str]] = {}

    def read_commands(self) -> None:
        if any(isinstance(command, Accept) for _, command in self._commands):
            self.seen |= self._recall()
        for comment, command in self._commands:
            why = self._screen(comment.author) or ("the comment was edited; write a new one" * comment.is_edited)
            if not why:
                match command:
                    case Accept(commit):
                        why = self._accept(comment, commit)
                    case Dismiss(fingerprint, reason):
                        self.dismissals[fingerprint] = comment.author, reason
                    case Malformed():
                        why = _USAGE
            self.refusals.pop((comment.author.login, "command"), None)
            self._note(comment.author, {Accept: "accept", Dismiss: "dismiss"}.get(type(command), "command"), why)

    def read_approvals(self) -> None:
        for approval in self._forge.list_approvals(self.pull):
            why = self._screen(approval.author) or self._check_base(approval.created_at)
            if not why and (commit := approval.commit or self._find_head_at(approval.created_at)):
                self.acceptances.append(Acceptance(approval.author, commit))
            else:
                self._note(approval.author, "approval", why or "it is not known which commit was approved")

    def _accept(self, comment: Comment, given: str) -> str:
        """Takes an `accept`, or returns why not."""
        if why := self._check_base(comment.created_at):
            return why
        if len(given) not in _WHOLE_ID and (key := str(comment.id)) not in self.seen:
            self.seen[key] = self._find_seen(comment)
        commit = given if len(given) in _WHOLE_ID else self.seen[str(comment.id)]
        if not (commit and commit.startswith(given)):
            return "it is not certain which commit was meant; write it again, with the commit's whole id"
        self.acceptances.append(Acceptance(comment.author, commit))
        return ""

    def _find_seen(self, comment: Comment) -> str:
        """The commit that was both the head and the one in the bot's comment, when a command was written."""
        time, summary = comment.created_at, self._summary
        head = self._find_head_at(time)
        is_untouched = self._is_fresh and time and self.pull.updated_at and self.pull.updated_at <= time
        last = self.pull.head if is_untouched else ""
        claimed = noted = self._history.seen.get(str(comment.id))
        if claimed is None:
            if not summary or _is_before(time, summary.created_at):
                return head or last
            # Every run notes the commands before it rewrites its comment. So a later edit is somebody else's.
            claimed = "" if _is_before(time, summary.updated_at) else self._history.head
        # Whoever can edit the bot's comment can forge what it says, so the forge must bear that out if it can.
        if head:
            is_borne_out = claimed == head
        elif (text := self._read_record(claimed)) == "":  # it can tell neither the pushes nor the reviews
            is_borne_out = True
        elif last or noted:
            is_borne_out = claimed == last
        else:
            is_borne_out = bool((record := Record.decode(text)) and record.is_of(self.pull))
        return claimed if is_borne_out else ""

    def _find_head_at(self, time: datetime | None) -> str:
        return self._forge.find_head_at(self.pull, time) if time else ""

    def _read_record(self, commit: str) -> str | None:
        """The id may be forged, and the name of a branch would follow every push."""
        is_id = len(commit) in _WHOLE_ID and all(digit in hexdigits for digit in commit)
        return self._forge.read_record(self.pull, commit) if is_id else None

    def _recall(self) -> dict[str, str]:
        """What earlier runs noted, where no person can edit it. The last may have been cancelled before it got to."""
        records = (Record.decode(self._read_record(commit)) for commit in (self._history.head, self._history.since))
        return next((dict(record.seen) for record in records if record), {})

    def _screen(self, user: User) -> str:
        """Why this person's word does not count, or ""."""
        if user.is_bot or not user.login:
            return "only a person can clear a review"
        if not self.pull.author.login:
            return f"the author of the {self._forge.dialect.noun} is not known; run the job again"
        if user.is_same(self.pull.author):
            return f"the author cannot clear their own {self._forge.dialect.noun}"
        return "" if self._may_write(user) else "that needs write access"

    def _check_base(self, time: datetime | None) -> str:
        """Against another base, the same commit is another change."""
        is_stale = self._retargeted_at and not _is_before(self._retargeted_at, time)
        return "the base branch has changed since" if is_stale else ""

    @cached_property
    def _retargeted_at(self) -> datetime | None:
        return self._forge.find_retargeting(self.pull)

    def _note(self, user: User, kind: str, why: str) -> None:
        self.refusals.pop((user.login, kind), None)
        if why:
            self.refusals[user.login, kind] = why

    def describe_refusals(self) -> Iterator[str]:
        for (login, kind), why in reversed(self.refusals.items()):
            what = kind if kind in ("approval", "command") else f"`{PREFIX} {kind}`"
            yield f"The {what} by {login or 'a deleted account'} does not count: {why}."


def _is_before(first: datetime | None, second: datetime | None) -> bool:
    return bool(first and second and first < second)
