"""Whether access control that a function lost is now done somewhere else, or under another name."""

from reviewlab.analysis.compare.checks import Check, checks_in, variables_in
from reviewlab.analysis.compare.permissions import decides_access, enforces_access, exempts, phrase
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext

OWNER = Pattern(r"(?i)^(owner|user|author|created_by|tenant)(_id)?$")
_APPLIES_WIDELY = Pattern(r"\.[uU]se\(|Annotated\[|dependencies *=|\bpath\(|\burl\(|add_url_rule|decorators *=")


def has_a_stand_in(revision: Revision, lost: n.Node, lost_checks: list[Check]) -> bool:
    return (
        _is_enforced_elsewhere(revision, lost)
        or _has_moved_out(revision, lost)
        or _is_renamed(revision, lost, lost_checks)
    )


def guarded_places(edit: FileContext) -> list[Revision]:
    return [*revisions(edit), *edit.shared(_class_headers)]


def _class_headers(edit: FileContext) -> list[Revision]:
    """A class's decorators and bases protect its methods, so they are compared as a function's decorators are."""
    sides = [
        {each.qualified_name: each for each in version.document.outline if each.kind == "class"}
        for version in (edit.old, edit.new)
    ]
    headers = []
    for name in sorted(sides[0].keys() & sides[1].keys()):
        before, after = (side[name].fresh_node() for side in sides)
        if isinstance(before, n.Class) and isinstance(after, n.Class) and before.key != after.key:
            headers.append(Revision(edit, _as_function(before), _as_function(after)))
    return headers


def _as_function(header: n.Class) -> n.Function:
    source = header.source.child_by_field_name("name") or header.source
    bases = [n.Name(source, base.rpartition(".")[2]) for base in header.bases]
    return n.Function(source, header.name, [*header.decorators, *bases], [], n.Block(source, []))


def _protections(node: n.Node) -> list[n.Node]:
    return [*(each.node for each in checks_in(node) if decides_access(each)), *filter(enforces_access, node.walk())]


def _has_moved_out(revision: Revision, node: n.Node) -> bool:
    """To a router, a URL table, an alias, a query, a new helper in another file, or the class that it is now in."""
    edit, tested = revision.edit, variables_in(node)
    if edit.shared(_is_applied_widely, n.last_name(node)):
        return True
    if isinstance(node, n.Operation) and any(OWNER.match(each.name) for each in revision.gained(n.Keyword)):
        return True
    given = {name for call in revision.new_calls for each in call.args for name in variables_in(each)}
    if revision.calls_new_code_elsewhere and tested and tested <= given:
        return True
    return any(revision.after.line in lines for lines in edit.shared(_new_protected_classes))


def _is_applied_widely(edit: FileContext, name: str) -> bool:
    return any(map(_APPLIES_WIDELY.search, edit.elsewhere.added.lines_with(name)))


def _new_protected_classes(edit: FileContext) -> list[range]:
    known = {definition.qualified_name for definition in edit.old.document.outline}
    classes = (
        (x, x.fresh_node()) for x in edit.new.document.outline if x.kind == "class" and x.qualified_name not in known
    )
    return [
        range(x.line, x.end_line + 1)
        for x, node in classes
        if isinstance(node, n.Class) and _protections(_as_function(node))
    ]


def _is_enforced_elsewhere(revision: Revision, node: n.Node) -> bool:
    return (revision.calls_new_code_elsewhere and revision.has_moved(node)) or revision.shared(_is_guarded_by_another)


def _is_guarded_by_another(revision: Revision) -> bool:
    """By a helper that it now calls, by a caller or a hook, or by its class or methods."""
    edit = revision.edit
    if any(_protections(helper) for helper in revision.new_helpers):
        return True
    for other in edit.shared(_better_protected):
        if other.after.key != revision.after.key:
            is_outer = not (other.after.name and other.after.body.statements and revision.after.body.statements)
            if is_outer or _calls(other.after, revision.after.name):
                return True
    for owner, fresh in edit.shared(_new_protected_functions):
        is_a_new_base = owner and any(owner in each.after.key for each in edit.shared(_class_headers))
        is_hook = any(word in phrase(x.text) for x in fresh.decorators for word in ("before request", "middleware"))
        if is_a_new_base or is_hook or fresh.name in ("dispatch", "prepare") or _calls(fresh, revision.after.name):
            return True
    return False


def _better_protected(edit: FileContext) -> list[Revision]:
    return [place for place in guarded_places(edit) if len(_protections(place.after)) > len(_protections(place.before))]


def _new_protected_functions(edit: FileContext) -> list[tuple[str, n.Function]]:
    return [(owner, after) for owner, before, after in edit.pairs if after and not before and _protections(after)]


def _calls(function: n.Function, name: str) -> bool:
    return any(call.name == name for call in function.find(n.Call))


def _is_renamed(revision: Revision, node: n.Node, checks: list[Check]) -> bool:
    """Something of the same shape stands in its place, under a name that these rules do not know."""
    if shapes := {each.shape for each in checks if each.node is node}:
        return any(each.shape in shapes for each in revision.gained_checks)
    if any(node in each.walk() for each in revision.before.decorators):
        fresh = [each for each in revision.after.decorators if revision.is_gained(each)]
        known = {n.last_name(each) for each in revision.before.decorators}
        unknown = (each for each in fresh if not any(exempts(x) or enforces_access(x) for x in each.walk()))
        kept = {n.last_name(each) for each in revision.after.decorators}
        # A new decorator stands for only one that went, and sooner for one that was no protection.
        others = (x for x in revision.before.decorators if n.last_name(x) not in kept and not _protections(x))
        return sum(n.last_name(each) not in known for each in unknown) > sum(1 for _ in others)
    if isinstance(route := node.parent, n.Call):
        alike = (
            x for x in revision.gained(n.Call) if x.callee.key == route.callee.key and len(x.args) == len(route.args)
        )
        places = [at for at, argument in enumerate(route.args) if argument is node] or range(len(route.args))
        return any(not revision.old_keys[each.args[at].key] for each in alike for at in places)
    statements = (call for call in revision.new_calls if isinstance(call.parent, n.Block))
    return isinstance(node.parent, n.Block) and any(not exempts(call.callee) for call in statements)
