"""The rule `weaker-substitute`."""

from collections.abc import Iterator

from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.revision import Revision, revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

_UNORDERED = "Its items no longer keep their order, so whatever goes through them sees an arbitrary one."
_UNSHARED = "It is no longer safe to use from two threads at once."
_NARROW = "A value past the smaller type's range now overflows or is refused."
_CASED = "Text that differs only in case no longer matches."
_SUBSTITUTES = {
    ("LinkedHashMap", "HashMap"): _UNORDERED, ("LinkedHashSet", "HashSet"): _UNORDERED,
    ("TreeMap", "HashMap"): _UNORDERED, ("TreeSet", "HashSet"): _UNORDERED,
    ("ConcurrentHashMap", "HashMap"): _UNSHARED, ("CopyOnWriteArrayList", "ArrayList"): _UNSHARED,
    ("RLock", "Lock"): "A thread that takes it a second time now waits for ever.",
    ("parseLong", "parseInt"): _NARROW, ("longValue", "intValue"): _NARROW, ("parseDouble", "parseFloat"): _NARROW,
    ("equalsIgnoreCase", "equals"): _CASED, ("compareToIgnoreCase", "compareTo"): _CASED,
    ("fullmatch", "match"): "Text with anything at all after the pattern now passes.",
    ("discard", "remove"): "A missing item now raises an error.",
}  # fmt: skip


def check(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        gained = {call.name: call for call in revision.gained(n.Call)}
        lost = {call.name for call in revision.lost(n.Call)}
        for (old, new), consequence in _SUBSTITUTES.items():
            if old in lost and new in gained and revision.has_fewer_calls_of(old):
                title = f"{revision.subject} now uses {code(new)} in place of {code(old)}"
                yield edit.new.hit(gained[new], title, consequence=consequence)
        yield from _narrowed(revision)


def _narrowed(revision: Revision) -> Iterator[Hit]:
    for old in revision.lost(n.Cast):
        bare = old.parent.key.replace(old.key, old.value.key) if old.parent else ""
        is_arithmetic = isinstance(old.parent, n.Operation) and old.parent.op in ("*", "/", "<<", "+")
        if old.type in ("long", "double") and is_arithmetic and revision.new_keys[bare] > revision.old_keys[bare]:
            consequence = "If its operands are `int`, it now overflows or drops the fraction."
            title = f"In {revision.subject}, {code(old.value)} is no longer widened to {code(old.type)}"
            yield revision.edit.old.hit(old, title, consequence=consequence, cwe=190)


RULES = [
    FileRule(
        name="weaker-substitute",
        summary="A type or call was replaced by a near relative that promises less.",
        reason="Code that relied on the stronger promise still compiles, and fails only on some inputs.",
        advice="Go back to the stronger one, unless nothing relies on it.",
        check=check,
        bad=[
            Example({"Sessions.java": """
                 class Sessions {
                -    final Map<String, User> open = new ConcurrentHashMap<>();
                +    final Map<String, User> open = new HashMap<>();
                 }
            """}),
            Example({"Clock.java": """
                 class Clock {
                -    long millis(int days) { return (long) days * 86400000; }
                +    long millis(int days) { return days * 86400000; }
                 }
            """}),
        ],
        near_misses=[
            Example({"Sessions.java": """
                 class Sessions {
                -    final Map<String, User> open = new HashMap<>();
                +    final Map<String, User> open = new ConcurrentHashMap<>();
                 }
            """}),
        ],
    ),
]  # fmt: skip
