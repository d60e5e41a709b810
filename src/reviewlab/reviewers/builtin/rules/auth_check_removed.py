"""Authorisation, authentication and CSRF protection that a change takes away."""

from collections.abc import Iterator

from reviewlab.reviewers.builtin.edit import Edit
from reviewlab.reviewers.builtin.protection.checks import Check, checks_in, is_logging, statements_after, way_out
from reviewlab.reviewers.builtin.protection.permissions import (
    asks_only_for_a_login,
    decides_access,
    enforces_access,
    exempts,
    phrase,
)
from reviewlab.reviewers.builtin.protection.revision import Revision, revisions
from reviewlab.reviewers.builtin.rule import Example, FileRule, Hit, code
from reviewlab.syntax import nodes as n

_CSRF = 352


def check(edit: Edit) -> Iterator[Hit]:
    for revision in [*revisions(edit), *_class_headers(edit)]:
        yield from _exemptions(revision)
        hits = [*_removed(revision), *_defused(revision)]
        yield from {hit.line: hit for hit in reversed(hits)}.values()


def _class_headers(edit: Edit) -> Iterator[Revision]:
    """A class's decorators and bases protect its methods, so they are compared as a function's decorators are."""
    sides = [
        {each.qualified_name: each for each in version.document.outline if each.kind == "class"}
        for version in (edit.old, edit.new)
    ]
    for name in sorted(sides[0].keys() & sides[1].keys()):
        before, after = (side[name].fresh_node() for side in sides)
        if isinstance(before, n.Class) and isinstance(after, n.Class) and before.key != after.key:
            yield Revision(edit, _as_function(before), _as_function(after))


def _as_function(header: n.Class) -> n.Function:
    source = header.source.child_by_field_name("name") or header.source
    bases = [n.Name(source, base.rpartition(".")[2]) for base in header.bases]
    return n.Function(source, header.name, [*header.decorators, *bases], [], n.Block(source, []))


def _protections(node: n.Node) -> list[n.Node]:
    return [*(each.node for each in checks_in(node) if decides_access(each)), *filter(enforces_access, node.walk())]


def _removed(revision: Revision) -> Iterator[Hit]:
    checks = [each for each in revision.lost_checks if decides_access(each) and _still_runs(revision, each)]
    named = [node for node in revision.old_nodes if enforces_access(node) and revision.is_lost(node)]
    lost = [
        *(each.node for each in checks),
        *(_with_arguments(node) for node in named if _target_remains(revision, node)),
    ]
    if not lost:
        return
    gained = [each.node for each in revision.gained_checks if decides_access(each)]
    gained += [node for node in revision.new_nodes if enforces_access(node) and revision.is_gained(node)]
    for node in lost:
        if _is_enforced_elsewhere(revision, node) or _is_renamed(revision, node, checks):
            continue
        is_csrf = "srf" in node.text.lower()
        if not gained:
            title = f"{revision.subject} is no longer protected by {code(node)}"
            yield revision.edit.old.hit(node, title, **_about_csrf() if is_csrf else {})
        elif all(asks_only_for_a_login(each.text) for each in gained) and not asks_only_for_a_login(node.text):
            title = f"{revision.subject} now asks only for {code(gained[0])}, where it asked for {code(node)}"
            yield revision.edit.old.hit(node, title, consequence="Anyone who is signed in can now do this.", cwe=863)


def _with_arguments(name: n.Node) -> n.Node:
    return name.parent if isinstance(name.parent, n.Call) and name.parent.callee is name else name


def _still_runs(revision: Revision, check: Check) -> bool:
    """Whether what the check protected is still there. Dropping one of several ways in takes nothing away."""
    holder = check.holder
    if any(x.condition is check.condition and x not in revision.lost_checks for x in revision.old_checks):
        return _was_required(check)
    if isinstance(holder, n.If) and not _is_refusal(holder.then):
        return revision.survivor(holder.then.statements) is not None or (
            _is_refusal(holder.otherwise) and revision.survivor(statements_after(holder)) is not None
        )
    if isinstance(holder, n.If | n.Assert):
        return revision.survivor(statements_after(holder)) is not None or bool(revision.after.body.statements)
    return False


