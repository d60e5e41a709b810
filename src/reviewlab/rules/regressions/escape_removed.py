"""The rule `escape-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.removals import SkippedStep
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption
from reviewlab.rules.regressions._skipped_steps import EXEMPTIONS, find_skipped, list_bare_uses, report
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit
from reviewlab.rules.stated_intent import EXACT_INTENT

_FOR_SQL = Pattern(r"(?i)escape(_?string)?$|addslashes|esc_sql|^quote$")
_PLACEHOLDER = Pattern(r"(?i)(=|\blike|\bvalues ?\() ?(\?|:\w|%[sd])")


def check(context: FileContext) -> Iterator[Hit]:
    for step in find_skipped(context, ["escape"]):
        yield report(step, "Special characters in {value} now reach {user} unescaped.", _EXEMPTIONS)


def _is_bound(step: SkippedStep) -> bool:
    queries = (one.value for one in step.revision.gained(n.Literal) if isinstance(one.value, str))
    is_spliced = any(isinstance(use.node.parent, n.Template | n.Operation) for use in list_bare_uses(step))
    return bool(_FOR_SQL.search(n.last_name(step.old))) and any(map(_PLACEHOLDER.search, queries)) and not is_spliced


_EXEMPTIONS = (
    *EXEMPTIONS,
    Exemption(
        "bound-as-parameter",
        "it was escaped for SQL, and the query now has a placeholder in its place",
        _is_bound,
        Example({"find.php": """
             <?php
            -$name = $db->real_escape_string($_GET['name']);
            -$rows = $db->query("SELECT * FROM users WHERE name = '$name'");
            +$name = $_GET['name'];
            +$rows = $db->execute_query('SELECT * FROM users WHERE name = ?', [$name]);
        """}),
    ),
)  # fmt: skip


RULE = FileRule(
    name="escape-removed",
    summary="A value is no longer escaped, quoted or sanitised before it is used.",
    reason="Special characters in the value are now read as markup, a pattern or a command.",
    advice="Escape it again, unless whatever receives it now does so.",
    category="vulnerability",
    confidence=0.6,
    cwe=116,
    exemptions=(*_EXEMPTIONS, *EXACT_INTENT),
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
