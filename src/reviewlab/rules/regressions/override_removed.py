"""The rule `override-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote, quote_start


def check(context: FileContext) -> Iterator[Hit]:
    if any(pair.after and not pair.before and pair.after.name for pair in context.pairs):
        return
    classes = {definition.qualified_name for definition in context.new.document.outline if definition.kind == "class"}
    for pair in context.pairs:
        old = pair.before
        if not (old and old.name and pair.owner in classes and _extends_its_parent(old)) or pair.after:
            continue
        # The same method added or removed in another file means that the hierarchy is being rearranged.
        index = context.change_index
        if not any(side.defines(old.name, context.path) for side in (index.added, index.removed)):
            title = f"{quote(pair.owner)} no longer overrides {quote(old.name)}"
            extra = next(statement for statement in old.body.statements if not _is_inherited_part(statement, old.name))
            consequence = f"Callers now get the inherited version, without {quote_start(extra)}."
            yield Hit(context.path, "old", old.line, old.line, title, identity=old.name, consequence=consequence)


def _extends_its_parent(method: n.Function) -> bool:
    """Whether it did something of its own and called the inherited version too."""
    inherited = [_is_inherited_part(statement, method.name) for statement in method.body.statements]
    calls_parent = any(
        n.last_name(call.receiver) == "super" and call.name == method.name for call in method.find(n.Call)
    )
    return calls_parent and not all(inherited) and "deprecat" not in method.text.lower()


def _is_inherited_part(statement: n.Node, name: str) -> bool:
    call = statement.value if isinstance(statement, n.Jump) else statement
    return isinstance(statement, n.Literal) or (isinstance(call, n.Call) and call.name == name)


RULE = FileRule(
    name="override-removed",
    summary="An override that extended the inherited method was removed, and nothing replaced it.",
    reason="Every call still compiles and runs, but without what the override added.",
    advice="Put it back, unless the parent class now does the same.",
    confidence=0.4,
    needs_whole_file=True,
    check=check,
    bad=[
        Example({"cache.py": """
             class CachedStore(Store):
                 limit = 100
            -    def delete(self, key):  <- minor
            -        self.cache.pop(key, None)
            -        super().delete(key)
        """}),
    ],
    near_misses=[
        Example({"cache.py": """
             class CachedStore(Store):
                 limit = 100
            -    def delete(self, key):
            -        super().delete(key)
        """}),
    ],
)  # fmt: skip
