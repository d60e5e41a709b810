"""Asks a model for a test that shows a finding's fault."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewlab.core.change import FileChange
from reviewlab.core.finding import Finding
from reviewlab.core.masked import mask_file
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.llm import estimate_tokens
from reviewlab.llm.client import ModelClient, ParsedAnswer, Question
from reviewlab.llm.replies import InvalidItem, ReplySchema, text_field

_MAX_SOURCE = 20_000
_MIN_FAILURE = 4
_HEAD_LINES = 30  # where the imports and the package's name are
_REACHES = (120, 40, 10)


@dataclass(frozen=True)
class Reproduction:
    """`failure` is what the error will say, and `replacement` mends the finding's lines."""

    source: str
    failure: str
    replacement: str | None


def _read(item: Mapping[str, object]) -> Reproduction:
    source, failure = text_field(item, "source"), text_field(item, "failure").strip()
    if len(source) > _MAX_SOURCE:
        raise InvalidItem(f'has a "source" of over {_MAX_SOURCE} characters')
    if len(failure) < _MIN_FAILURE:
        raise InvalidItem('has a "failure" too short to tell one error from another')
    replacement = item.get("replacement")
    return Reproduction(source, failure, replacement if isinstance(replacement, str) else None)


_TEXT = {"type": "string"}
_TESTS = ReplySchema("tests", {"source": _TEXT, "failure": _TEXT, "replacement": {"type": ["string", "null"]}}, _read)


def ask_for_test(
    asker: ModelClient, finding: Finding, file: FileChange, path: str, example: str
) -> ParsedAnswer[Reproduction]:
    """`path` is where the test will go, and `example` one of the project's own. Less is shown to a small model."""
    system, listing = render("reproduce_system"), Listing(file)
    line = file.new_line_at(finding.start_line) if finding.side == "old" else finding.start_line
    for reach in _REACHES:
        near = range(line - reach, line + finding.end_line - finding.start_line + reach)
        rows = listing.widened([row for row in listing.rows if row.new in near], [*range(_HEAD_LINES), *near])
        start = "\n".join(mask_file(path, example).split("\n")[: reach // 2])
        prompt = render("reproduce", finding=finding, code="".join(listing.numbered(rows)), path=path, example=start)
        if estimate_tokens(prompt) <= asker.room(system, _TESTS):
            break
    return asker.ask(Question(system, prompt, _TESTS, is_optional=True))
