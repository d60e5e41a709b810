"""Go's test frameworks."""

from reviewlab.analysis.languages.testing import Testing
from reviewlab.core.patterns import Pattern

_FRAMEWORKS = Pattern(r'"(?:testing|net/http/httptest)"|/(?:testify|ginkgo|gomega|gomock)\b')

TESTING = Testing(_FRAMEWORKS, certain_paths=Pattern(r"_test\.go$"))
