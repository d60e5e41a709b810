"""The bounds analysis, checked against what Python does with the same loop."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.analysis.bounds import find_overrun
from reviewlab.analysis.languages.python.syntax import PYTHON
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document

HEADS = (
    "for i in range(2, len(rows) + {}):",
    "for i in range(size + {}):",
    "for i in range(len(rows) + {}, 2, -1):",
    "for i, _ in enumerate(rows, {}):",
)
OFFSETS = st.integers(-2, 2)


def overruns(source):
    scope = {}
    exec(source, scope)
    try:
        scope["visit"](list(range(9)))
    except IndexError:
        return True
    return False


@pytest.mark.filterwarnings("ignore:The recursion limit")  # a `Document` raises it
@settings(derandomize=True, deadline=None)
@given(st.sampled_from(HEADS), OFFSETS, OFFSETS, st.none() | OFFSETS)
def test_an_overrun_is_found_only_if_it_happens_and_always_if_nothing_guards_it(head, end, offset, guard):
    check = "" if guard is None else f"if i + {guard} < len(rows): "
    source = f"def visit(rows):\n  size = len(rows)\n  {head.format(end)}\n    {check}rows[i + {offset}]\n"
    function = Document(PYTHON, source).outline[0].node
    (access,) = function.find(n.Index)
    is_found = find_overrun(access, access.owner, access.index, function, PYTHON) is not None
    assert is_found == overruns(source) or (guard is not None and not is_found)
