"""The rule `method-not-called`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import find_statement, is_statement, is_tested
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote

# Methods of the built-in types, whose names no property shares.
_ACTIONS = Pattern(r"close|flush|commit|rollback|release|clear|sort|raise_for_status|preventDefault|stopPropagation")
_QUERIES = Pattern(r"is(digit|alpha|alnum|space|upper|lower|numeric|decimal)|to(Lower|Upper)Case")


def _find_references(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for member in function.find(n.Attribute):
        if isinstance(member.parent, n.Call):
            continue
        if isinstance(member.parent, n.Block):
            if is_statement(member) and (_ACTIONS.fullmatch(member.name) or _is_method(member, version)):
                yield Hit.at(version, member, f"{quote(member)} is not called, so this statement does nothing")
        elif is_tested(member) and (_is_text_query(member) or _is_method(member, version)):
            title = f"{quote(member)} is a method and is not called, so it is always true"
            yield Hit.at(version, member, title, exemption=find_exemption(_EXEMPTIONS, member))


def _is_text_query(member: n.Attribute) -> bool:
    return bool(_QUERIES.fullmatch(member.name)) and n.dotted(member.owner) != "self"


def _is_method(member: n.Attribute, version: ParsedFile) -> bool:
    """Whether it is a plain method that is never replaced by a value."""
    lines = version.lines_by_word.get(member.name, [])
    # Resolving may open other files, so the file must first show that something of this name is callable.
    if not any(f"{member.name}(" in line for line in lines) or any(f".{member.name} = " in line for line in lines):
        return False
    from reviewlab.analysis.symbols.declarations import FunctionSymbol

    method = version.symbols.resolve(member)
    if not isinstance(method, FunctionSymbol) or method.is_property or not method.node:
        return False
    is_plain = all(decorator.external_name in ("staticmethod", "classmethod") for decorator in method.decorators)
    # TypeScript's signatures with no body may be optional.
    return is_plain and method.node.body.source != method.node.source


def _is_tested_before_use(member: n.Attribute) -> bool:
    # A parameter of the same name is what was more likely meant.
    if (function := member.enclosing(n.Function)) and member.name in function.parameter_names:
        return False
    holder = find_statement(member)
    return any(other is not member and other.key == member.key for other in holder.find(n.Attribute))


_EXEMPTIONS: list[Exemption[n.Attribute]] = [
    Exemption(
        "tested-before-use",
        "the test asks whether the method is there, before it is used",
        _is_tested_before_use,
        new_file("job.js", "class Job {", "  onDone() {}", "  end() { if (this.onDone) this.onDone() }", "}"),
    )
]

RULE = FileRule(
    name="method-not-called",
    summary="A method is tested for truth, or stands as a statement, without being called.",
    reason="The method never runs, and a condition on it always holds.",
    advice="Call it, or use the variable that was meant.",
    confidence=0.85,
    cwe=480,
    languages=("Python", "JavaScript", "TypeScript"),
    exemptions=_EXEMPTIONS,
    defers_to=("function-not-called",),
    check=lambda context: context.find_new(_find_references),
    bad=[
        new_file("job.js", "class Job {", "  isDone() {}", "  end() { if (this.isDone) stop() }  <- minor", "}"),
        new_file("job.py", "def end(log):", "    log.close  <- minor"),
        new_file("job.py", "def parse(text):", "    return int(text) if text.isdigit else 0  <- minor"),
    ],
    near_misses=[
        new_file(
            "job.py",
            "class Job:",
            "    @property",
            "    def is_done(self): ...",
            "    def end(self):",
            "        assert self.is_done",
        ),
        new_file("job.js", "class Job {", "  get isDone() {}", "  end() { if (this.isDone) stop() }", "}"),
    ],
)
