"""The rule `equals-without-hash-code`."""

from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import Example, FileRule, Hit, code


def check(edit: FileContext) -> Iterator[Hit]:
    if not any(
        "equals" in text or "hashCode" in text for text in [*edit.file.added.values(), *edit.file.removed.values()]
    ):
        return
    known = {hit.identity for hit in _without_hash_code(edit.old)}
    yield from (hit for hit in _without_hash_code(edit.new) if hit.identity not in known)


def _without_hash_code(version: FileVersion) -> Iterator[Hit]:
    outline = version.document.outline
    hashed = {each.owner for each in outline if each.name == "hashCode"}
    # A class that extends another may inherit a fitting one.
    plain = {
        x.qualified_name
        for x in outline
        if x.source.type == "class_declaration" and not x.source.child_by_field_name("superclass")
    }
    for each in outline:
        method = each.node if each.name == "equals" and each.owner in plain - hashed else None
        if isinstance(method, n.Function) and [x.type.rpartition(".")[2] for x in method.parameters] == ["Object"]:
            line, title = method.parameters[0].line, f"{code(each.owner)} defines `equals` but not `hashCode`"
            yield Hit(version.path, "new", line, line, title, identity=each.owner, quote="equals")


RULES = [
    FileRule(
        name="equals-without-hash-code",
        summary="A class defines `equals` and not `hashCode`.",
        reason="Equal objects get different hashes, so a `HashMap` or `HashSet` does not find them.",
        advice="Define `hashCode` over the fields that `equals` compares.",
        confidence=0.9,
        cwe=581,
        languages=("Java",),
        needs_whole_file=True,
        check=check,
        bad=[Example({"Id.java": """
             class Id {
            +    public boolean equals(Object o) { return o instanceof Id i && i.n == n; }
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
    ),
]  # fmt: skip
