"""The rule `fallback-removed`."""

from collections.abc import Iterator, Mapping

from reviewlab.analysis.compare.revision import list_revisions
from reviewlab.analysis.languages.conditions import conditions_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import is_target
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._check_exemptions import EXEMPTIONS
from reviewlab.rules.regressions._lost_checks import name_function, report_loss
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, quote


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        defaults = conditions_of(context.new.document.language).defaults
        gained = group_by(revision.gained(n.Node), _make_key)
        for old in (*revision.lost(n.Call), *revision.lost(n.Attribute)):
            candidates = (node for form in _list_strict_forms(old, defaults) for node in gained.get(form, ()))
            new = next(filter(_is_strict, candidates), None)
            # The last of a chain of defaults has none of its own.
            if not new or any(
                isinstance(outer, n.Call) and outer.name == n.last_name(old) and outer.callee is not new
                for outer in new.ancestors()
            ):
                continue
            from reviewlab.analysis.guards.partial_losses import make_lost_default

            if (loss := make_lost_default(revision, old, new)).cases:
                title = f"In {name_function(loss.revision, loss.node)}, {quote(new)} has lost its fallback"
                consequence = f"{quote(old)} handled a missing value. {quote(new)} fails on one, or passes on a null."
                yield report_loss(loss, title, consequence)


def _make_key(node: n.Node) -> tuple[object, ...]:
    """A lookup's kind, container and key."""
    if isinstance(node, n.Attribute):
        return ".", node.owner.key, node.name
    if isinstance(node, n.Index):
        return "[]", node.owner.key, node.index.key
    return (node.name, *(argument.key for argument in node.args)) if isinstance(node, n.Call) else ()


def _list_strict_forms(old: n.Node, defaults: Mapping[str, int]) -> Iterator[tuple[object, ...]]:
    """The lookups that would be `old` without its fallback, in the form of `_make_key`."""
    if isinstance(old, n.Attribute):
        yield from [_make_key(old)] if old.optional else []
    elif isinstance(old, n.Call) and old.args:
        # `client.get(url, {timeout: 5})` passes options, and no default.
        is_options = isinstance(old.args[-1], n.Collection) and bool(old.args[-1].items)
        has_default = len(old.args) == defaults.get(old.name) and not is_options
        if old.receiver and (has_default or old.name == "get"):
            yield "[]", old.receiver.key, old.args[0].key
        if has_default and old.name == "getattr" and isinstance(old.args[1], n.Literal):
            yield ".", old.args[0].key, old.args[1].value
        for name in (old.name, "get") if has_default else ():
            if not (name in ("get", "getenv") and n.is_null(old.args[-1])):
                yield name, *(argument.key for argument in old.args[:-1])


def _is_strict(new: n.Node) -> bool:
    if isinstance(new, n.Index):
        return not is_target(new)
    return not (new.keywords if isinstance(new, n.Call) else isinstance(new, n.Attribute) and new.optional)


RULE = FileRule(
    name="fallback-removed",
    summary="A lookup that handled a missing value was replaced by one that does not.",
    reason="A missing key or attribute now raises, or passes on a null.",
    advice="Put the default back, unless the value is always there.",
    cwe=754,
    languages=WITH_CONTROL_FLOW,
    check=check,
    exemptions=EXEMPTIONS,
    bad=[
        Example({"settings.py": """
             def retries(options):
            -    return options.get("retries", 3)  <- minor
            +    return options["retries"]
        """}),
        Example({"jobs.py": """
             def start(job, options):
            -    limit = options.get("limit", 10)  <- minor
            +    limit = options["limit"]
                 job.run(limit)
        """}),
        Example({"user.ts": """
             function city(user: User) {
            -  return user.address?.city;  <- minor
            +  return user.address.city;
             }
        """}),
    ],
    near_misses=[
        Example({"settings.py": """
             def retries(options):
                 if "retries" in options:
            -        return options.get("retries", 3)
            +        return options["retries"]
        """}),
        Example({"settings.py": """
             def proxy(options):
            -    return options.get("proxy", None)
            +    return options.get("proxy")
        """}),
    ],
)  # fmt: skip
