"""The rule `null-dereference`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from reviewlab.analysis.compare.checks import find_checks
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import index_by
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileRule, Hit, cite, quote


def _find_dereferences(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    mentions = cache(_index_statements)
    for node in function.walk():
        if isinstance(node, n.If) and (name := _find_null_variable(node.condition, holds=True)):
            yield from _check_first_use(name, node.then.statements, node.condition, version)
        elif isinstance(node, n.Operation) and node.op in ("and", "or"):
            for at, operand in enumerate(node.operands):
                if name := _find_null_variable(operand, holds=node.op == "and"):
                    yield from _check_first_use(name, node.operands[at + 1 :][:1], operand, version)
        elif isinstance(node, n.Assign) and n.is_null(node.value) and isinstance(node.target, n.Name):
            is_local = node.type or not version.document.language.semantics.declares_variables
            if is_local and function.name and isinstance(node.parent, n.Block):
                block, index = node.parent, mentions(node.parent)
                # What comes before the next mention or after the last cannot matter.
                later = [at for key in (node.target.id, "") for at in index.get(key, ()) if at > block.positions[node]]
                following = block.statements[min(later) : max(later) + 1] if later else []
                yield from _check_first_use(node.target.id, following, node, version)


def _index_statements(block: n.Block) -> dict[str, list[int]]:
    """Positions by the names in each statement. Those with a `global` or `nonlocal` are under the empty name."""
    names = [
        {name.id for name in statement.find(n.Name)} | ({""} if _rebinds(statement) else set())
        for statement in block.statements
    ]
    return index_by(range(len(names)), names.__getitem__)


def _rebinds(statement: n.Node) -> bool:
    return any(node.kind.endswith(("nonlocal_statement", "global_statement")) for node in statement.find(n.Other))


def _find_null_variable(test: n.Node, *, holds: bool) -> str:
    """The variable that is null when `test` comes out this way."""
    if isinstance(test, n.Operation) and test.op in (("==", "is") if holds else ("!=", "is not")):
        left, right = test.operands
        return left.id if isinstance(left, n.Name) and n.is_null(right) else ""
    return ""


def _check_first_use(name: str, statements: list[n.Node], origin: n.Node, version: ParsedFile) -> Iterator[Hit]:
    """Follows straight-line code to the first use. One `if` with no `else` may set the variable on the way."""
    is_certain = True
    for statement in statements:
        if use := _find_unconditional_use(name, statement):
            title = f"{quote(name)} {'is' if is_certain else 'can be'} null where {quote(use)} uses it"
            hit = Hit.at(version, use, title, evidence=(cite(version, origin, "it is null from here"),))
            yield hit if is_certain else replace(hit, severity="minor")
            return
        if any(name in check.subjects for check in find_checks(statement)):
            return
        if _may_set(name, statement):
            sets_alone = isinstance(statement, n.If) and not statement.otherwise and not any(statement.find(n.Loop))
            if not (is_certain and sets_alone and isinstance(origin, n.Assign)):
                return
            is_certain = False
        elif not is_certain and any(statement.find(n.Jump)):
            return


def _may_set(name: str, statement: n.Node) -> bool:
    targets = (node.target for node in statement.walk() if isinstance(node, n.Assign | n.Loop) and node.target)
    return _rebinds(statement) or any(
        found.id == name and not isinstance(found.parent, n.Attribute | n.Index)
        for target in targets
        for found in target.find(n.Name)
    )


def _find_unconditional_use(name: str, statement: n.Node) -> n.Node | None:
    pending = [statement]
    while pending:
        node = pending.pop()
        if (
            isinstance(node, n.Attribute | n.Index)
            and n.dotted(node.owner) == name
            and not n.last_name(node).startswith("__")
        ):
            return node
        if isinstance(node, n.If | n.Conditional):
            pending.append(node.condition)
        elif isinstance(node, n.Operation) and node.op in ("and", "or"):
            pending.append(node.operands[0])
        elif not isinstance(node, n.Function | n.Class | n.Loop | n.Try | n.Switch | n.With):
            pending += node.children
    return None


RULE = FileRule(
    name="null-dereference",
    summary="A variable is dereferenced where the code shows that it is null.",
    reason="This throws `NullPointerException` or `AttributeError` whenever that path runs.",
    advice="Give it a value first, or correct the null check.",
    severity="major",
    confidence=0.9,
    cwe=476,
    languages=("Python", "Java"),
    check=lambda context: context.find_new(_find_dereferences),
    bad=[
        Example({"Names.java": """
             class Names {
            +    int width() {
            +        String name = null;
            +        return name.length();  <- major
            +    }
             }
        """}),
        Example({"Names.java": """
             class Names {
            +    boolean blank(String name) { return name == null && name.isEmpty(); }  <- major
             }
        """}),
        Example({"names.py": """
            +def greeting(user):
            +    name = None
            +    if user.is_known:
            +        name = user.name
            +    return name.title()  <- minor
        """}),
    ],
    near_misses=[
        Example({"Names.java": """
             class Names {
            +    int width(boolean known) {
            +        String name = null;
            +        if (known) name = read(); else name = "";
            +        return name.length();
            +    }
            +    boolean blank(String name) { return name == null || name.isEmpty(); }
             }
        """}),
    ],
)  # fmt: skip
