"""What earlier runs found. It travels hidden in the bot's comment, so the bot needs no storage."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from reviewlab.core.errors import check_format_version
from reviewlab.core.finding import Finding, fingerprint
from reviewlab.forges.records import Comment
from reviewlab.integrations.bot.hidden import hide, reveal
from reviewlab.integrations.bot.options import CHECK_NAME

FORMAT = 2

# `unchecked`: it was not found again, but nothing that could have found it looked. `gone`: it was dismissed.
Status = Literal["new", "open", "fixed", "unchecked", "gone"]

_MAX_ENCODED = 24_000
_MAX_TITLE = 120


class PastFinding(NamedTuple):
    """A finding as it is remembered between runs.

    `by` is the reviewer that found it. Where space runs out, the `title` is left empty.
    """

    fingerprint: str
    status: Status
    by: str
    path: str
    title: str


@dataclass(frozen=True)
class FindingHistory:
    """The findings at the commit `head`, with their status since the commit `since`.

    `inlined` are the fingerprints of those posted inline. For `seen`, see `Discussion`.
    """

    head: str = ""
    since: str = ""
    entries: tuple[PastFinding, ...] = ()
    inlined: frozenset[str] = frozenset()
    seen: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def in_comment(cls, body: str) -> "FindingHistory":
        """Reads the history in a comment, which is empty if it was edited away. A later format is refused."""
        try:
            version, *record = reveal("history", body)
            check_format_version(version, FORMAT, "the comment's history")
            head, since, rows, inlined, seen = [*record, {}] if version == 1 else record
            entries = tuple(PastFinding._make(map(str, row)) for row in rows)
            return cls(str(head), str(since), entries, frozenset(map(str, inlined)), dict(seen))
        except (ValueError, TypeError):
            return cls()

    def to_html_comment(self) -> str:
        """Encodes the history. To fit, it drops the titles first, and then entries from the end."""
        entries: Sequence[PastFinding] = self.entries
        if len(encoded := self._encode(entries)) > _MAX_ENCODED:
            entries = [entry._replace(title="") for entry in entries]
            while len(encoded := self._encode(entries)) > _MAX_ENCODED and entries:
                entries = entries[: len(entries) * 3 // 4]
        return encoded

    def advance(
        self, head: str, findings: Sequence[Finding], classify_absent: Callable[[PastFinding], Status]
    ) -> "FindingHistory":
        """The history after a run on `head`.

        A rerun on the same commit is compared with the push before, as the first run was.
        """
        is_rerun = head == self.head
        before = [entry for entry in self.entries if is_rerun or entry.status != "fixed"]
        fresh = {entry.fingerprint for entry in before if is_rerun and entry.status == "new"}
        known = {entry.fingerprint for entry in before} - fresh
        now = [_make_entry(finding, "open" if finding.fingerprint in known else "new") for finding in findings]
        present = {entry.fingerprint for entry in now}
        absent = [
            entry if entry.status == "fixed" else entry._replace(status=classify_absent(entry))
            for entry in before
            if entry.fingerprint not in present
        ]
        # What came and went on one commit was not fixed. But a run that could not look must not forget it.
        kept = [
            entry
            for entry in absent
            if entry.status == "unchecked" or (entry.status == "fixed" and entry.fingerprint in known)
        ]
        return replace(self, head=head, since=self.since if is_rerun else self.head, entries=(*now, *kept))

    def with_status(self, status: Status) -> list[PastFinding]:
        return [entry for entry in self.entries if entry.status == status]

    def _encode(self, entries: Sequence[PastFinding]) -> str:
        inlined = sorted(self.inlined.intersection(entry.fingerprint for entry in entries))
        return hide("history", [FORMAT, self.head, self.since, entries, inlined, self.seen])


def make_marker(check_name: str) -> str:
    """How the bot's comment begins. Each check name has its own, so that two workflows can share a pull request."""
    return "<!-- reviewlab -->" if check_name == CHECK_NAME else f"<!-- reviewlab {fingerprint(check_name)} -->"


def find_summary(comments: Sequence[Comment], check_name: str) -> Comment | None:
    # Only at the very start: other workflows share the author, and may quote anything.
    marker = make_marker(check_name)
    return next((comment for comment in comments if comment.is_own and comment.body.startswith(marker)), None)


def _make_entry(finding: Finding, status: Status) -> PastFinding:
    return PastFinding(finding.fingerprint, status, finding.reviewers[0], finding.path, finding.title[:_MAX_TITLE])
