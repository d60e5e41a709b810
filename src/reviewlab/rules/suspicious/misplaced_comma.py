"""The rule `misplaced-comma`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.lowering import parts, text
from reviewlab.analysis.syntax.queries import is_spread
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, limit_suspects, quote, replace_node

_LONGEST_WORD = 50  # a longer string is split to fit the line


def _find_commas(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    bare = (found for found in function.find(n.Collection) if found.grammar_type == "expression_list")
    for single in limit_suspects(found for found in bare if len(found.items) == 1):
        if isinstance(holder := single.parent, n.Assign):
            title = f"The comma at the end makes {quote(holder.target)} a tuple"
            fix, exemption = replace_node(version, single, single.items[0].text), find_exemption(_EXEMPTIONS, holder)
            yield Hit.at(version, holder, title, fix=fix, exemption=exemption)
    for collection in function.find(n.Collection):
        items = collection.items
        if collection.grammar_type == "tuple" and len(items) == 2 and _is_split_url(items[0].text, items[1].text):
            yield Hit.at(version, collection, "The comma between the two halves of this URL makes them a tuple")
        joined = [item for item in items if item.grammar_type == "concatenated_string"]
        if len(joined) * 2 <= len(items) > 1:
            yield from (hit for item in joined if (hit := _report_joined_words(item, collection, version)))
    for test in function.find(n.Operation):
        last = test.operands[-1]
        if test.op in ("in", "not in") and last.grammar_type == "string" and _is_in_brackets(last):
            title = f"({quote(last)}) is a string, not a tuple, so any part of it matches"
            yield Hit.at(version, test, title, fix=replace_node(version, last, f"{last.text},"))


def _is_split_url(first: str, second: str) -> bool:
    return bool(re.fullmatch(r"""f?["']https?://.*[./?&=]["']""", first) and re.match(r"""f?["'][.?&]\w""", second))


def _is_in_brackets(node: n.Node) -> bool:
    holder = node.source.parent
    return bool(holder and holder.type == "parenthesized_expression" and holder.start_point[0] == holder.end_point[0])


def _report_joined_words(item: n.Node, collection: n.Collection, version: ParsedFile) -> Hit | None:
    """Prose and long strings are split on purpose. Single words, in a list of them, are not."""
    pieces = parts(item.source, "string")
    are_words = all(re.fullmatch(r"\S+", text(piece)) and len(text(piece)) < _LONGEST_WORD for piece in pieces)
    is_regex = any(text(piece)[0] in "rR" for piece in pieces)
    if not are_words or is_regex or item.source.parent != collection.source:
        return None
    first = n.Literal(pieces[0], None)
    title = f"With no comma between them, {quote(first)} and {quote(text(pieces[1]))} are one string"
    return Hit.at(version, first, title, identity=item.key, fix=replace_node(version, first, f"{first.text},"))


def _is_single_setting(assign: n.Assign) -> bool:
    """Whether a name in the singular gets a number, a flag, a URL or a sentence. Tuples of one mostly hold names."""
    item = assign.value.children[0] if assign.value else None
    if not isinstance(item, n.Literal) or re.search(r"(?i)(s|list|tuple|shape)_*$", assign.target.text):
        return False
    return not isinstance(item.value, str) or bool(re.search(r"://|\w \w", item.value))


def _is_used_as_tuple(assign: n.Assign) -> bool:
    function, name = assign.enclosing(n.Function), assign.target.key
    if assign.op != "=" or isinstance(assign.target, n.Collection) or "tuple" in assign.type.lower():
        return True
    # A setting of a module or a class is read elsewhere.
    if not (function and function.name):
        return not _is_single_setting(assign)
    for use in function.find(n.Node):
        holder = use.parent
        if use.key == name and holder is not assign:
            is_paired = isinstance(holder, n.Assign) and isinstance(holder.value, n.Collection)
            if is_paired or isinstance(holder, n.Loop) or is_spread(holder):
                return True
    return False


_EXEMPTIONS: list[Exemption[n.Assign]] = [
    Exemption(
        "tuple-is-meant",
        "the value is a setting, or is used as a sequence",
        _is_used_as_tuple,
        new_file("run.py", "def run(job):", "    args = job,", "    start(*args)"),
    )
]

RULE = FileRule(
    name="misplaced-comma",
    summary="A missing comma joins two strings or leaves a tuple a string, or a stray one makes a tuple.",
    reason="The code is valid, so nothing points to it, but the value is not the one that was meant.",
    advice="Add or delete the comma.",
    confidence=0.85,
    languages=("Python",),
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_commas),
    bad=[
        new_file("app.py", "def link(id):", '    return ("https://shop.test/", f"?id={id}")  <- minor'),
        new_file("run.py", "STATES = [", '    "new",', '    "open"  <- minor', '    "done",', "]"),
        new_file("run.py", "def run(job):", "    job.limit = 5,  <- minor"),
        new_file("run.py", "class Job:", "    timeout = 5,  <- minor"),
        new_file("run.py", "def is_over(job):", '    return job.state in ("done")  <- minor'),
    ],
    near_misses=[
        new_file("run.py", "class Job:", '    ordering = "name",', "    ports = 80,"),
        new_file("run.py", "HINTS = [", '    "Wait.",', '    "Stop the job, "', '    "and start again.",', "]"),
        new_file("run.py", "def run(job, rows):", "    row, = rows", "    job.limits = (5,)"),
    ],
)
