"""The rule `reference-equality`."""

import re
from collections.abc import Iterator, Mapping, Sequence

from reviewlab.analysis.compare.checks import find_exit
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import list_statements_after
from reviewlab.core.finding import Fix
from reviewlab.rules.example import Example, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileRule, Hit, quote

_COMPARED_BY_VALUE = {"String", "Integer", "Long", "Short", "Double", "Float", "Character", "BigDecimal", "BigInteger"}
_INTERNING = ("intern", "interned", "interning", "internCache")
_GIVES_A_STRING = {"toString", "trim", "substring", "toLowerCase", "toUpperCase", "getParameter", "readLine"}


def _find_comparisons(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    typed: list[n.Parameter | n.Assign] = [assign for assign in function.find(n.Assign) if assign.type]
    typed += function.find(n.Parameter)
    declared = group_by(typed, lambda node: n.dotted(node.target) if isinstance(node, n.Assign) else node.name)
    assigned = {assign.target.key for assign in function.find(n.Assign)}
    for test in function.find(n.Operation):
        if test.op not in ("==", "!=") or len(test.operands) != 2 or any(map(n.is_null, test.operands)):
            continue
        types = [_infer_type(operand, declared, version) for operand in test.operands]
        has_literal = any(
            one.text.startswith('"') and isinstance(one, n.Literal | n.Operation) for one in test.operands
        )
        # Only a string can be compared with one, so the other side's type need not be known.
        is_with_a_result = "String" in types and all(
            known_type or isinstance(operand, n.Call) for known_type, operand in zip(types, test.operands, strict=True)
        )
        if not (has_literal or is_with_a_result or set(types) <= _COMPARED_BY_VALUE):
            continue
        type_ = "String" if has_literal or is_with_a_result else types[0]
        # Two variables may be compared to ask whether a call gave its argument back.
        is_certain = has_literal or type_ != "String" or all(operand.key not in assigned for operand in test.operands)
        # Boxing shares one object for each ASCII character, so most comparisons of those work.
        severity = None if is_certain and type_ != "Character" else "minor"
        title = f"{quote(test)} compares two {quote(type_)} objects, not their values"
        exemption = find_exemption(_EXEMPTIONS, (test, version))
        yield Hit.at(version, test, title, fix=_build_fix(test, version), severity=severity, exemption=exemption)


def _is_fast_path(test: n.Operation, version: ParsedFile) -> bool:
    """Whether it only saves time, and the values are looked at when the two are not one object."""
    if ".equals(" in version.lines[test.line - 1]:
        return True
    holder = test.parent
    if isinstance(holder, n.Operation) and holder.op == ("or" if test.op == "==" else "and"):
        later = holder.operands[holder.operands.index(test) + 1 :]
    elif isinstance(holder, n.If) and test.op == "==" and find_exit(holder.then):
        later = [*(holder.otherwise.statements if holder.otherwise else ()), *list_statements_after(holder)]
    else:
        return False
    calls = [call for node in later for call in node.find(n.Call)]
    looked_at = {value.key for call in calls for value in (call.receiver, *call.args) if value}
    return all(operand.key in looked_at and not isinstance(operand, n.Literal) for operand in test.operands)


def _infer_type(value: n.Node, locals_: Mapping[str, Sequence[n.Parameter | n.Assign]], version: ParsedFile) -> str:
    if isinstance(value, n.Call):
        # Another object's `get(i)` or `next()` has nothing to do with this file's.
        may_be_own = not value.receiver or n.dotted(value.receiver) == "self" or re.match("get[A-Z]", value.name)
        own = (definition.node for definition in version.named(value.name, "function") if may_be_own)
        returned = {node.returns for node in own if isinstance(node, n.Function)}
        known = returned.pop() if len(returned) == 1 else "String" if value.name in _GIVES_A_STRING else ""
        return value.name if value.is_new else known
    name = n.dotted(value)
    declared = {variable.type for variable in locals_.get(name, ())}
    if name and not declared:
        fields = (definition.node for definition in version.named(name.removeprefix("self."), "statement"))
        declared = {field.type for field in fields if isinstance(field, n.Assign)}
    return declared.pop() if len(declared) == 1 else ""


def _build_fix(test: n.Operation, version: ParsedFile) -> Fix | None:
    line = version.lines[test.line - 1].rstrip("\r")
    if line.count(test.text) != 1:
        return None
    left, right = sorted(test.operands, key=lambda operand: not isinstance(operand, n.Literal))
    is_literal = isinstance(left, n.Literal)
    call = f"{left.text}.equals({right.text})" if is_literal else f"java.util.Objects.equals({left.text}, {right.text})"
    return Fix(test.line, test.line, line, line.replace(test.text, "!" * (test.op == "!=") + call))


_EXEMPTIONS: list[Exemption[tuple[n.Operation, ParsedFile]]] = [
    Exemption(
        "strings-are-interned",
        "the file interns its strings, so equal ones are one object",
        lambda found: any(word in found[1].lines_by_word for word in _INTERNING),
        new_method("boolean isRoot(String name)", "name = name.intern();", 'return name == "root";'),
    ),
    Exemption(
        "identity-as-a-fast-path",
        "the values are compared too, when they are not one object",
        lambda found: _is_fast_path(*found),
        new_method("boolean same(Long one, Long other)", "return one == other || one.equals(other);"),
    ),
]

RULE = FileRule(
    name="reference-equality",
    summary="Strings or boxed numbers are compared with `==`.",
    reason="`==` compares references. Equal values from input or arithmetic are usually different objects.",
    advice="Compare with `equals`, or with `Objects.equals` if either can be null.",
    severity="major",
    confidence=0.9,
    cwe=597,
    languages=("Java",),
    exemptions=_EXEMPTIONS,
    check=lambda context: context.find_new(_find_comparisons),
    bad=[
        Example({"Roles.java": """
             class Roles {
            +    boolean isRoot(String name) { return name == "root"; }  <- major
             }
        """}),
        Example({"Ids.java": """
             class Ids {
                 Long id;
            +    boolean is(Long other) { return id == other; }  <- major
             }
        """}),
        Example({"Ids.java": """
             class Ids {
            +    boolean same(Long one, Long other) {
            +        if (one == other) return true;  <- major
            +        return isAlias(one);
            +    }
             }
        """}),
    ],
    near_misses=[
        new_method("boolean isFlag(char c)", 'return "gim".indexOf(c) != -1;'),
        new_method("String next(Cursor a, Cursor b)", 'return a.next() == b.next() ? "same" : "";'),
        Example({"Ids.java": """
             class Ids {
            +    boolean same(BigInteger one, BigInteger other) {
            +        if (one == other) return true;
            +        return one != null && other != null && one.compareTo(other) == 0;
            +    }
             }
        """}),
        Example({"Ids.java": """
             class Ids {
            +    boolean differ(Long one, Long other) {
            +        return one != other
            +            && !sameValue(one, other);
            +    }
             }
        """}),
        Example({"Ids.java": """
             class Ids {
                 Long id;
            +    boolean is(long other) { return id != null && id == other; }
             }
        """}),
    ],
)  # fmt: skip
