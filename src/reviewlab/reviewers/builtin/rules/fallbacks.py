"""Defaults, parameters and overrides that a change drops without any error to show for it."""

from collections.abc import Iterator

from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.checks import way_out
from reviewlab.reviewers.builtin.protection.revision import Revision, revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

# The number of arguments with which each lookup has a default.
_WITH_DEFAULT = {"get": 2, "pop": 2, "getattr": 3, "next": 2, "getenv": 2, "getOrDefault": 2, "getProperty": 2}


def check_defaults(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        if len(revision.new_checks) > len(revision.old_checks) or any(revision.gained(n.Handler)):
            continue
        for old in (*revision.lost(n.Call), *revision.lost(n.Attribute)):
            new = next((x for x in revision.gained(n.Node) if _is_strict_form(old, x)), None)
            is_checked = new and any(new not in each.node.walk() for each in revision.gained_checks)
            if (
                new
                and not is_checked
                and not revision.is_taken_up_elsewhere(old.children[-1])
                and not any(isinstance(x, n.Call) and x.name == n.last_name(old) for x in new.ancestors())
            ):
                consequence = f"{code(old)} coped with a missing value. {code(new)} fails on one, or passes on a null."
                yield edit.old.hit(
                    old, f"In {revision.subject}, {code(new)} has lost its fallback", consequence=consequence
                )


def _is_strict_form(old: n.Node, new: n.Node) -> bool:
    if isinstance(old, n.Attribute):
        return (
            old.optional
            and isinstance(new, n.Attribute)
            and not new.optional
            and _same(old.owner, new.owner)
            and old.name == new.name
        )
    if not isinstance(old, n.Call) or not old.args:
        return False
    has_default = len(old.args) == _WITH_DEFAULT.get(old.name)
    if isinstance(new, n.Index):
        is_read = not (isinstance(new.parent, n.Assign) and new.parent.target is new)
        return (
            (has_default or old.name == "get")
            and is_read
            and _same(old.receiver, new.owner)
            and _same(old.args[0], new.index)
        )
    if isinstance(new, n.Attribute) and old.name == "getattr" and has_default:
        return _same(old.args[0], new.owner) and isinstance(old.args[1], n.Literal) and old.args[1].value == new.name
    if isinstance(new, n.Call) and has_default and new.name in (old.name, "get") and not new.keywords:
        is_implied = new.name in ("get", "getenv") and n.is_null(old.args[-1])
        return not is_implied and [x.key for x in new.args] == [x.key for x in old.args[:-1]]
    return False


def _same(first: n.Node | None, second: n.Node) -> bool:
    return first is not None and first.key == second.key


def check_parameters(edit: Edit) -> Iterator[Hit]:
    for revision in revisions(edit):
        if _is_a_stub(revision) or "deprecat" in revision.after.text.lower() or "locals()" in revision.after.text:
            continue
        for parameter in revision.after.parameters:
            uses = [x for x in revision.before.body.find(n.Name) if x.id == parameter.name]
            was_there = any(each.name == parameter.name for each in revision.before.parameters)
            is_unused = not any(x.id == parameter.name for x in revision.after.body.find(n.Name))
            is_own = (
                parameter.name in ("self", "cls")
                or parameter.name.startswith("_")
                or parameter.kind in ("rest", "options")
            )
            if uses and was_there and is_unused and not is_own and not revision.new_calls:
                title = f"{revision.subject} still takes {code(parameter.name)} but no longer uses it"
                consequence = f"Whatever callers pass as {code(parameter.name)} now has no effect."
                yield edit.old.hit(uses[0], title, consequence=consequence)


def check_overrides(edit: Edit) -> Iterator[Hit]:
    if any(pair.after and not pair.before and pair.after.name for pair in edit.pairs):
        return
    classes = {each.qualified_name for each in edit.new.document.outline if each.kind == "class"}
    for pair in edit.pairs:
        old = pair.before
        if old and old.name and not pair.after and pair.owner in classes and _extends_its_parent(old):
            if not edit.elsewhere.added.defines(old.name) and not edit.elsewhere.removed.defines(
                old.name, besides=edit.path
            ):
                title = f"{code(pair.owner)} no longer overrides {code(old.name)}"
                extra = next(each for each in old.body.statements if not _is_inherited_part(each, old.name))
                consequence = f"Callers now get the inherited version, without {code(extra.text.split(chr(10))[0])}."
                yield Hit(edit.path, "old", old.line, old.line, title, identity=old.name, consequence=consequence)


def _extends_its_parent(method: n.Function) -> bool:
    """Whether it did something of its own and called the inherited version too."""
    inherited = [_is_inherited_part(each, method.name) for each in method.body.statements]
    calls_parent = any(n.last_name(x.receiver) == "super" and x.name == method.name for x in method.find(n.Call))
    return calls_parent and not all(inherited) and "deprecat" not in method.text.lower()


def _is_inherited_part(statement: n.Node, name: str) -> bool:
    call = statement.value if isinstance(statement, n.Exit) else statement
    return isinstance(statement, n.Literal) or (isinstance(call, n.Call) and call.name == name)


def _is_a_stub(revision: Revision) -> bool:
    statements = [each for each in revision.after.body.statements if not isinstance(each, n.Literal)]
    leaving = way_out(revision.after.body)
    return not statements or (len(statements) == 1 and isinstance(leaving, n.Exit) and leaving.how == "raise")


RULES = [
    FileRule(
        name="override-removed",
        summary="A method that added to its inherited version was removed, and nothing took its place.",
        reason="Every call still compiles and runs, but without what the override added.",
        advice="Put it back, unless the parent class now does the same.",
        confidence=0.4,
        needs_whole_file=True,
        check=check_overrides,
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
    FileRule(
        name="fallback-removed",
        summary="A lookup that coped with a missing value was replaced by one that does not.",
        reason="A missing key or attribute now raises, or passes on a null.",
        advice="Put the default back, unless the value is always there.",
        cwe=754,
        check=check_defaults,
        bad=[
            Example({"settings.py": """
                 def retries(options):
                -    return options.get("retries", 3)
                +    return options["retries"]
            """}),
            Example({"user.ts": """
                 function city(user: User) {
                -  return user.address?.city;
                +  return user.address.city;
                 }
            """}),
        ],
        near_misses=[
            Example({"settings.py": """
                 def proxy(options):
                -    return options.get("proxy", None)
                +    return options.get("proxy")
            """}),
        ],
    ),
    FileRule(
        name="parameter-ignored",
        summary="A function still takes a parameter, but the change removed its last use.",
        reason="Callers go on passing a value that no longer has any effect.",
        advice="Use the parameter again, or remove it and mend the callers.",
        cwe=1164,
        needs_whole_file=True,
        check=check_parameters,
        bad=[
            Example({"Parser.java": """
                 class Parser {
                     Tree read(byte[] data, int offset, int length) {
                -        return factory.open(data, offset, length).parse();
                +        return factory.open(data).parse();
                     }
                 }
            """}),
        ],
        near_misses=[
            Example({"report.py": """
                -def render(rows, width):
                -    return table(rows, width)
                +def render(rows):
                +    return table(rows)
            """}),
        ],
    ),
]  # fmt: skip
