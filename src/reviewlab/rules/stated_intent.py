"""Exemptions for a loss that the change accounts for, by its size or by its title and description.

Nearly every protection that goes is replaced or removed on purpose, so a loss is worth saying only if it stands alone
and is unexplained. The reviewer applies these to minor findings only: whoever writes a change also writes its title.
"""

import re
from typing import NamedTuple

from reviewlab.core.paths import is_source
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.rule import Hit, ProjectContext

_MAX_WRITTEN = 12  # lines, in a change that is about one thing
_MIN_WORDS = 4  # in a title that gives a purpose, as "Update menu.py" does not

_REMOVES = Pattern(
    r"(?i)\b(remov|delet|drop|revert|undo|roll ?back|simplif|relax|loosen|allow|permit|accept|disabl|ignor|unnecessar"
    r"|unneeded|needless|redundant|obsolete|unused|always|never|even (if|when)|regardless|no longer|instead|rid of"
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
    """A hit, and the change that may account for it."""

    hit: Hit
    context: ProjectContext


def _split_words(text: str) -> set[str]:
    """The stems of the words in prose or in identifiers."""
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}", text)}
    return {re.sub(r"(ation|ing|ed|e?s|e)$", "", word) for word in words - _COMMON if len(word) > 3}


def _is_in_a_redesign(claim: Claim) -> bool:
    index = claim.context.change_index
    written = (count for path, count in index.written.items() if is_source(path) and path not in index.tests)
    return sum(written) > _MAX_WRITTEN


def _is_announced(claim: Claim) -> bool:
    change = claim.context.change
    words = _split_words(" ".join([claim.hit.quote, *re.findall(r"`(.*?)`", claim.hit.title)]))
    sentences = re.split(r"\.\s|\n\s*[\n*-]", change.description)
    is_described = any(_REMOVES.search(sentence) and words & _split_words(sentence) for sentence in sentences)
    return is_described or bool(_REMOVES.search(change.title))


def _is_named(claim: Claim) -> bool:
    """Whether the title names an operation that the lost code called."""
    called = " ".join(re.findall(r"(\w+)\(", claim.hit.quote))
    return bool(_split_words(claim.context.change.title) & _split_words(called))


def _is_the_purpose(claim: Claim) -> bool:
    title = claim.context.change.title
    return bool(_FIXES.search(title) or len(title.split()) >= _MIN_WORDS) and not _ONLY_TIDIES.search(title)


_CASE = {"tags.py": " def same(first, second):\n-    return first.lower() == second\n+    return first == second"}

REDESIGN = Exemption(
    "redesign",
    f"the change writes over {_MAX_WRITTEN} lines of code, any of which may have taken its place",
    _is_in_a_redesign,
    Example(_CASE | {"names.py": "\n".join(f"+TAG_{number} = {number}" for number in range(_MAX_WRITTEN + 1))}),
)
ANNOUNCED = Exemption(
    "removal-announced",
    "the change's title or description says that this goes",
    _is_announced,
    Example(_CASE, title="Drop case folding"),
)
_NAMED = Exemption("named-in-title", "the change's title names it", _is_named, Example(_CASE, title="Skip lower"))
PURPOSE = Exemption(
    "stated-purpose",
    "the title promises other behaviour, and the change does little else to bring it about",
    _is_the_purpose,
    Example(_CASE, title="Fix the merging of tags"),
)

# The less often a loss is the point of a change, the more exactly the change must say so.
EXACT_INTENT: tuple[Exemption[Claim], ...] = (REDESIGN, _NAMED)
PLAIN_INTENT = (*EXACT_INTENT, ANNOUNCED)
STATED_INTENT = (*PLAIN_INTENT, PURPOSE)