def _is_refusal(block: n.Block | None) -> bool:
    if block is None or (leaving := way_out(block)) is None:
        return False
    is_grant = isinstance(leaving, n.Exit) and isinstance(leaving.value, n.Literal) and leaving.value.value is True
    parent = block.parent
    asks_positively = isinstance(parent, n.If) and parent.then is block and not _is_negative(parent.condition)
    return not is_grant and not (asks_positively and isinstance(leaving, n.Exit) and leaving.how == "return")


def _is_negative(condition: n.Node) -> bool:
    return any(
        isinstance(x, n.Unary | n.Operation) and x.op in ("not", "!=", "not in", "is") for x in condition.walk()
    ) or ("anonymous" in condition.text.lower() or any(map(n.is_null, condition.walk())))


def _was_required(check: Check) -> bool:
    """A part of `a or b` that refuses, or of `a and b` that admits."""
    refuses = isinstance(check.holder, n.If) and _is_refusal(check.holder.then)
    joined = ""
    for node in check.node.ancestors():
        if isinstance(node, n.Operation) and not joined:
            joined = node.op
        elif isinstance(node, n.Unary) and joined:
            refuses = not refuses
        if node is check.condition:
            break
    return joined == ("or" if refuses else "and")


def _target_remains(revision: Revision, name: n.Node) -> bool:
    """False where the route or nested function went together with its protection."""
    use = _with_arguments(name)
    function = use.enclosing(n.Function)
    if function and function is not revision.before and function.name:
        return any(each.name == function.name for each in revision.after.find(n.Function))
    route = use.parent
    if isinstance(route, n.Call) and isinstance(route.args[0] if route.args else None, n.Literal):
        return revision.new_keys[route.args[0].key] >= revision.old_keys[route.args[0].key]
    return not isinstance(route, n.Block) or revision.survivor(statements_after(use)) is not None


def _is_enforced_elsewhere(revision: Revision, node: n.Node) -> bool:
    """By a helper that it now calls, by a caller or a hook, or by its class or methods."""
    edit = revision.edit
    if revision.calls_new_code_elsewhere and revision.has_moved(node):
        return True
    if any(_protections(helper) for helper in revision.new_helpers):
        return True
    for other in [*revisions(edit), *_class_headers(edit)]:
        if other.after.key != revision.after.key and len(_protections(other.after)) > len(_protections(other.before)):
            is_outer = not (other.after.name and other.after.body.statements and revision.after.body.statements)
            if is_outer or _calls(other.after, revision.after.name):
                return True
    for fresh in (pair.after for pair in edit.pairs if pair.after and not pair.before):
        is_hook = any(word in phrase(x.text) for x in fresh.decorators for word in ("before request", "middleware"))
        if _protections(fresh) and (
            is_hook or fresh.name in ("dispatch", "prepare") or _calls(fresh, revision.after.name)
        ):
            return True
    return False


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
        return any(n.last_name(each) not in known for each in unknown)
    return isinstance(node.parent, n.Block) and any(isinstance(call.parent, n.Block) for call in revision.new_calls)


def _defused(revision: Revision) -> Iterator[Hit]:
    """The check is still written, but no longer stops anyone."""
    for old in filter(decides_access, revision.old_checks):
        if not (isinstance(old.holder, n.If) and _is_refusal(old.holder.then) and revision.is_lost(old.holder)):
            continue
        kept = [each for each in revision.new_checks if each.form == old.form and isinstance(each.holder, n.If)]
        if len(kept) == 1 and (fault := _defusal(old, kept[0])):
            yield revision.edit.new.hit(kept[0].condition, f"In {revision.subject}, {code(old.node)} {fault}", cwe=863)


