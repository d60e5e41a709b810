"""How each language's test frameworks are used."""

from collections.abc import Callable
from typing import NamedTuple

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.core.patterns import NOTHING, Pattern


class Testing(NamedTuple):
    """A language's test frameworks. The patterns for calls add to the words that most frameworks share."""

    frameworks: Pattern = NOTHING  # found in the text of a file that uses one
    certain_paths: Pattern = NOTHING  # found in a path that is a test's, whatever the file holds
    assertions: Pattern = NOTHING  # found in the text of a callee that asserts
    exact_assertions: Pattern = NOTHING  # match the last name of one that expects a single value
    loose_assertions: Pattern = NOTHING  # match the last name of one that many values pass
    skips: Pattern = NOTHING  # match the text of a decorator or statement that skips its test
    markers: Pattern = NOTHING  # match the name of a decorator that makes a function a test
    name_assertion: Callable[[n.Node], str] = n.last_name  # the name that says what it expects


def testing_of(language: Language) -> Testing:
    return language.load("testing") or Testing()
