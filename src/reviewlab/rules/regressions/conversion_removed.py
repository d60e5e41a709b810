"""The rule `conversion-removed`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.languages.java import JAVA
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._skipped_steps import find_skipped
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_OPTIONS = {
    "encoding": "The text is now read or written in a default encoding, which may differ from machine to machine.",
    "errors": "Bytes that do not decode now raise an error.",
}


def check(context: FileContext) -> Iterator[Hit]:
    yield from find_skipped(context, "conversion", "{user} now gets {value} in whatever form it arrives.")
    for revision in list_revisions(context):
        for keyword, call in revision.dropped_options(_OPTIONS):
            title = f"In {describe(revision)}, {quote(call.name)} is no longer given {quote(keyword)}"
            yield Hit.at(context.old, keyword, title, consequence=_OPTIONS[keyword.name])
        for old, new in revision.shortened_calls():
            if re.search(r"(?i)utf.?8|charset|ISO.?8859", old.args[-1].text) and context.language is JAVA:
                title = f"In {describe(revision)}, {quote(new.name)} is no longer given {quote(old.args[-1])}"
                yield Hit.at(context.old, old, title, consequence=_OPTIONS["encoding"])


RULE = FileRule(
    name="conversion-removed",
    summary="A value is no longer encoded, decoded, clamped or normalised before it is used.",
    reason="The code that follows was written for the converted form.",
    advice="Put the step back, unless the value always arrives in that form.",
    confidence=0.4,
    cwe=704,
    check=check,
    bad=[
        Example({"headers.py": """
             def is_chunked(value):
            -    return value.lower() == "chunked"  <- minor
            +    return value == "chunked"
        """}),
        Example({"notes.py": """
             def read(path):
            -    return open(path, encoding="utf-8").read()  <- minor
            +    return open(path).read()
        """}),
    ],
    near_misses=[
        Example({"headers.py": """
             def is_chunked(value):
            -    return value.lower() == "chunked"
            +    return value.casefold() == "chunked"
        """}),
    ],
)  # fmt: skip