def _defusal(old: Check, new: Check) -> str:
    assert isinstance(old.holder, n.If) and isinstance(new.holder, n.If)
    if any(isinstance(x, n.Literal) and isinstance(x.value, bool) for x in new.condition.children if x is not new.node):
        return "is overruled by a constant" if new.condition is not new.node else ""
    if new.holder.otherwise or way_out(new.holder.then):
        is_turned = old.condition.key != new.condition.key and _is_negative(old.condition) != _is_negative(
            new.condition
        )
        is_alone = len(list(checks_in(old.holder))) == len(list(checks_in(new.holder))) == 1
        return "is turned round" if is_turned and is_alone and old.holder.then.key == new.holder.then.key else ""
    only_logs = all(map(is_logging, new.holder.then.statements))
    return "no longer stops the request" if only_logs and old.condition.key == new.condition.key else ""


def _exemptions(revision: Revision) -> Iterator[Hit]:
    for node in revision.new_nodes:
        if exempts(node) and revision.is_gained(node) and any(node in x.walk() for x in revision.after.decorators):
            is_csrf = "srf" in node.text.lower()
            title = f"{revision.subject} is now exempt through {code(node)}"
            yield revision.edit.new.hit(node, title, **_about_csrf() if is_csrf else {"severity": "major"})


def _about_csrf() -> dict[str, object]:
    consequence = "Another site can now make a signed-in user's browser send this request."
    return {"cwe": _CSRF, "consequence": consequence}


RULES = [
    FileRule(
        name="auth-check-removed",
        summary="A check of who may do something, or an auth or CSRF decorator, was removed or weakened.",
        reason="The code that it protected is still there, and now runs for callers who used to be refused.",
        advice="Put the check back. If it is now made somewhere else, dismiss this and say where.",
        category="vulnerability",
        severity="critical",
        confidence=0.8,
        cwe=862,
        check=check,
        bad=[
            Example({"views.py": """
                 def delete_report(user, report):
                -    if not user.is_admin:
                -        raise PermissionDenied()
                     report.delete()
            """}),
            Example({"views.py": """
                 @app.post("/reports")
                -@login_required
                 def create_report():
                     return save(request.json)
            """}),
            Example({"views.py": """
                -@admin_required
                +@login_required
                 def purge():
                     store.clear()
            """}),
            Example({"views.py": """
                -class Reports(LoginRequiredMixin, ListView):
                +class Reports(ListView):
                     model = Report
            """}),
            Example({"views.py": """
                 def edit(user, post):
                     if post.owner_id != user.id:
                -        abort(403)
                +        log.warning("not the owner")
                     post.save()
            """}),
            Example({"api.py": """
                 @router.delete("/items/{key}")
                -def remove(key: str, user=Depends(get_current_user)):
                +def remove(key: str):
                     items.pop(key)
            """}),
            Example({"Accounts.java": """
                 class Accounts {
                -    @PreAuthorize("hasRole('ADMIN')")
                     void close(long id) { repository.deleteById(id); }
                 }
            """}),
            Example({"routes.ts": """
                -router.delete("/users/:id", requireAdmin, removeUser);
                +router.delete("/users/:id", removeUser);
            """}),
            Example({"users.go": """
                 package users
                 func Remove(w http.ResponseWriter, user User, id int) {
                -    if !user.IsAdmin() {
                -        w.WriteHeader(http.StatusForbidden)
                -        return
                -    }
                     store.Delete(id)
                 }
            """}),
        ],
        near_misses=[
            Example({"views.py": """
                +def only_admins(user):
                +    if not user.is_admin:
                +        raise PermissionDenied()
                +
                 def delete_report(user, report):
                -    if not user.is_admin:
                -        raise PermissionDenied()
                +    only_admins(user)
                     report.delete()
            """}),
            Example({"views.py": """
                 import reports
                -@login_required
                -def export():
                -    return reports.everything()
            """}),
            Example({"views.py": """
                 def delete_report(user, report):
                -    if not (user.is_admin or user.is_staff):
                +    if not user.is_admin:
                         raise PermissionDenied()
                     report.delete()
            """}),
            Example({"Accounts.java": """
                +@PreAuthorize("hasRole('ADMIN')")
                 class Accounts {
                -    @PreAuthorize("hasRole('ADMIN')")
                     void close(long id) { repository.deleteById(id); }
                 }
            """}),
        ],
    )
]  # fmt: skip
