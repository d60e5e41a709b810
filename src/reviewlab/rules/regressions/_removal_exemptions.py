"""Exemptions that several of the rules about a removed step share."""

from itertools import chain

from reviewlab.analysis.compare.delegation import Site, in_new, is_changed, list_callees, list_callers
from reviewlab.analysis.compare.removals import Removal, SkippedStep
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_spread
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption


def _has_a_new_test(removal: Removal | SkippedStep) -> bool:
    added = removal.revision.comparison.change_index.added
    return any(
        added.has_lines(call.file.document.lines[call.node.line - 1])
        for call in list_callers(removal.revision, in_tests=True)
    )


def _is_handed_over(removal: Removal) -> bool:
    """Whether a caller changed too, or a callee of the code that stayed. New calls elsewhere do not count."""
    revision, served = removal.revision, set(find_statement(removal.new).walk())
    calls = (call for call in revision.has(n.Call) if call in served or not revision.is_gained(call))
    callees = (callee for call in calls for callee in list_callees(in_new(revision, call)))
    callers = (Site(file, call.enclosing(n.Function) or call) for file, call in list_callers(revision))
    return any(is_changed(revision, other) for other in chain(callees, callers) if other.node.key != revision.after.key)


def _has_new_spread(removal: Removal) -> bool:
    return any(map(removal.revision.is_gained, filter(is_spread, removal.new.children)))


HANDED_OVER = Exemption(
    "handed-over",
    "the change also alters a function that this code calls, or one that calls it, which may have taken the job over",
    _is_handed_over,
    Example({"port.py": """
         def parse(text):
        -    return int(text)
        +    return int(text) if text.isdigit() else 80
         def port(settings):
        -    try:
        -        return parse(settings.port)
        -    except ValueError:
        -        return 80
        +    return parse(settings.port)
    """}),
)  # fmt: skip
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
