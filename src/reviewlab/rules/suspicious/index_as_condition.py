"""The rule `index-as-condition`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.library import library_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import is_tested
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, limit_suspects, quote

# Python's parsers and databases have a `find` too, so its receiver must be seen to be text.
_TEXT_METHODS = ("lower", "upper", "strip", "startswith", "endswith", "split", "splitlines", "decode", "str")


def _find_tests(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    searches = library_of(version.document.language).searches
    calls = (call for call in function.find(n.Call) if call.name in searches and call.receiver and call.args)
    tested = (call for call in limit_suspects(filter(is_tested, calls)) if _gives_index(call, function))
    for call, *_ in group_by(tested, _find_condition).values():
        title = f"{quote(call)} gives -1, which is true, when nothing is found, and 0, which is false, at the start"
        yield Hit.at(version, call, title, exemption=find_exemption(_EXEMPTIONS, call))


def _find_condition(test: n.Node) -> n.Node:
    return _find_condition(test.parent) if isinstance(test.parent, n.Operation | n.Unary) else test


def _gives_index(call: n.Call, function: n.Function) -> bool:
    receiver, sought = call.receiver, call.args[0]
    if call.name != "find" or receiver is None:
        return True
    # No tag, path or query is a sentence.
    if isinstance(sought, n.Literal) and " " in str(sought.value) and not set(str(sought.value)) & set("[/=>"):
        return True
    names = {other.name for other in function.find(n.Call) if other.receiver and other.receiver.key == receiver.key}
    names |= {n.last_name(assign.value) for assign in function.find(n.Assign) if assign.target.key == receiver.key}
    names |= {parameter.type for parameter in function.parameters if parameter.name == n.dotted(receiver)}
    return not {*names, n.last_name(receiver)}.isdisjoint(_TEXT_METHODS)


_EXEMPTIONS: list[Exemption[n.Call]] = [
    Exemption(
        "tests-for-the-start",
        "its negation is an old way to ask whether the match comes first",
        lambda call: isinstance(call.parent, n.Unary),
        new_file("logs.js", "const matches = names.filter((name) => !name.indexOf(prefix))"),
    )
]

RULE = FileRule(
    name="index-as-condition",
    summary="The position that a search returns is used as true or false.",
    reason="The condition holds when the text is absent, and fails only when it comes first.",
    advice="Test with `in` or `includes`, or compare the position with -1.",
    confidence=0.85,
    cwe=253,
    languages=("Python", "JavaScript", "TypeScript"),
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_tests),
    bad=[
        new_file("logs.py", "def show(line: str):", '    if line.find("error"):  <- minor', "        print(line)"),
        new_file("logs.py", "def show(line):", '    if line.find("disk full"):  <- minor', "        print(line)"),
        new_file("logs.js", "if (levels.indexOf(level)) show(line)  <- minor"),
    ],
    near_misses=[
        new_file("page.py", "def show(page):", '    if page.find("table"):', "        print(page)"),
        new_file("logs.js", "if (~levels.indexOf(level) || levels.indexOf(other) >= 0) show(line)"),
    ],
)
