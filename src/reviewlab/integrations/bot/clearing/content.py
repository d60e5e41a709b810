"""Holds each acceptance and dismissal against the change as it is now."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from reviewlab.core.review import Review
from reviewlab.core.text import abridge
from reviewlab.engine.clearing import Clearing, list_clearable
from reviewlab.forges.errors import NotFound
from reviewlab.forges.records import PullRequest
from reviewlab.integrations.bot.clearing.discussion import Discussion
from reviewlab.integrations.bot.forge import Forge, Trigger

_MAX_COMMITS = 10  # the latest that were accepted; each costs a few requests


@dataclass
class Clearances:
    """Gathers what is cleared in a review, from its pull request or from each one in its merge group."""

    forge: Forge
    trigger: Trigger
    review: Review
    accepted: dict[str, str] = field(default_factory=dict)
    dismissed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _current: dict[str, tuple[str, str]] = field(default_factory=dict)

    @property
    def clearing(self) -> Clearing:
        return Clearing(self.accepted, self.dismissed)

    def add(self, discussion: Discussion) -> None:
        discussion.read_commands()
        self._add_dismissals(discussion)
        if paths := {path for needed in list_clearable(self.review).values() for path in needed}:
            discussion.read_approvals()
            self.notes += list(self._add_acceptances(discussion, paths))
        self.notes += discussion.describe_refusals()

    def _add_dismissals(self, discussion: Discussion) -> None:
        pull, found = discussion.pull, {finding.fingerprint: finding.path for finding in self.review.findings}
        paths = {path for fingerprint, path in found.items() if fingerprint in discussion.dismissals}
        if paths and len(self.trigger.queued) > 1:
            # A dismissal holds for its own pull request, and not for another that is queued with it.
            paths = {path for path, (old, new) in self._identify(pull, pull.head, paths).items() if old != new}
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
            if commit == self.trigger.pull.head:
                same = rest
            else:
                then = self._identify(pull, commit, rest)
                if unknown := rest - self._current.keys():
                    self._current |= self.forge.identify_changes(self.trigger.pull, self.trigger.pull.head, unknown)
                # The old side counts too: the same file on a newer base would undo what the base has gained.
                # A name that the forge spells otherwise, as one that is not UTF-8, is on neither side.
                same = {path for path, sides in then.items() if any(sides) and sides == self._current[path]}
            self.accepted |= dict.fromkeys(same, f"{latest[commit]} at `{commit[:8]}`")
            lapsed.append(f"{latest[commit]} accepted `{commit[:8]}`")
        if lapsed and (rest := paths - self.accepted.keys()) and len(self.trigger.queued) < 2:
            yield f"{lapsed[0]}, but the change to {abridge(sorted(rest))} is no longer the same."

    def _identify(self, pull: PullRequest, commit: str, paths: Collection[str]) -> Mapping[str, tuple[str, str]]:
        try:
            return self.forge.identify_changes(pull, commit, paths)
        except NotFound:  # a mistyped id, or a commit that a force-push left behind and the forge has dropped
            return {}
