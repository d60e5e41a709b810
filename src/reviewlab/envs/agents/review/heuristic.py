"""The heuristic reviewer, and the macro actions that Q-learning chooses among. Both rely on the builtin rules."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache

from reviewlab.core.change import Change, FileChange
from reviewlab.core.diff import parse_diff
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import SEVERITIES, Finding, reaches
from reviewlab.core.hunks import apply_hunks
from reviewlab.core.matching.claim import read_claim
from reviewlab.core.project import Project
from reviewlab.core.text import split_lines
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.envs.agents.agent import Action, Situation, Transcript, make_situation
from reviewlab.envs.review import ReviewObservation
from reviewlab.envs.review.workspace import collect_words, get_module_name, is_policy, is_prose
from reviewlab.grading.comment import Comment
from reviewlab.settings.schema import Policy

_MAX_SEARCHES = 2
_MAX_COMMENTS = 3
_MIN_TERMS_SHARED_WITH_POLICY = 2
_ESCALATION = re.compile(r"escalat", re.IGNORECASE)
_HIT = re.compile(r"^(.+?):\d+: (.*)", re.MULTILINE)

_Texts = tuple[tuple[str, str], ...]


class ReviewNotes:
    """What an agent has read so far, and what the builtin rules find in it.

    Each `next_` method returns the next action of its kind, or None if there is no more.
    """

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._request: ReviewObservation = transcript.start
        events = [turn.step.observation.latest_event for turn in transcript.turns]
        self._diffs = {event.path: event.content for event in events if event.kind == "diff"}
        self._files = {event.path: event.content for event in events if event.kind == "file"}
        self._hits = [hit for event in events if event.kind == "search" for hit in _HIT.findall(event.content)]
        self.commented = {(event.path, event.line) for event in events if event.kind == "comment"}

    def next_diff(self) -> Action | None:
        unread = (path for path in self._request.changed_files if path not in self._diffs)
        return next(({"action_type": "inspect_diff", "path": path} for path in unread), None)

    def next_changed_file(self) -> Action | None:
        return self.open_unread(self._request.changed_files)

    def next_policy(self) -> Action | None:
        return self.open_unread([path for path in self._request.available_files if is_policy(path)])

    def next_neighbour(self) -> Action | None:
        """Opens code that the changed files name, and then searches for code that names them."""
        changed = self._request.changed_files
        code = [path for path in self._request.available_files if path not in self._files and not is_prose(path)]
        if not code:
            return None
        modules = list(dict.fromkeys(filter(None, map(get_module_name, changed))))
        named = collect_words(self._files.get(path, "") for path in changed)
        users = {path for path, line in self._hits if not collect_words([line]).isdisjoint(modules)}
        searched = {action["text"] for action in self._transcript.list_actions("search")}
        unsearched = (module for module in modules[:_MAX_SEARCHES] if module not in searched)
        search = next(({"action_type": "search", "text": module} for module in unsearched), None)
        return self.open_unread([path for path in code if get_module_name(path) in named or path in users]) or search

    def next_comment(self, findings: list[Finding]) -> Action | None:
        """Comments on the next finding. One to a line is enough, since a second is usually about the same defect."""
        pending = (finding for finding in findings if (finding.path, finding.start_line) not in self.commented)
        if len(self.commented) >= _MAX_COMMENTS or not (finding := next(pending, None)):
            return None
        place = {"path": finding.path, "line": finding.start_line, "side": finding.side}
        return {"action_type": "comment", "text": Comment.of(finding).text, "category": finding.category} | place

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings in the files opened so far, the most severe first."""
        code = sorted((path, text) for path, text in self._files.items() if path in self._diffs or not is_prose(path))
        return list(_run_rules(tuple(sorted(self._diffs.items())), tuple(code)))

    def policy_escalates(self, findings: list[Finding]) -> bool:
        """Whether a paragraph of policy that calls for escalation is about one of these."""
        documents = (text for path, text in self._files.items() if is_prose(path) and path not in self._diffs)
        paragraphs = (part for text in documents for part in re.split(r"\n\s*\n|\n(?=[-*] |\d+\. )", text))
        rules = [read_claim(part).terms for part in paragraphs if _ESCALATION.search(part)]
        claims = [read_claim(Comment.of(finding).text).specifics for finding in findings]
        return any(len(rule & claim) >= _MIN_TERMS_SHARED_WITH_POLICY for rule in rules for claim in claims)

    def open_unread(self, paths: list[str]) -> Action | None:
        return next(({"action_type": "inspect_file", "path": path} for path in paths if path not in self._files), None)


