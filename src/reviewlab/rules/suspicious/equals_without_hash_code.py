"""The rule `equals-without-hash-code`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.rules.example import Example, new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote


def check(context: FileContext) -> Iterator[Hit]:
    changed = [*context.file.added.values(), *context.file.removed.values()]
    if not any("equals" in line or "hashCode" in line for line in changed):
        return
    known = {(hit.identity, hit.exemption) for hit in _find_missing_hash_code(context.old)}
    yield from (hit for hit in _find_missing_hash_code(context.new) if (hit.identity, hit.exemption) not in known)


def _find_missing_hash_code(version: ParsedFile) -> Iterator[Hit]:
    outline = version.document.outline
    hashed = {definition.owner for definition in outline if definition.name == "hashCode"}
    classes = {found.qualified_name: found for found in outline if found.grammar_type == "class_declaration"}
    unhashed = classes.keys() - hashed
    for definition in outline:
        method = definition.node if definition.name == "equals" and definition.owner in unhashed else None
        parameters = method.parameters if isinstance(method, n.Function) else []
        if [parameter.type.rpartition(".")[2] for parameter in parameters] == ["Object"]:
            line, title = parameters[0].line, f"{quote(definition.owner)} defines `equals` but not `hashCode`"
            exemption = find_exemption(_EXEMPTIONS, classes[definition.owner])
            yield Hit(version.path, "new", line, line, title, definition.owner, "equals", exemption=exemption)


_EXEMPTIONS: list[Exemption[Definition]] = [
    Exemption(
        "hash-may-be-inherited",
        "the class extends another, whose `hashCode` may fit",
        lambda cls: cls.has_part("superclass"),
        new_file("Id.java", "class Id extends Key {", "    public boolean equals(Object o) { return o == this; }", "}"),
    )
]

RULE = FileRule(
    name="equals-without-hash-code",
    summary="A class defines `equals` and not `hashCode`.",
    reason="Equal objects get different hashes, so a `HashMap` or `HashSet` does not find them.",
    advice="Define `hashCode` over the fields that `equals` compares.",
    confidence=0.9,
    cwe=581,
    languages=("Java",),
    needs_whole_file=True,
    exemptions=_EXEMPTIONS,
    check=check,
    bad=[Example({"Id.java": """
         class Id {
        +    public boolean equals(Object o) { return o instanceof Id i && i.n == n; }  <- minor
         }
    """})],
    near_misses=[
        Example({"Id.java": """
             class Id {
            +    public boolean equals(Object o) { return o instanceof Id i && i.n == n; }
            +    public int hashCode() { return n; }
             }
        """}),
    ],
)  # fmt: skip
