"""JavaScript's control flow."""

from reviewlab.analysis.languages.control_flow import ControlFlow
from reviewlab.core.patterns import Pattern

CONTROL_FLOW = ControlFlow(
    raising_calls=Pattern(r"assert\.fail|assertNever|ctx\.throw"),
    halting_calls=Pattern(r"(process|Deno)\.exit|process\.abort"),
    presence_tests=Pattern(r"Array\.isArray|Boolean"),
    null_assertions=Pattern(r"assert(\.ok)?|invariant"),
    starts_null=Pattern(r"let"),
    binders={
        "pair_pattern": slice(1, None),
        "assignment_pattern": slice(1),
        "object_assignment_pattern": slice(1),
    },
)
