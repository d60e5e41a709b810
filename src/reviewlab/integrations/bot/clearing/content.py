"""Holds each acceptance and dismissal against the change as it is now."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from reviewlab.core.review import Review
from reviewlab.core.text import abridge
from reviewlab.engine.clearing import Clearing, list_clearable
from reviewlab.forges.errors import ForgeError
from reviewlab.forges.records import PullRequest
from reviewlab.integrations.bot.clearing.discussion import Discussion
from reviewlab.integrations.bot.clearing.identities import Identities, Sides, is_same
from reviewlab.integrations.bot.forge import Trigger
from reviewlab.integrations.bot.job import describe_error

_MAX_COMMITS = 10  # the latest that were accepted; each costs a few requests


@dataclass
class Clearances:
    """Gathers what is cleared in a review, from its pull request or from each one in its merge group."""

    identities: Identities
    trigger: Trigger
    review: Review
    accepted: dict[str, str] = field(default_factory=dict)
    dismissed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _current: dict[str, Sides] = field(default_factory=dict)

    @property
    def clearing(self) -> Clearing:
        return Clearing(self.accepted, self.dismissed)

    def add(self, discussion: Discussion) -> None:
        discussion.read_commands()
        self._add_dismissals(discussion)
        if paths := {path for needed in list_clearable(self.review).values() for path in needed}:
            try:
                discussion.read_approvals()
            except ForgeError as error:  # the commands still count
                self.notes.append(f"The approvals on {discussion.pull} could not be read: {describe_error(error)}")
            self.notes += list(self._add_acceptances(discussion, paths))
        self.notes += discussion.describe_refusals()

    def _add_dismissals(self, discussion: Discussion) -> None:
        pull, found = discussion.pull, {finding.fingerprint: finding.path for finding in self.review.findings}
        paths = {path for fingerprint, path in found.items() if fingerprint in discussion.dismissals}
        if paths and len(self.trigger.queued) > 1:
            # A dismissal holds for its own pull request, and not for another that is queued with it.
            changes = self.identities.of_change(pull, pull.head, paths)
            paths = {path for path, (old, new) in changes.items() if old != new}
        for fingerprint, (user, reason) in discussion.dismissals.items():
            if found.get(fingerprint) in paths:
                self.dismissed[fingerprint] = f"dismissed by {user.login}: {reason}"
            elif fingerprint not in found and not self.trigger.queued:
                self.notes.append(f"{user.login} dismissed `{fingerprint}`, which is no finding at this commit.")

    def _add_acceptances(self, discussion: Discussion, paths: set[str]) -> Iterator[str]:
        """Yields a note on each acceptance that has lapsed."""
        pull, lapsed = discussion.pull, []
        latest = {each.commit: each.by.login for each in discussion.acceptances}
        commits = [pull.head] if pull.head in latest else []
        commits += (commit for commit in reversed(latest) if commit != pull.head)
        for commit in commits[:_MAX_COMMITS]:
            if not (rest := paths - self.accepted.keys()):
                return
            same = rest if commit == self.trigger.pull.head else self._list_same(pull, commit, rest)
            self.accepted |= dict.fromkeys(same or (), f"{latest[commit]} at `{commit[:8]}`")
            lapsed.append((f"{latest[commit]} accepted `{commit[:8]}`", same is None))
        if lapsed and (rest := paths - self.accepted.keys()) and len(self.trigger.queued) < 2:
            what, is_unknown = lapsed[0]
            how = "could not be compared with that commit's" if is_unknown else "is no longer the same"
            yield f"{what}, but the change to {abridge(sorted(rest))} {how}."

    def _list_same(self, pull: PullRequest, commit: str, paths: set[str]) -> set[str] | None:
        """The paths that `commit` changed as they are changed now, or None if either commit cannot be read."""
        if not (then := self.identities.of_change(pull, commit, paths)):
            return None
        if unknown := paths - self._current.keys():
            self._current |= self.identities.of_change(self.trigger.pull, self.trigger.pull.head, unknown)
        if not paths <= self._current.keys():
            return None
        return {path for path in paths if is_same(then[path], self._current[path])}
