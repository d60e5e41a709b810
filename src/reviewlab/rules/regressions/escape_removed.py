"""The rule `escape-removed`."""

from collections.abc import Iterator

from reviewlab.rules.example import Example
from reviewlab.rules.regressions._skipped_steps import EXEMPTIONS, find_skipped, report
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit
from reviewlab.rules.stated_intent import EXACT_INTENT


def check(context: FileContext) -> Iterator[Hit]:
    for step in find_skipped(context, ["escape"]):
        yield report(step, "Special characters in {value} now reach {user} unescaped.", EXEMPTIONS)


RULE = FileRule(
    name="escape-removed",
    summary="A value is no longer escaped, quoted or sanitised before it is used.",
    reason="Special characters in the value are now read as markup, a pattern or a command.",
    advice="Escape it again, unless whatever receives it now does so.",
    category="vulnerability",
    confidence=0.6,
    cwe=116,
    exemptions=(*EXEMPTIONS, *EXACT_INTENT),
    languages=WITH_CONTROL_FLOW,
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
        Example({"page.py": """
            +def clean(text):
            +    return text.strip()
             def heading(title, author):
            -    return "<h1>" + html.escape(title) + "</h1>"  <- minor
            +    if title is None:
            +        return html.escape(author)
            +    title = clean(title)
            +    return "<h1>" + title + "</h1>"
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
