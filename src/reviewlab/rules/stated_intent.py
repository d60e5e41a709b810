"""Exemptions for a loss that the change accounts for, by its title or by its size.

Nearly every protection that goes is replaced or removed on purpose, so a loss is worth saying only if it stands alone
and is unexplained. The reviewer applies these to minor findings only: whoever writes a change also writes its title.
"""

from reviewlab.core.paths import is_source
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.rule import ProjectContext

_MAX_WRITTEN = 12  # lines, in a change that is about one thing
# One word, or only the name of what was edited.
_SAYS_NOTHING = Pattern(r"(?i)[!-~]*|(update|change|edit|modif[yi])e?[sd]? (the )?\S+")


def _is_in_a_redesign(context: ProjectContext) -> bool:
    index = context.change_index
    written = (count for path, count in index.written.items() if is_source(path) and path not in index.tests)
    return sum(written) > _MAX_WRITTEN


_CASE = {"tags.py": " def same(first, second):\n-    return first.lower() == second\n+    return first == second"}

PURPOSE: Exemption[ProjectContext] = Exemption(
    "stated-purpose",
    "the change's title states a purpose, and what such a change removes nearly always goes by design",
    lambda context: not _SAYS_NOTHING.fullmatch(context.change.title.strip()),
    Example(_CASE, title="Tell tags apart"),
)
_REDESIGN = Exemption(
    "redesign",
    f"the change writes over {_MAX_WRITTEN} lines of code, any of which may have taken its place",
    _is_in_a_redesign,
    Example(_CASE | {"names.py": "\n".join(f"+TAG_{number} = {number}" for number in range(_MAX_WRITTEN + 1))}),
)
STATED_INTENT = (PURPOSE, _REDESIGN)