@lru_cache(maxsize=512)
def _run_rules(diffs: _Texts, files: _Texts) -> tuple[Finding, ...]:
    """Runs the builtin rules. It is cached, since training meets each change many times."""
    context = dict(files)
    changed = (_rebuild_change(path, diff, context.pop(path, None)) for path, diff in diffs if diff)
    change = Change(tuple(filter(None, changed)))
    found = BuiltinReviewer(Policy()).review(change, Project.of(change, context)).findings

    def rank(finding: Finding) -> tuple[object, ...]:
        return SEVERITIES.index(finding.severity), -finding.confidence, finding.path, finding.start_line

    return tuple(sorted(found, key=rank))


def _rebuild_change(path: str, diff: str, text: str | None) -> FileChange | None:
    """Rebuilds both versions of a file from its diff and the one version that `inspect_file` shows."""
    try:
        file = parse_diff(diff.encode(errors="replace"))[0]
    except ReviewlabError:
        return None
    file = replace(file, old_path=file.old_path and path, new_path=file.new_path and path)
    if text is None or file.status != "modified":
        return file
    old = apply_hunks(split_lines(text), [hunk.reversed() for hunk in file.hunks])
    return file if old is None else FileChange.from_texts(path, "".join(f"{line}\n" for line in old), text)


_DECISIONS: dict[str, Action] = {name: {"action_type": name} for name in ("approve", "reject", "escalate")}


def list_review_macros(transcript: Transcript) -> Situation:
    """Returns the abstract state of a review episode, and its available macro actions."""
    notes = ReviewNotes(transcript)
    if diff := notes.next_diff():
        return make_situation(("diffs unread",), read_diffs=diff, **_DECISIONS)
    if file := notes.next_changed_file():
        return make_situation(("files unread",), read_files=file, **_DECISIONS)

    findings = notes.findings
    evidence = "no finding" if not findings else "blocking" if reaches(findings[0].severity, "major") else "minor"
    # Offering one kind of file at a time keeps the state space small enough to learn from few tasks.
    kinds = {"policy": notes.next_policy(), "neighbours": notes.next_neighbour()}
    unread = next((kind for kind, action in kinds.items() if action), "others")
    reading = kinds.get(unread) or notes.open_unread(transcript.start.available_files)
    state = (
        evidence,
        "commented" if notes.commented else "silent",
        "policy escalates" if notes.policy_escalates(findings[:1]) else "policy allows",
        f"{unread} unread" if reading else "all read",
    )
    comment = None if notes.commented else notes.next_comment(findings)
    return make_situation(state, read_on=reading, comment=comment, **_DECISIONS)


_STEPS_TO_CONCLUDE = 2


class ReviewHeuristic:
    """An agent that reads all that bears on the change, and blocks it on any major finding of the builtin rules."""

    def act(self, transcript: Transcript) -> Action:
        notes, steps_left = ReviewNotes(transcript), transcript.observation.steps_left
        reading = notes.next_diff() or notes.next_changed_file() or notes.next_policy() or notes.next_neighbour()
        if reading and steps_left > _STEPS_TO_CONCLUDE:
            return reading
        blocking = [finding for finding in notes.findings if reaches(finding.severity, "major")]
        if not blocking:
            return {"action_type": "approve"}
        if steps_left > 1 and (comment := notes.next_comment(blocking)):
            return comment
        return {"action_type": "escalate" if notes.policy_escalates(blocking) else "reject"}
