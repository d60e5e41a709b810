"""Whether access control that a function lost is now done somewhere else, or under another name."""

from reviewlab.analysis.compare.checks import Check, find_checks, find_variables
from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.compare.permissions import decides_access, enforces_access, exempts, to_phrase
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern

OWNER = Pattern(r"(?i)^(owner|user|author|created_by|tenant)(_id)?$")
_HOOK = Pattern("before request|middleware")
_APPLIES_WIDELY = Pattern(r"\.[uU]se\(|Annotated\[|dependencies *=|\bpath\(|\burl\(|add_url_rule|decorators *=")


def is_replaced(revision: Revision, lost: n.Node, lost_checks: list[Check]) -> bool:
    return (
        _is_enforced_elsewhere(revision, lost)
        or _has_moved_out(revision, lost)
        or _is_renamed(revision, lost, lost_checks)
    )


def list_guardable_revisions(comparison: FileComparison) -> list[Revision]:
    return [*list_revisions(comparison), *comparison.shared(_class_headers)]


def _class_headers(comparison: FileComparison) -> list[Revision]:
    """The changed class headers. Decorators and bases protect a class's methods, so they count as its decorators."""
    sides = [
        {definition.qualified_name: definition for definition in version.document.list_definitions("class")}
        for version in (comparison.old, comparison.new)
    ]
    headers = []
    for name in sorted(sides[0].keys() & sides[1].keys()):
        before, after = (side[name].make_header() for side in sides)
        if before and after and sides[0][name].node.key != sides[1][name].node.key:
            headers.append(Revision(comparison, before, after))
    return headers


def _protections(node: n.Node) -> list[n.Node]:
    return [
        *(check.node for check in find_checks(node) if decides_access(check)),
        *filter(enforces_access, node.walk()),
    ]


def _has_moved_out(revision: Revision, node: n.Node) -> bool:
    """Whether it moved to a router, a URL table, an alias, a query, a new function in another file, or a new class."""
    comparison, tested = revision.comparison, find_variables(node)
    if comparison.shared(_is_applied_widely, n.last_name(node)):
        return True
    if isinstance(node, n.Operation) and any(OWNER.match(keyword.name) for keyword in revision.gained(n.Keyword)):
        return True
    given = {name for call in revision.new_calls for arg in call.args for name in find_variables(arg)}
    if revision.calls_new_code_elsewhere and tested and tested <= given:
        return True
    return any(revision.after.line in lines for lines in comparison.shared(_new_protected_classes))


def _is_applied_widely(comparison: FileComparison, name: str) -> bool:
    return any(map(_APPLIES_WIDELY.search, comparison.change_index.added.lines_with(name)))


def _new_protected_classes(comparison: FileComparison) -> list[range]:
    known = {definition.qualified_name for definition in comparison.old.document.outline}
    return [
        range(definition.line, definition.end_line + 1)
        for definition in comparison.new.document.list_definitions("class")
        if definition.qualified_name not in known and (header := definition.make_header()) and _protections(header)
    ]


def _is_enforced_elsewhere(revision: Revision, node: n.Node) -> bool:
    return (revision.calls_new_code_elsewhere and revision.has_moved(node)) or revision.shared(_is_guarded_by_another)


def _is_guarded_by_another(revision: Revision) -> bool:
    """Whether a newly called function, a caller, a hook, or its class or methods now control access."""
    comparison = revision.comparison
    if any(_protections(helper) for helper in revision.new_helpers):
        return True
    for other in comparison.shared(_better_protected):
        if other.after.key != revision.after.key:
            is_outer = not (other.after.name and other.after.body.statements and revision.after.body.statements)
            if is_outer or _calls(other.after, revision.after.name):
                return True
    for owner, fresh in comparison.shared(_new_protected_functions):
        is_a_new_base = owner and any(owner in header.after.key for header in comparison.shared(_class_headers))
        is_hook = any(_HOOK.search(to_phrase(decorator.text)) for decorator in fresh.decorators)
        if is_a_new_base or is_hook or fresh.name in ("dispatch", "prepare") or _calls(fresh, revision.after.name):
            return True
    return False


def _better_protected(comparison: FileComparison) -> list[Revision]:
    places = list_guardable_revisions(comparison)
    return [place for place in places if len(_protections(place.after)) > len(_protections(place.before))]


def _new_protected_functions(comparison: FileComparison) -> list[tuple[str, n.Function]]:
    return [(owner, after) for owner, before, after in comparison.pairs if after and not before and _protections(after)]


def _calls(function: n.Function, name: str) -> bool:
    return any(call.name == name for call in function.find(n.Call))


def _is_renamed(revision: Revision, node: n.Node, checks: list[Check]) -> bool:
    """Whether something of the same shape replaces it, under a name that is not recognised."""
    if shapes := {check.shape for check in checks if check.node is node}:
        return any(check.shape in shapes for check in revision.gained_checks)
    if any(node in decorator.walk() for decorator in revision.before.decorators):
        return _has_unknown_decorator(revision)
    if isinstance(route := node.parent, n.Call):
        calls = (call for call in revision.gained(n.Call) if call.callee.key == route.callee.key)
        alike = (call for call in calls if len(call.args) == len(route.args))
        places = [at for at, argument in enumerate(route.args) if argument is node] or range(len(route.args))
        return any(not revision.old_keys[call.args[at].key] for call in alike for at in places)
    statements = (call for call in revision.new_calls if isinstance(call.parent, n.Block))
    return isinstance(node.parent, n.Block) and any(not exempts(call.callee) for call in statements)


def _has_unknown_decorator(revision: Revision) -> bool:
    """Whether a new decorator may replace the lost one. Each replaces only one, and first one that was no guard."""
    old, new = revision.before.decorators, revision.after.decorators
    old_names, new_names = set(map(n.last_name, old)), set(map(n.last_name, new))
    added = [decorator for decorator in filter(revision.is_gained, new) if n.last_name(decorator) not in old_names]
    unknown = sum(not any(exempts(part) or enforces_access(part) for part in decorator.walk()) for decorator in added)
    return unknown > sum(n.last_name(decorator) not in new_names and not _protections(decorator) for decorator in old)
