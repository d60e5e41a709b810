"""Java's test frameworks."""

from reviewlab.analysis.languages.testing import Testing
from reviewlab.core.patterns import Pattern

_FRAMEWORKS = Pattern(
    r"\bimport (?:static )?[\w.]*\b(?:junit|testng|mockito|assertj|hamcrest|kotlin\.test|kotest|cucumber)\b|@\w*Test\b"
    r"|\bextends (?:\w*Test(?:Case|Base)|(?:Abstract|Base)\w*Test)\b"
)

TESTING = Testing(_FRAMEWORKS)
