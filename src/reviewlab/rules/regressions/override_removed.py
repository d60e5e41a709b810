"""The rule `override-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code, opening


def check(edit: FileContext) -> Iterator[Hit]:
    if any(pair.after and not pair.before and pair.after.name for pair in edit.pairs):
        return
    classes = {each.qualified_name for each in edit.new.document.outline if each.kind == "class"}
    for pair in edit.pairs:
        old = pair.before
        if not (old and old.name and pair.owner in classes and _extends_its_parent(old)) or pair.after:
            continue
        # The same method added or removed in another file means that the hierarchy is being rearranged.
        if not any(each.defines(old.name, edit.path) for each in (edit.elsewhere.added, edit.elsewhere.removed)):
            title = f"{code(pair.owner)} no longer overrides {code(old.name)}"
            extra = next(each for each in old.body.statements if not _is_inherited_part(each, old.name))
            consequence = f"Callers now get the inherited version, without {opening(extra)}."
            yield Hit(edit.path, "old", old.line, old.line, title, identity=old.name, consequence=consequence)


def _extends_its_parent(method: n.Function) -> bool:
    """Whether it did something of its own and called the inherited version too."""
    inherited = [_is_inherited_part(each, method.name) for each in method.body.statements]
    calls_parent = any(n.last_name(x.receiver) == "super" and x.name == method.name for x in method.find(n.Call))
    return calls_parent and not all(inherited) and "deprecat" not in method.text.lower()


def _is_inherited_part(statement: n.Node, name: str) -> bool:
    call = statement.value if isinstance(statement, n.Jump) else statement
    return isinstance(statement, n.Literal) or (isinstance(call, n.Call) and call.name == name)


RULES = [
    FileRule(
        name="override-removed",
        summary="A method that added to its inherited version was removed, and nothing took its place.",
        reason="Every call still compiles and runs, but without what the override added.",
        advice="Put it back, unless the parent class now does the same.",
        confidence=0.4,
        needs_whole_file=True,
        check=check,
        bad=[
            Example({"cache.py": """
                 class CachedStore(Store):
                     limit = 100
                -    def delete(self, key):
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
    ),
]  # fmt: skip
