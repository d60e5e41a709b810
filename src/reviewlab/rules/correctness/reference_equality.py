"""The rule `reference-equality`."""

from collections.abc import Iterator, Mapping, Sequence

from reviewlab.analysis.compare.checks import statements_after, way_out
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.finding import Fix
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import Example, FileRule, Hit, code

_COMPARED_BY_VALUE = {"String", "Integer", "Long", "Short", "Double", "Float", "Character", "BigDecimal", "BigInteger"}
_GIVES_A_STRING = {"toString", "trim", "substring", "toLowerCase", "toUpperCase", "getParameter", "readLine"}


def check(edit: FileContext) -> Iterator[Hit]:
    return edit.introduced(_identity_comparisons)


def _identity_comparisons(function: n.Function, version: FileVersion) -> Iterator[Hit]:
    declared = group_by(
        (
            node
            for node in function.walk()
            if isinstance(node, n.Parameter) or (isinstance(node, n.Assign) and node.type)
        ),
        lambda node: n.dotted(node.target) if isinstance(node, n.Assign) else node.name,
    )
    assigned = {assign.target.key for assign in function.find(n.Assign)}
    for test in function.find(n.Operation):
        if test.op not in ("==", "!=") or len(test.operands) != 2 or any(map(n.is_null, test.operands)):
            continue
        types = [_type_of(each, declared, version) for each in test.operands]
        has_literal = any(each.text.startswith('"') for each in test.operands)
        # Only a string can be compared with one, so the other side's type need not be known.
        is_with_a_result = "String" in types and all(
            x or isinstance(y, n.Call) for x, y in zip(types, test.operands, strict=True)
        )
        if not (has_literal or is_with_a_result or set(types) <= _COMPARED_BY_VALUE):
            continue
        # Interned strings are compared so on purpose.
        if not version.lines_by_word.keys().isdisjoint(
            ("intern", "interned", "interning", "internCache")
        ) or _is_a_short_cut(test, version):
            continue
        type_ = "String" if has_literal or is_with_a_result else types[0]
        # Two variables may be compared to ask whether a call gave its argument back.
        is_certain = has_literal or type_ != "String" or all(each.key not in assigned for each in test.operands)
        title = f"{code(test)} compares two {code(type_)} objects, not their values"
        yield version.hit(test, title, fix=_by_value(test, version), severity=None if is_certain else "minor")


def _is_a_short_cut(test: n.Operation, version: FileVersion) -> bool:
    """Whether it only saves time, and the values are looked at when the two are not one object."""
    if ".equals(" in version.lines[test.line - 1]:
        return True
    holder = test.parent
    if isinstance(holder, n.Operation) and holder.op == ("or" if test.op == "==" else "and"):
        later = holder.operands[holder.operands.index(test) + 1 :]
    elif isinstance(holder, n.If) and test.op == "==" and way_out(holder.then):
        later = [*(holder.otherwise.statements if holder.otherwise else ()), *statements_after(holder)]
    else:
        return False
    calls = [call for each in later for call in each.find(n.Call)]
    looked_at = {x.key for call in calls for x in (call.receiver, *call.args) if x}
    return all(each.key in looked_at and not isinstance(each, n.Literal) for each in test.operands)


def _type_of(value: n.Node, locals_: Mapping[str, Sequence[n.Parameter | n.Assign]], version: FileVersion) -> str:
    if isinstance(value, n.Call):
        own = (definition.node for definition in version.named(value.name, "function"))
        returned = {each.returns for each in own if isinstance(each, n.Function)}
        known = returned.pop() if len(returned) == 1 else "String" if value.name in _GIVES_A_STRING else ""
        return value.name if value.constructs else known
    name = n.dotted(value)
    declared = {variable.type for variable in locals_.get(name, ())}
    if name and not declared:
        fields = (definition.node for definition in version.named(name.removeprefix("self."), "statement"))
        declared = {each.type for each in fields if isinstance(each, n.Assign)}
    return declared.pop() if len(declared) == 1 else ""


def _by_value(test: n.Operation, version: FileVersion) -> Fix | None:
    line = version.lines[test.line - 1].rstrip("\r")
    if line.count(test.text) != 1:
        return None
    left, right = sorted(test.operands, key=lambda each: not isinstance(each, n.Literal))
    call = (
        f"{left.text}.equals({right.text})"
        if isinstance(left, n.Literal)
        else f"java.util.Objects.equals({left.text}, {right.text})"
    )
    return Fix(test.line, test.line, line, line.replace(test.text, "!" * (test.op == "!=") + call))


RULES = [
    FileRule(
        name="reference-equality",
        summary="Strings or boxed numbers are compared with `==`.",
        reason="`==` asks whether they are one object. Equal values from input or arithmetic usually are not.",
        advice="Compare with `equals`, or with `Objects.equals` if either can be null.",
        severity="major",
        confidence=0.9,
        cwe=597,
        languages=("Java",),
        check=check,
        bad=[
            Example({"Roles.java": ' class Roles {\n+    boolean isRoot(String name) { return name == "root"; }\n }'}),
            Example({"Ids.java": """
                 class Ids {
                     Long id;
                +    boolean is(Long other) { return id == other; }
                 }
            """}),
            Example({"Ids.java": """
                 class Ids {
                +    boolean same(Long one, Long other) {
                +        if (one == other) return true;
                +        return isAlias(one);
                +    }
                 }
            """}),
        ],
        near_misses=[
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
    ),
]  # fmt: skip
