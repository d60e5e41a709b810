"""The rule `escape-removed`."""

from collections.abc import Iterator

from reviewlab.rules.example import Example
from reviewlab.rules.regressions._skipped_steps import find_skipped
from reviewlab.rules.rule import FileContext, FileRule, Hit


def check(context: FileContext) -> Iterator[Hit]:
    return find_skipped(context, "escape", "Special characters in {value} now reach {user} unescaped.")


RULE = FileRule(
    name="escape-removed",
    summary="A value is no longer escaped, quoted or sanitised before it is used.",
    reason="Special characters in the value are now read as markup, a pattern or a command.",
    advice="Escape it again, unless whatever receives it now does so.",
    category="vulnerability",
    confidence=0.6,
    cwe=116,
    check=check,
    bad=[
        Example({"page.py": """
             def heading(title):
            -    return "<h1>" + html.escape(title) + "</h1>"  <- minor
            +    return "<h1>" + title + "</h1>"
        """}),
        Example({"link.js": """
             function link(term) {
            -  return `/search?q=${encodeURIComponent(term)}`;  <- minor
            +  return `/search?q=${term}`;
             }
        """}),
    ],
    near_misses=[
        Example({"page.py": """
             def heading(title):
            -    return "<h1>" + html.escape(title) + "</h1>"
            +    title = html.escape(title)
            +    return "<h1>" + title + "</h1>"
        """}),
    ],
)  # fmt: skip
