"""The rule `fallback-removed`."""

from collections.abc import Iterator

from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.revision import revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

# The number of arguments with which each lookup has a default.
_WITH_DEFAULT = {"get": 2, "pop": 2, "getattr": 3, "next": 2, "getenv": 2, "getOrDefault": 2, "getProperty": 2}


def check(edit: Edit) -> Iterator[Hit]:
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
    # `client.get(url, {timeout: 5})` passes options, and no default.
    is_options = isinstance(old.args[-1], n.Collection) and bool(old.args[-1].items)
    has_default = len(old.args) == _WITH_DEFAULT.get(old.name) and not is_options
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


RULES = [
    FileRule(
        name="fallback-removed",
        summary="A lookup that coped with a missing value was replaced by one that does not.",
        reason="A missing key or attribute now raises, or passes on a null.",
        advice="Put the default back, unless the value is always there.",
        cwe=754,
        check=check,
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
]  # fmt: skip
