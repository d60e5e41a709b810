"""Python's test frameworks."""

from reviewlab.analysis.languages.testing import Testing
from reviewlab.core.patterns import Pattern

_FRAMEWORKS = Pattern(
    r"(?m)^[ \t]*(?:import|from) [^\n]{0,200}"
    r"\b(?:_?pytest\w*|unittest|doctest|nose|hypothesis|mock|absltest|test(?:ing|client)|(?<=\.)test(?= import|\.))\b"
    r"|^[ \t]*(?:async )?def test\w*\(\)|^class \w+\([^)\n]*TestCase"
)

TESTING = Testing(_FRAMEWORKS, certain_paths=Pattern(r"(?:^|/)conftest\.py$"))
