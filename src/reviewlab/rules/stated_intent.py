"""Exemptions for a removal that the change's own title, description or size accounts for.

The reviewer applies them, to minor findings only: whoever writes a change also writes its title.
"""

import re
from typing import NamedTuple

from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.rule import Hit, ProjectContext

_MAX_WRITTEN = 12  # lines, in a change that is about one thing
_MAX_WRITTEN_IN_AN_EDIT = 60  # lines; more make a redesign
_MIN_WORDS = 4  # in a title that gives a purpose, as "Update menu.py" does not

_REMOVES = Pattern(
    r"(?i)\b(remov|delet|drop|revert|simplif|relax|loosen|allow|permit|accept|disabl|ignor|unnecessar|unneeded"
    r"|needless|redundant|obsolete|unused|always|never|even (if|when)|regardless|no longer|instead|rid of"
    r"|stop(s|ped)? \w+ing|do(es)? ?n.?t\b)"
)
_FIXES = Pattern(r"(?i)\b((bug|hot)?fix(e[sd]|ing)?|correct(s|ed)?|resolve[sd]?)\b")
# A change that promises the same behaviour does not account for a lost protection.
_ONLY_TIDIES = Pattern(
    r"(?i)\b(typos?|lint\w*|style|formatting|warnings?|mypy|typing|docs?|comments?|tests?|ci|refactor\w*|tidy|clean\w*"
    r"|renam\w+|speed|faster|optimi[sz]\w+)\b"
)
_COMMON = {"self", "this", "none", "null", "true", "false", "return", "with", "from", "when", "that", "else", "longer"}


class Claim(NamedTuple):
    """A hit, and the change whose words may account for it."""

    hit: Hit
    context: ProjectContext

    @property
    def written(self) -> int:
        """How many lines the change writes, outside tests."""
        index = self.context.change_index
        return sum(count for path, count in index.written.items() if path not in index.tests)


def _split_words(text: str) -> set[str]:
    """The stems of the words in prose or in identifiers."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}", text)}
    return {re.sub(r"(ing|ed|e?s|e)$", "", word) for word in words - _COMMON if len(word) > 3}


def _is_announced(claim: Claim) -> bool:
    change = claim.context.change
    if _REMOVES.search(change.title) and claim.written <= _MAX_WRITTEN:
        return True
    words = _split_words(" ".join(re.findall(r"`(.*?)`", claim.hit.title)))
    sentences = [change.title, *re.split(r"\.\s|\n\s*[\n*-]", change.description)]
    return any(_REMOVES.search(sentence) and words & _split_words(sentence) for sentence in sentences)


def _is_the_purpose(claim: Claim) -> bool:
    title = claim.context.change.title
    has_purpose = _FIXES.search(title) or len(title.split()) >= _MIN_WORDS
    if not has_purpose or _ONLY_TIDIES.search(title) or claim.hit.evidence:
        return False
    return claim.written <= _MAX_WRITTEN or bool(_split_words(title) & _split_words(claim.hit.quote))


def _is_in_a_redesign(claim: Claim) -> bool:
    return claim.written > _MAX_WRITTEN_IN_AN_EDIT and claim.hit.side == "old" and not claim.hit.evidence


_REDESIGN = {
    "tags.py": " def same(first, second):\n-    return first.lower() == second\n+    return first == second",
    "names.py": "\n".join(f"+TAG_{number} = {number}" for number in range(_MAX_WRITTEN_IN_AN_EDIT + 1)),
}
_HIDDEN = {"menu.py": """
     def show(entry, menu):
    -    if entry.is_hidden:
    -        return
         menu.add(entry)
"""}  # fmt: skip

# For what is seldom the point of a change, such as a lost timeout, a general title is not enough.
PLAIN_INTENT: tuple[Exemption[Claim], ...] = (
    Exemption(
        "removal-announced",
        "the change's title or description says that this goes",
        _is_announced,
        Example(_HIDDEN, title="Allow hidden entries"),
    ),
    Exemption(
        "redesign",
        "it went in a large change, and nothing is shown to fail",
        _is_in_a_redesign,
        Example(_REDESIGN),
    ),
)
STATED_INTENT: tuple[Exemption[Claim], ...] = (
    *PLAIN_INTENT,
    Exemption(
        "stated-purpose",
        "the title promises other behaviour, this is how the change brings it about, and nothing is shown to fail",
        _is_the_purpose,
        Example(_HIDDEN, title="Fix the gaps in the menu"),
    ),
)
