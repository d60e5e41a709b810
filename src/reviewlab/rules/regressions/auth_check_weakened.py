"""The rule `auth-check-weakened`."""

import re
from collections import Counter
from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, find_checks, find_exit, is_logging, list_statements_after
from reviewlab.analysis.compare.permissions import (
    asks_only_for_a_login,
    decides_access,
    enforces_access,
    exempts,
    is_negative,
    is_refusal,
    is_required,
)
from reviewlab.analysis.compare.revision import Revision, list_revisions
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._lost_checks import describe_csrf
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote, quote_start


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_revisions(context):
        hits = [*_find_disabled_checks(revision), *_find_exemptions(revision), *_find_lowered_requirements(revision)]
        yield from {hit.line: hit for hit in reversed(hits)}.values()


def _find_disabled_checks(revision: Revision) -> Iterator[Hit]:
    forms = Counter(check.form for check in revision.old_checks)
    for old in filter(decides_access, revision.old_checks):
        kept = revision.new_by_form.get(old.form, [])
        is_only = len(kept) == forms[old.form] == 1
        if is_only and (fault := _compare_conditions(old, kept[0]) or _compare_effects(old, kept[0], revision)):
            title = f"In {describe(revision)}, {quote(old.node)} {fault}"
            yield Hit.at(revision.comparison.new, kept[0].condition, title)


def _compare_conditions(old: Check, new: Check) -> str:
    before, after = old.holder, new.holder
    if old.condition.key == new.condition.key or not (isinstance(before, n.If) and isinstance(after, n.If)):
        return ""
    if before.then.key != after.then.key:
        return ""
    parts = new.condition.children if new.condition is not new.node else []
    if any(isinstance(part, n.Literal) and isinstance(part.value, bool) for part in parts):
        return "is overridden by a constant"
    old_forms, new_forms = (
        [check.form for check in find_checks(branch) if check.holder is branch] for branch in (before, after)
    )
    if old_forms != new_forms:
        return ""
    if len(new_forms) == 1:
        return "is inverted" if is_negative(old.condition) != is_negative(new.condition) else ""
    return "is no longer required" if is_required(old) and not is_required(new) else ""


def _compare_effects(old: Check, new: Check, revision: Revision) -> str:
    before, after = old.holder, new.holder
    if not (isinstance(before, n.If) and isinstance(after, n.If) and is_refusal(before.then)):
        return ""
    if old.condition.key != new.condition.key or after.otherwise:
        return ""
    if not find_exit(after.then):
        is_bare = all(is_logging(statement) or not revision.is_gained(statement) for statement in after.then.statements)
        return "no longer stops the request" if is_bare and any(list_statements_after(after)) else ""
    protected = {statement.key for statement in list_statements_after(before)}
    protected -= {statement.key for statement in list_statements_after(after)}
    earlier = after.parent.children[: after.parent.children.index(after)] if after.parent else []
    calls = (node for node in earlier if isinstance(node, n.Call) and not is_logging(node))
    moved = next((call for call in calls if call.key in protected), None)
    return f"is now tested only after {quote_start(moved)}" if moved and revision.old_keys[moved.key] == 1 else ""


def _find_exemptions(revision: Revision) -> Iterator[Hit]:
    for node in revision.gained(n.Node):
        is_decorator = exempts(node) and any(node in decorator.walk() for decorator in revision.after.decorators)
        is_switch = _turns_csrf_off(node) and node.line in revision.comparison.file.added
        if is_decorator or (is_switch and not any(map(_turns_csrf_off, revision.old_nodes))):
            title = f"{describe(revision)} is now exempt through {quote(node)}"
            yield Hit.at(revision.comparison.new, node, title, **describe_csrf(node.text))


def _turns_csrf_off(node: n.Node) -> bool:
    if isinstance(node, n.Assign):
        return node.text.endswith("False") and re.search(r"CSRF_ENABLED", node.target.text) is not None
    if not isinstance(node, n.Call):
        return False
    is_chained = node.name == "disable" and n.last_name(node.receiver) == "csrf"
    return is_chained or (node.name == "csrf" and any("disable" in arg.text for arg in node.args))


def _find_lowered_requirements(revision: Revision) -> Iterator[Hit]:
    """The same annotation now asks for less, as with `hasRole(..)` made `isAuthenticated()`."""
    gained = {call.name: call for call in revision.gained(n.Call) if enforces_access(call.callee)}
    for old in revision.lost(n.Call):
        new = gained.get(old.name)
        before, after = (" ".join(arg.text for arg in call.args) for call in (old, new or old))
        asks_little = (asks_only_for_a_login(after) and "has" not in after) or "permitAll" in after
        if new and asks_little and "has" in before:
            title = f"{describe(revision)} now requires only {quote(after)}, not {quote(before)}"
            yield Hit.at(revision.comparison.new, new, title)


RULE = FileRule(
    name="auth-check-weakened",
    summary="An access or CSRF check is still there, but was inverted, relaxed, bypassed or disabled.",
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
                 if post.owner_id != user.id:  <- critical
            -        abort(403)
            +        log.warning("not the owner")
                 post.save()
        """}),
        Example({"views.py": """
             def purge(user):
            -    if user.is_active and user.is_admin:
            +    if user.is_active or user.is_admin:  <- critical
                     store.clear()
        """}),
        Example({"views.py": """
             def delete(user, report):
            +    report.delete()
                 if not user.is_admin:  <- critical
                     raise PermissionDenied()
            -    report.delete()
        """}),
        Example({"views.py": "+@csrf_exempt  <- critical\n def pay(request):\n     charge(request.user)"}),
        Example({"Accounts.java": """
             class Accounts {
            -    @PreAuthorize("hasRole('ADMIN')")
            +    @PreAuthorize("isAuthenticated()")  <- critical
                 void close(long id) { repository.deleteById(id); }
             }
        """}),
        Example({"users.go": """
             package users
             func Remove(w http.ResponseWriter, user User, id int) {
                 if !user.IsAdmin() {  <- critical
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
)  # fmt: skip
