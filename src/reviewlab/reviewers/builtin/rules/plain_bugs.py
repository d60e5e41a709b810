"""Slips in new code that compile and look right."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reviewlab.core.finding import Fix
from reviewlab.reviewers.builtin.edit import Edit, Version
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

_COMPARED_BY_VALUE = {"String", "Integer", "Long", "Short", "Double", "Float", "Character", "BigDecimal", "BigInteger"}
_GIVES_A_STRING = {"toString", "trim", "substring", "toLowerCase", "toUpperCase", "getParameter", "readLine"}
_RESOURCES = re.compile(
    r"(File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile|(Server)?Socket|(Zip|Jar)File"
    r"|getConnection|new(In|Out)putStream|newBuffered(Reader|Writer)|openStream)$"
)


def check_equality(edit: Edit) -> Iterator[Hit]:
    return edit.introduced(_identity_comparisons)


def _identity_comparisons(function: n.Function, version: Version) -> Iterator[Hit]:
    for test in function.find(n.Operation):
        if test.op not in ("==", "!=") or len(test.operands) != 2:
            continue
        types = [_type_of(each, function, version) for each in test.operands]
        has_literal = any(each.text.startswith('"') for each in test.operands)
        if (has_literal and not any(map(n.is_null, test.operands))) or set(types) <= _COMPARED_BY_VALUE:
            # Interned strings are compared so on purpose, and so is anything just before `equals`.
            if (
                not re.search(r"\bintern(ed|ing|Cache)?\b", version.document.text)
                and ".equals(" not in version.lines[test.line - 1]
            ):
                title = (
                    f"{code(test)} compares two {code('String' if has_literal else types[0])} objects, not their values"
                )
                # Two variables may be compared to ask whether a call gave its argument back.
                is_certain = has_literal or types[0] != "String" or all(_is_given(x, function) for x in test.operands)
                yield version.hit(test, title, fix=_by_value(test, version), severity=None if is_certain else "minor")


def _is_given(value: n.Node, function: n.Function) -> bool:
    return not any(each.target.key == value.key for each in function.find(n.Assign))


def _type_of(value: n.Node, function: n.Function, version: Version) -> str:
    if isinstance(value, n.Call):
        return value.name if value.constructs else "String" if value.name in _GIVES_A_STRING else ""
    name = n.dotted(value)
    declared = {x.type for x in function.find(n.Parameter) if x.name == name}
    declared |= {x.type for x in function.find(n.Assign) if x.type and n.dotted(x.target) == name}
    if name and not declared:
        fields = (
            x.node for x in version.document.outline if x.kind == "statement" and x.name == name.removeprefix("self.")
        )
        declared = {each.type for each in fields if isinstance(each, n.Assign)}
    return declared.pop() if len(declared) == 1 else ""


def _by_value(test: n.Operation, version: Version) -> Fix | None:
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


def check_resources(edit: Edit) -> Iterator[Hit]:
    return edit.introduced(_unclosed)


def _unclosed(function: n.Function, version: Version) -> Iterator[Hit]:
    for made in function.find(n.Assign):
        is_local = made.type and function.name and isinstance(made.parent, n.Block)
        if is_local and isinstance(made.value, n.Call) and _opens(made.value):
            name = n.dotted(made.target)
            uses = [each for each in function.find(n.Name) if each.id == name and each is not made.target]
            # Whatever is passed on, returned or stored may be closed by its new owner.
            if all(isinstance(x.parent, n.Attribute) and x.parent.name != "close" for x in uses):
                yield version.hit(made.value, f"{code(name)} is opened and never closed")


def _opens(call: n.Call) -> bool:
    if _RESOURCES.match(call.name):
        return (
            call.name != "getConnection" or "source" in call.callee.text.lower() or "DriverManager" in call.callee.text
        )
    return call.constructs and any(isinstance(each, n.Call) and _opens(each) for each in call.args[:1])


def check_hashing(edit: Edit) -> Iterator[Hit]:
    if not any(
        "equals" in text or "hashCode" in text for text in [*edit.file.added.values(), *edit.file.removed.values()]
    ):
        return
    known = {hit.identity for hit in _without_hash_code(edit.old)}
    yield from (hit for hit in _without_hash_code(edit.new) if hit.identity not in known)


def _without_hash_code(version: Version) -> Iterator[Hit]:
    outline = version.document.outline
    hashed = {each.owner for each in outline if each.name == "hashCode"}
    # A class that extends another may inherit a fitting one.
    plain = {
        x.qualified_name
        for x in outline
        if x.source.type == "class_declaration" and not x.source.child_by_field_name("superclass")
    }
    for each in outline:
        if each.name == "equals" and each.owner in plain - hashed and isinstance(each.node, n.Function):
            if [x.type.rpartition(".")[2] for x in each.node.parameters] == ["Object"]:
                line = each.node.parameters[0].line
                yield Hit(
                    version.path,
                    "new",
                    line,
                    line,
                    f"{code(each.owner)} defines `equals` but not `hashCode`",
                    each.owner,
                    "equals",
                )


def check_repeats(edit: Edit) -> Iterator[Hit]:
    return edit.introduced(_repeated_operands)


def _repeated_operands(function: n.Function, version: Version) -> Iterator[Hit]:
    for test in function.find(n.Operation):
        if test.op in ("and", "or", "<", ">", "<=", ">=") or (test.op == "==" and isinstance(test.parent, n.If)):
            keys = [each.key for each in test.operands]
            for at, operand in enumerate(test.operands):
                has_effects = any(
                    not re.match(r"equals|contains|startswith|startsWith|is[A-Z_i]", x.name)
                    for x in operand.find(n.Call)
                )
                if operand.key in keys[:at] and not has_effects and not isinstance(operand, n.Literal):
                    yield replace(
                        version.hit(operand, f"{code(operand)} stands twice in {code(test)}"), identity=test.key
                    )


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
        check=check_equality,
        bad=[
            Example({"Roles.java": ' class Roles {\n+    boolean isRoot(String name) { return name == "root"; }\n }'}),
            Example({"Ids.java": " class Ids {\n     Long id;\n+    boolean is(Long other) { return id == other; }\n }"}),
        ],
        near_misses=[
            Example({"Ids.java": " class Ids {\n     Long id;\n+    boolean is(long other) { return id != null && id == other; }\n }"}),
        ],
    ),
    FileRule(
        name="resource-not-closed",
        summary="A file, socket or connection is opened and never closed.",
        reason="Each call leaks a handle, and what was written may never be flushed.",
        advice="Open it in a try-with-resources statement.",
        confidence=0.8,
        cwe=772,
        languages=("Java",),
        needs_whole_file=True,
        check=check_resources,
        bad=[
            Example({"Notes.java": """
                 class Notes {
                +    String first(File file) throws IOException {
                +        BufferedReader in = new BufferedReader(new FileReader(file));
                +        return in.readLine();
                +    }
                 }
            """}),
        ],
        near_misses=[
            Example({"Notes.java": """
                 class Notes {
                +    String first(File file) throws IOException {
                +        try (BufferedReader in = new BufferedReader(new FileReader(file))) {
                +            return in.readLine();
                +        }
                +    }
                 }
            """}),
        ],
    ),
    FileRule(
        name="equals-without-hash-code",
        summary="A class defines `equals` and not `hashCode`.",
        reason="Equal objects get different hashes, so a `HashMap` or `HashSet` does not find them.",
        advice="Define `hashCode` over the fields that `equals` compares.",
        confidence=0.9,
        cwe=581,
        languages=("Java",),
        needs_whole_file=True,
        check=check_hashing,
        bad=[Example({"Id.java": " class Id {\n+    public boolean equals(Object o) { return o instanceof Id i && i.n == n; }\n }"})],
        near_misses=[
            Example({"Id.java": """
                 class Id {
                +    public boolean equals(Object o) { return o instanceof Id i && i.n == n; }
                +    public int hashCode() { return n; }
                 }
            """}),
        ],
    ),
    FileRule(
        name="repeated-operand",
        summary="A condition tests the same thing twice, or compares a value with itself.",
        reason="One of the two was most likely meant to be something else, which now goes untested.",
        advice="Change the copy to what was meant, or delete it.",
        confidence=0.8,
        cwe=571,
        check=check_repeats,
        bad=[Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.width == 0"})],
        near_misses=[Example({"box.py": " def is_empty(box):\n+    return box.width == 0 or box.height == 0"})],
    ),
]  # fmt: skip
