"""The rule `conversion-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.compare.delegation import find_callee, in_new, in_old
from reviewlab.analysis.compare.removals import Removal, SkippedStep, list_dropped_options, list_shortened_calls
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.languages.library import library_of
from reviewlab.analysis.languages.registry import languages_with
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._removal_exemptions import NEWLY_TESTED, OPTIONS_SPREAD
from reviewlab.rules.regressions._skipped_steps import (
    CONVERSIONS,
    EXEMPTIONS,
    find_skipped,
    kind_of,
    list_bare_uses,
    list_uses_past_steps,
    report,
)
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote
from reviewlab.rules.stated_intent import STATED_INTENT

_OPTIONS = {
    "encoding": "The text is now read or written in a default encoding, which may differ from machine to machine.",
    "errors": "Bytes that do not decode now raise an error.",
}
_COMPARISONS = ("==", "!=", "in", "not in")
_MATCHES = Pattern(r"(?i)get|has|equals|includes|contains(Key)?|(starts|ends)with|Has(Pre|Suf)fix|int|parseInt|Atoi")
_QUERY = Pattern(r"\b(WHERE|LIMIT|OFFSET|VALUES|SET|AND)\s")
_CHARSET = Pattern(r"(?i)utf.?8|charset|ISO.?8859")


def check(context: FileContext) -> Iterator[Hit]:
    for step in find_skipped(context, CONVERSIONS):
        yield report(step, "{user} now gets {value} in whatever form it arrives.", _STEP_EXEMPTIONS)
    for revision in list_revisions(context):
        for removal, given, option in _find_lost_options(revision):
            title = f"In {describe(revision)}, {quote(n.last_name(removal.new))} is no longer given {quote(given)}"
            exemption = find_exemption(_OPTION_EXEMPTIONS, removal)
            yield Hit.at(context.old, removal.old, title, consequence=_OPTIONS[option], exemption=exemption)


def _find_lost_options(revision: Revision) -> Iterator[tuple[Removal, n.Node, str]]:
    for removal in list_dropped_options(revision, _OPTIONS):
        if isinstance(removal.old, n.Keyword):
            yield removal, removal.old, removal.old.name
    if library_of(revision.comparison.new.document.language).charset_arguments:
        for old, new in list_shortened_calls(revision):
            if _CHARSET.search(old.args[-1].text):
                yield Removal(revision, old, new), old.args[-1], "encoding"


def _is_the_default(removal: Removal) -> bool:
    old, call = removal.old, removal.new
    given = old.value if isinstance(old, n.Keyword) else old.children[-1]
    if callee := find_callee(in_new(removal.revision, call)):
        return any(node.key == given.key for node in callee.node.walk())
    if not isinstance(given, n.Literal):
        return False
    is_unicode = n.last_name(call) in ("encode", "decode") and str(given.value).lower() in ("utf-8", "utf8")
    return is_unicode or given.value in (None, "strict") or _opens_bytes(call)


def _opens_bytes(call: n.Node) -> bool:
    return any(isinstance(mode, n.Literal) and mode.value in ("rb", "wb", "ab") for mode in call.children)


def _lost_a_use(step: SkippedStep) -> bool:
    """Whether something that read the converted value went too."""
    uses = (use.node for use in list_uses_past_steps(in_old(step.revision, step.old), kind_of(step)))
    users = (use.parent for use in uses if use.offset >= step.old.end_offset and use.parent)
    simple = (user for user in users if isinstance(user, n.Call | n.Index | n.Operation))
    return any(step.revision.is_lost(user) and not is_logging(user) for user in simple)


def _is_never_matched(step: SkippedStep) -> bool:
    return kind_of(step) in ("case", "space") and not any(_is_matched(use.node) for use in list_bare_uses(step))


def _needs_no_type(step: SkippedStep) -> bool:
    if kind_of(step) != "type":
        return False
    uses = list_bare_uses(step)
    is_compiled = step.language.semantics.static_types
    has_it = step.revision.comparison.new.symbols.type_of(step.new).symbol.external_name == n.last_name(step.old)
    return is_compiled or has_it or not any(_is_matched(use.node) or _is_computed_with(use.node) for use in uses)


def _is_computed_with(use: n.Node) -> bool:
    user = use.parent
    if isinstance(user, n.Template):  # a number is safe in a query, and any other text is not
        return _QUERY.search(user.text) is not None
    if isinstance(user, n.Operation):
        return user.op not in ("and", "or", "??")
    return (isinstance(user, n.Assign) and user.op != "=") or n.last_name(user) == "range"


def _is_matched(use: n.Node) -> bool:
    """Whether the text is compared with another, or is a key."""
    user = use.parent.parent if is_callee(use.parent or use) and use.parent else use.parent
    if isinstance(user, n.Call):
        return bool(_MATCHES.fullmatch(user.name))
    return isinstance(user, n.Switch | n.Index) or (isinstance(user, n.Operation) and user.op in _COMPARISONS)


_STEP_EXEMPTIONS = (
    *EXEMPTIONS,
    NEWLY_TESTED,
    Exemption(
        "use-rewritten",
        "the code that works on the value was rewritten with it",
        _lost_a_use,
        Example({"users.py": """
             def find(users, name):
            -    name = name.lower()
                 if name == "root":
                     audit(name)
            -    return users.get(name)
            +    return match_loosely(users, name)
        """}),
    ),
    Exemption(
        "type-not-needed",
        "the code does not compute with the value, or a compiler checks its type",
        _needs_no_type,
        Example({"albums.py": """
             def describe(album):
            -    return {"id": int(album["id"])}
            +    return {"id": album["id"]}
        """}),
    ),
    Exemption(
        "not-matched",
        "only its case or spacing differs, and the code neither compares it nor looks it up",
        _is_never_matched,
        Example({"labels.py": """
             def label(status):
            -    return "Status: " + status.upper()
            +    return "Status: " + status
        """}),
    ),
)  # fmt: skip
_OPTION_EXEMPTIONS = (
    OPTIONS_SPREAD,
    Exemption(
        "same-by-default",
        "the callee does the same without being told",
        _is_the_default,
        Example({"notes.py": """
             def load(path, encoding="utf-8"):
                 return path.read_text(encoding)
             def title(path):
            -    return load(path, encoding="utf-8")[:20]
            +    return load(path)[:20]
        """}),
    ),
)  # fmt: skip


RULE = FileRule(
    name="conversion-removed",
    summary="A value is no longer encoded, decoded, clamped or normalised before it is used.",
    reason="The code that follows was written for the converted form.",
    advice="Put the step back, unless the value always arrives in that form.",
    confidence=0.4,
    cwe=704,
    exemptions=(*_STEP_EXEMPTIONS, *_OPTION_EXEMPTIONS, *STATED_INTENT),
    languages=languages_with("library"),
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
        Example({"pages.py": """
             def offset(query):
            -    page = int(query["page"])  <- minor
            +    page = query["page"]
                 return page * 20
        """}),
    ],
    near_misses=[
        Example({"headers.py": """
             def is_chunked(value):
            -    return value.lower() == "chunked"
            +    return value.casefold() == "chunked"
        """}),
        Example({"Names.java": """
             class Names {
            -    String first(String all) { return all.split(",")[0]; }
            -    String greet(String all) { return "Hello, " + first(all).trim(); }
            +    String first(String all) { return all.split(",")[0].trim(); }
            +    String greet(String all) { return "Hello, " + first(all); }
             }
        """}),
    ],
)  # fmt: skip
