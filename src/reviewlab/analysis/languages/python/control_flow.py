"""Python's control flow."""

from reviewlab.analysis.languages.control_flow import ControlFlow
from reviewlab.core.patterns import Pattern

CONTROL_FLOW = ControlFlow(
    raising_calls=Pattern(
        r"(sys\.)?exit|quit|(flask\.)?abort|(typing\.)?assert_never|pytest\.(fail|skip|exit)|\w*parser\.(error|exit)"
        r"|ctx\.(exit|abort|fail)"
    ),
    halting_calls=Pattern(r"os\.(_exit|abort|exec[lv]p?e?)"),
    suppressors=Pattern(r"(contextlib\.)?suppress|pytest\.raises|self\.assertRaises\w*"),
    catch_all=("BaseException",),
    presence_tests=Pattern(r"isinstance|hasattr|callable|bool"),
    null_assertions=Pattern(r"self\.assert(IsNotNone|IsInstance|True)"),
    null_members=Pattern(r"__\w+__"),
    capturing_patterns=True,
    binders={
        "import_statement": slice(None),
        "import_from_statement": slice(1, None),
        "aliased_import": slice(1, None),
        "delete_statement": slice(None),
    },
    outer_declarations=("global_statement", "nonlocal_statement"),
)
