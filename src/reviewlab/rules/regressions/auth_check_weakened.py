"""Access checks that are still written, but no longer stop whom they used to."""

import re
from collections import Counter
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, checks_in, is_logging, statements_after, way_out
from reviewlab.analysis.compare.permissions import (
    about_csrf,
    asks_only_for_a_login,
    decides_access,
    enforces_access,
    exempts,
    is_negative,
    is_refusal,
    is_required,
)
from reviewlab.analysis.compare.revision import Revision, revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code, opening


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in revisions(edit):
        hits = [*_defused(revision), *_exemptions(revision), *_lowered(revision)]
        yield from {hit.line: hit for hit in reversed(hits)}.values()


def _defused(revision: Revision) -> Iterator[Hit]:
    forms = Counter(check.form for check in revision.old_checks)
    for old in filter(decides_access, revision.old_checks):
        kept = revision.new_by_form.get(old.form, [])
        is_only = len(kept) == forms[old.form] == 1
        if is_only and (fault := _change_of_condition(old, kept[0]) or _change_of_effect(old, kept[0], revision)):
            yield revision.edit.new.hit(kept[0].condition, f"In {revision.subject}, {code(old.node)} {fault}")


def _change_of_condition(old: Check, new: Check) -> str:
    before, after = old.holder, new.holder
    if old.condition.key == new.condition.key or not (isinstance(before, n.If) and isinstance(after, n.If)):
        return ""
    if before.then.key != after.then.key:
        return ""
    parts = new.condition.children if new.condition is not new.node else []
    if any(isinstance(each, n.Literal) and isinstance(each.value, bool) for each in parts):
        return "is overruled by a constant"
    old_forms, new_forms = ([x.form for x in checks_in(each) if x.holder is each] for each in (before, after))
    if old_forms != new_forms:
        return ""
    if len(new_forms) == 1:
        return "is turned round" if is_negative(old.condition) != is_negative(new.condition) else ""
    return "is no longer required" if is_required(old) and not is_required(new) else ""


def _change_of_effect(old: Check, new: Check, revision: Revision) -> str:
    before, after = old.holder, new.holder
    if not (isinstance(before, n.If) and isinstance(after, n.If) and is_refusal(before.then)):
        return ""
    if old.condition.key != new.condition.key or after.otherwise:
        return ""
    if not way_out(after.then):
        is_bare = all(is_logging(each) or not revision.is_gained(each) for each in after.then.statements)
        return "no longer stops the request" if is_bare and any(statements_after(after)) else ""
    protected = {each.key for each in statements_after(before)} - {each.key for each in statements_after(after)}
    earlier = after.parent.children[: after.parent.children.index(after)] if after.parent else []
    moved = next((x for x in earlier if x.key in protected and isinstance(x, n.Call) and not is_logging(x)), None)
    return f"is now tested only after {opening(moved)}" if moved and revision.old_keys[moved.key] == 1 else ""


def _exemptions(revision: Revision) -> Iterator[Hit]:
    for node in revision.gained(n.Node):
        is_decorator = exempts(node) and any(node in each.walk() for each in revision.after.decorators)
        is_switch = (
            isinstance(node, n.Call | n.Assign) and node.line in revision.edit.file.added and _turns_csrf_off(node)
        )
        if is_decorator or (is_switch and not any(map(_turns_csrf_off, revision.old_nodes))):
            title = f"{revision.subject} is now exempt through {code(node)}"
            yield revision.edit.new.hit(node, title, **about_csrf(node.text))


def _turns_csrf_off(node: n.Node) -> bool:
    if isinstance(node, n.Assign):
        return node.text.endswith("False") and re.search(r"CSRF_ENABLED", node.target.text) is not None
    if not isinstance(node, n.Call):
        return False
    is_chained = node.name == "disable" and n.last_name(node.receiver) == "csrf"
    return is_chained or (node.name == "csrf" and any("disable" in each.text for each in node.args))


def _lowered(revision: Revision) -> Iterator[Hit]:
    """The same annotation now asks for less, as with `hasRole(..)` made `isAuthenticated()`."""
    gained = {each.name: each for each in revision.gained(n.Call) if enforces_access(each.callee)}
    for old in revision.lost(n.Call):
        new = gained.get(old.name)
        before, after = (" ".join(x.text for x in each.args) for each in (old, new or old))
        asks_little = (asks_only_for_a_login(after) and "has" not in after) or "permitAll" in after
        if new and asks_little and "has" in before:
            yield revision.edit.new.hit(new, f"{revision.subject} now asks only for {code(after)}, not {code(before)}")


RULES = [
    FileRule(
        name="auth-check-weakened",
        summary="An access or CSRF check is still there, but was turned round, defused, lowered or switched off.",
        reason="Callers who used to be refused now get through.",
        advice="Restore the check. If access is meant to be wider, dismiss this and say why.",
        category="vulnerability",
        severity="critical",
        confidence=0.8,
        cwe=863,
        check=check,
        bad=[
            Example({"views.py": """
                 def edit(user, post):
                     if post.owner_id != user.id:
                -        abort(403)
                +        log.warning("not the owner")
                     post.save()
            """}),
            Example({"views.py": """
                 def purge(user):
                -    if user.is_active and user.is_admin:
                +    if user.is_active or user.is_admin:
                         store.clear()
            """}),
            Example({"views.py": """
                 def delete(user, report):
                +    report.delete()
                     if not user.is_admin:
                         raise PermissionDenied()
                -    report.delete()
            """}),
            Example({"views.py": "+@csrf_exempt\n def pay(request):\n     charge(request.user)"}),
            Example({"Accounts.java": """
                 class Accounts {
                -    @PreAuthorize("hasRole('ADMIN')")
                +    @PreAuthorize("isAuthenticated()")
                     void close(long id) { repository.deleteById(id); }
                 }
            """}),
            Example({"users.go": """
                 package users
                 func Remove(w http.ResponseWriter, user User, id int) {
                     if !user.IsAdmin() {
                         http.Error(w, "forbidden", 403)
                -        return
                     }
                     store.Delete(id)
                 }
            """}),
        ],
        near_misses=[
            Example({"views.py": """
                 def purge(user):
                -    if user.is_active or user.is_admin:
                +    if user.is_active and user.is_admin:
                         store.clear()
            """}),
            Example({"views.py": """
                 def delete(user, report):
                     if not user.is_admin:
                -        raise PermissionDenied()
                +        return forbidden()
                     report.delete()
            """}),
        ],
    )
]  # fmt: skip
