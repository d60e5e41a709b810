"""Runs the `valid` and `invalid` examples of a project's own rules."""

from typing import NamedTuple

from reviewlab.core.change import FileChange
from reviewlab.rules.custom.definition import CustomRule, Snippet
from reviewlab.rules.custom.matching import match_text
from reviewlab.rules.custom.pairing import Located, find_unpaired


class ExampleFailure(NamedTuple):
    """An example that the rule gets wrong."""

    place: str
    problem: str


def run_examples(rule: CustomRule) -> list[ExampleFailure]:
    failures = []
    for example in rule.examples:
        reported = _list_reported(rule, example)
        if example.is_valid and reported:
            failures.append(ExampleFailure(example.place, f"a valid example is reported: {reported[0].match.quote}"))
        elif not example.is_valid and not reported:
            failures.append(ExampleFailure(example.place, "an invalid example is not reported"))
    return failures


def _list_reported(rule: CustomRule, example: Snippet) -> list[Located]:
    """As in `ast-grep test`, plain code is invalid if it matches: it is added, or for `when: removed` removed."""
    before, after = example.before, example.code
    if before is None:
        before, after = (after, "") if rule.when == "removed" else ("", after)
    file = FileChange.from_texts("example", before, after)
    old, new = (
        [Located(file, match) for match in match_text([rule], text).by_rule[rule.name]] for text in (before, after)
    )
    return find_unpaired(old, new, "old" if rule.when == "removed" else "new")
