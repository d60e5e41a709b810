"""Java's control flow."""

from reviewlab.analysis.languages.control_flow import ControlFlow
from reviewlab.core.patterns import Pattern

CONTROL_FLOW = ControlFlow(
    raising_calls=Pattern(r"(Assert(ions)?\.)fail"),
    halting_calls=Pattern(r"System\.exit"),
    catch_all=("Throwable",),
    null_tests=Pattern(r"(Objects\.)?isNull"),
    presence_tests=Pattern(r"(Objects\.)?nonNull|(\w+Utils\.)?(isNot(Blank|Empty)|hasText|hasLength)"),
    null_assertions=Pattern(r"(\w+\.)*(requireNonNull|checkNotNull|verifyNotNull|notNull|assertNotNull)"),
)
