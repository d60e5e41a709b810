"""Exemptions that several of the rules about a removed step share."""

from reviewlab.analysis.compare.delegation import list_callers
from reviewlab.analysis.compare.removals import Removal, SkippedStep
from reviewlab.analysis.syntax.queries import is_spread
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption


def _has_a_new_test(removal: Removal | SkippedStep) -> bool:
    added = removal.revision.comparison.change_index.added
    return any(
        added.has_lines(call.file.document.lines[call.node.line - 1])
        for call in list_callers(removal.revision, in_tests=True)
    )


def _has_new_spread(removal: Removal) -> bool:
    return any(map(removal.revision.is_gained, filter(is_spread, removal.new.children)))


# Only for a change of behaviour that an author may well want. A test does not make a lost lock or escape safe.
NEWLY_TESTED = Exemption(
    "newly-tested",
    "the change also tests this function anew, so it means the behaviour to differ",
    _has_a_new_test,
    Example({"tags.py": """
         def same(first, second):
        -    return first.lower() == second
        +    return first == second
    """, "test_tags.py": """
         from tags import same
         def test_same():
             assert same("a", "a")
        +def test_case_matters():
        +    assert not same("A", "a")
    """}),
)  # fmt: skip
OPTIONS_SPREAD = Exemption(
    "options-spread",
    "the call now takes its options from a collection, which may hold this one",
    _has_new_spread,
    Example({"notes.py": """
         def read(path, options):
        -    return open(path, encoding="utf-8").read()
        +    return open(path, **options).read()
    """}),
)  # fmt: skip
