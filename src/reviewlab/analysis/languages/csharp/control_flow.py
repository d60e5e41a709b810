"""C#'s control flow."""

from reviewlab.analysis.languages.control_flow import ControlFlow
from reviewlab.core.patterns import Pattern

CONTROL_FLOW = ControlFlow(
    raising_calls=Pattern(r"Assert\.Fail|ThrowHelper\.Throw(?!If)\w*|ExceptionDispatchInfo\.Throw"),
    halting_calls=Pattern(r"Environment\.(Exit|FailFast)"),
    catch_all=("Exception", "System.Exception"),
    absence_tests=Pattern(r"[sS]tring\.IsNullOr(Empty|WhiteSpace)"),
    null_assertions=Pattern(r"\w+\.ThrowIfNullOr\w+|Guard\.(Against\.Null|IsNotNull)\w*|Assert\.(Is)?NotNull"),
    null_members=Pattern(r"GetValueOrDefault|IsNullOr\w+|IsNotNullOr\w+"),
)
