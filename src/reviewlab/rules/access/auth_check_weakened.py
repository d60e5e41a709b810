"""The rule `auth-check-weakened`."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.access.losses import find_code, is_effect, list_guardable_revisions
from reviewlab.analysis.access.permissions import (
    asks_only_for_a_login,
    decides_access,
    enforces_access,
    exempts,
    find_route,
    is_negative,
    is_refusal,
    is_required,
    names_a_check,
    names_a_refusal,
    to_phrase,
)
from reviewlab.analysis.compare.checks import Check, find_checks, find_exit, is_logging
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import has_raise, list_statements_after
from reviewlab.core.finding import Fix
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import find_words
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.regressions._fixes import keeps_names, restore
from reviewlab.rules.regressions._lost_checks import describe_csrf
from reviewlab.rules.rule import (
    WITH_CONTROL_FLOW,
    FileContext,
    FileRule,
    Hit,
    describe,
    quote,
    quote_start,
    replace_node,
)
from reviewlab.rules.stated_intent import STATED_INTENT

_INVERTED = "is inverted"
_GOES_ON = "no longer stops the request"
_STOPS = Pattern(r"\b(abort|deny|denied|forbid\w*|reject|refuse|raise|throw|fail|halt|redirect|unauthori[sz]ed)\b")
_USES_THE_SESSION = Pattern(r"request\.(user|session)|current_user|(login|permission|member)_required")


class _Weakening(NamedTuple):
    """A test that is still made, by the `branch` that now holds it, and what is wrong with it."""

    revision: Revision
    branch: n.If
    fault: str

    def list_new_statements(self) -> list[n.Node]:
        return list(filter(self.revision.is_gained, self.branch.then.statements)) if self.fault == _GOES_ON else []


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_guardable_revisions(context):
        hits = [*_find_disabled_checks(revision), *_find_bypassed_calls(revision)]
        hits += [*_find_exemptions(revision), *_find_lowered_requirements(revision)]
        hits.sort(key=lambda hit: bool(hit.exemption))
        yield from {hit.line: hit for hit in reversed(hits)}.values()


def _find_disabled_checks(revision: Revision) -> Iterator[Hit]:
    forms = Counter(check.form for check in revision.old_checks)
    for old in filter(decides_access, revision.old_checks):
        kept = revision.new_by_form.get(old.form, [])
        if not len(kept) == forms[old.form] == 1:
            continue
        before, after = old.holder, kept[0].holder
        if not (isinstance(before, n.If) and isinstance(after, n.If)):
            continue
        if fault := _compare_conditions(old, kept[0], before, after) or _compare_effects(before, after, revision):
            title = f"In {describe(revision)}, {quote(old.node)} {fault}"
            exemption = find_exemption(_EXEMPTIONS, _Weakening(revision, after, fault))
            fix = None if exemption else _restore(revision, before, after)
            # A refusal that now has a condition of its own was narrowed, not disabled.
            is_narrowed = fault == _GOES_ON and any(find_exit(inner.then) for inner in after.then.find(n.If))
            details = {"exemption": exemption, "fix": fix, "severity": "minor" if is_narrowed else None}
            yield Hit.at(revision.comparison.new, after.condition, title, **details)


def _compare_conditions(old: Check, new: Check, before: n.If, after: n.If) -> str:
    if old.condition.key == new.condition.key or before.then.key != after.then.key:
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
        return _INVERTED if is_negative(old.condition) != is_negative(new.condition) else ""
    return "is no longer required" if is_required(old) and not is_required(new) else ""


def _compare_effects(before: n.If, after: n.If, revision: Revision) -> str:
    if not is_refusal(before.then) or before.condition.key != after.condition.key or after.otherwise:
        return ""
    if not find_exit(after.then):
        is_edited = before.then.key != after.then.key and find_exit(before.then)
        return _GOES_ON if is_edited and any(list_statements_after(after)) and _falls_through(revision, after) else ""
    protected = {statement.key for statement in list_statements_after(before)}
    protected -= {statement.key for statement in list_statements_after(after)}
    earlier = after.parent.children[: after.parent.children.index(after)] if after.parent else []
    moved = next((call for node in earlier for call in node.walk() if is_effect(call) and node.key in protected), None)
    return f"is now tested only after {quote_start(moved)}" if moved and revision.old_keys[moved.key] == 1 else ""


def _falls_through(revision: Revision, branch: n.If) -> bool:
    """Whether the code after a branch can still run once it is taken. A callee that never returns stops it."""
    from reviewlab.analysis.cfg.flow import Flow, analyse_flow

    new = revision.comparison.new

    def never_returns(call: n.Call) -> bool:
        target = new.symbols.target(call) if branch.then in call.ancestors() else None
        return bool(
            target and target.function and not analyse_flow(target.function, new.document.language).can_return()
        )

    flow = Flow(revision.after, new.document.language, never_returns).flow_around(branch)
    following = next(list_statements_after(branch))
    return not branch.then.statements or flow.reaches(branch.then.statements[-1], following)


def _restore(revision: Revision, before: n.If, after: n.If) -> Fix | None:
    if before.condition.key != after.condition.key:
        is_safe = before.condition.line == before.condition.end_line and keeps_names(
            revision, before.condition, after.line
        )
        return replace_node(revision.comparison.new, after.condition, before.condition.text) if is_safe else None
    exit_ = find_exit(before.then)
    return restore(revision, exit_) if exit_ and not find_exit(after.then) else None


def _find_bypassed_calls(revision: Revision) -> Iterator[Hit]:
    """A call that enforces access is still there, but no longer on every path to what it protected."""
    runs_in_order = revision.after.name or revision.comparison.new.document.language.semantics.files_are_scripts
    for old in revision.had(n.Call):
        is_kept = revision.old_keys[old.key] == revision.new_keys[old.key] == 1
        if not (is_kept and old.parent is revision.before.body and runs_in_order and enforces_access(old.callee)):
            continue
        new, code = revision.counterpart(old), find_code(revision, list_statements_after(old))
        if code and is_effect(code) and revision.old_keys[code.key] == 1 and code.offset < new.offset:
            title = f"In {describe(revision)}, {quote(old)} now runs only after {quote_start(code)}"
            yield Hit.at(revision.comparison.new, new, title)
        elif code and is_effect(code) and not _dominates(revision, new, code):
            title = f"In {describe(revision)}, some paths now reach {quote_start(code)} without {quote(old)}"
            yield Hit.at(revision.comparison.new, new, title, severity="minor")


def _dominates(revision: Revision, call: n.Node, code: n.Node) -> bool:
    if call.parent is revision.after.body:
        return True
    from reviewlab.analysis.access.refusals import may_be_swallowed
    from reviewlab.analysis.cfg.flow import analyse_flow

    flow = analyse_flow(revision.after, revision.comparison.new.document.language)
    return flow.dominates(call, code) and not may_be_swallowed(call)


def _find_exemptions(revision: Revision) -> Iterator[Hit]:
    for node in revision.gained(n.Node):
        is_decorator = exempts(node) and _is_applied(node, revision)
        is_switch = _turns_csrf_off(node) and node.line in revision.comparison.file.added
        if is_decorator or (is_switch and not any(map(_turns_csrf_off, revision.old_nodes))):
            title = f"{describe(revision)} is now exempt through {quote(node)}"
            details = describe_csrf(node.text)
            # Forgery needs a session to ride on.
            is_certain = is_switch or not details or _USES_THE_SESSION.search(revision.after.text)
            if not details:
                details["exemption"] = find_exemption([_WAS_OPEN], revision)
                details["severity"] = "minor" if _may_change_nothing(revision) else None
            elif not is_certain:
                details |= {"severity": "minor", "exemption": find_exemption([_TAKES_A_KEY], revision.after)}
            yield Hit.at(revision.comparison.new, node, title, **details)


def _is_applied(mark: n.Node, revision: Revision) -> bool:
    """Whether it is in a decorator, or is given to a route that was there before."""
    if (route := find_route(mark)) and route.role == "route":
        olds = (old for old in revision.lost(n.Call) if old.role == "route" and old.callee.key == route.callee.key)
        return any(old.args[0].key == route.args[0].key and not any(map(exempts, old.walk())) for old in olds)
    return any(mark in decorator.walk() for decorator in revision.after.decorators)


def _had_no_check(revision: Revision) -> bool:
    from reviewlab.analysis.access.protections import find_on_application, find_on_class
    from reviewlab.analysis.access.requirements import RequirementReader

    reader, old, before = RequirementReader(), revision.comparison.old.symbols, revision.before
    own = list(reader.read_signature(before, old))
    return not (own or find_on_class(reader, before, old) or find_on_application(before, old))


def _is_known_to_be_open(revision: Revision) -> bool:
    """Whether nothing checked it, in a framework whose ways to do so are all known."""
    old = revision.comparison.old.document
    if not (access := old.language.load("access")) or not _had_no_check(revision):
        return False
    # A class's mark also lifts the checks of its methods, and a route's that of its group.
    is_a_method = revision.before.name and revision.before.body.statements
    return (is_a_method and not access.installer_signs.search(old.text)) or not any(
        access.read_check(node) for definition in old.outline for node in definition.node.walk()
    )


def _was_open(revision: Revision) -> bool:
    comparison = revision.comparison
    gained = (node for other in list_guardable_revisions(comparison) for node in other.gained_nodes)
    if any(map(enforces_access, gained)) and _had_no_check(revision):
        return True
    added = (text for path, text in comparison.change_index.added.texts.items() if path != comparison.path)
    return _is_known_to_be_open(revision) and any(names_a_check(word) for text in added for word in find_words(text))


def _may_change_nothing(revision: Revision) -> bool:
    return any(map(decides_access, revision.gained_checks)) or _is_known_to_be_open(revision)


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
            fix = replace_node(revision.comparison.new, new, old.text) if old.line == old.end_line else None
            yield Hit.at(revision.comparison.new, new, title, fix=fix)


def _calls_an_unread_refusal(weakening: _Weakening) -> bool:
    calls = (call for statement in weakening.list_new_statements() for call in statement.find(n.Call))
    named = (call for call in calls if not is_logging(call) and _STOPS.search(to_phrase(call.name)))
    return any(not weakening.revision.comparison.new.symbols.target(call) for call in named)


def _sets_a_flag(weakening: _Weakening) -> bool:
    assigns = (statement for statement in weakening.list_new_statements() if isinstance(statement, n.Assign))
    later = (node for statement in list_statements_after(weakening.branch) for node in statement.walk())
    readers = (node.condition if isinstance(node, n.If) else node for node in later if isinstance(node, n.If | n.Jump))
    return not {assign.target.key for assign in assigns}.isdisjoint(part.key for one in readers for part in one.walk())


def _now_refuses_those_without(weakening: _Weakening) -> bool:
    branch = weakening.branch
    refuses = names_a_refusal(branch.then.text) or has_raise(branch.then)
    return weakening.fault == _INVERTED and is_negative(branch.condition) and refuses


_EXEMPTIONS: list[Exemption[_Weakening]] = [
    Exemption(
        "refusal-not-read",
        "the branch now calls something that is named as a refusal, though its code could not be read",
        _calls_an_unread_refusal,
        Example({"views.py": """
             def edit(user, post):
                 if not user.is_staff:
            -        abort(403)
            +        web.deny()
                 post.save()
        """}),
    ),
    Exemption(
        "refusal-deferred",
        "the branch now sets a variable that later code tests or returns",
        _sets_a_flag,
        Example({"views.py": """
             def edit(user, post, error=None):
                 if not user.is_staff:
            -        abort(403)
            +        error = "staff only"
                 if error:
                     return complain(error)
                 post.save()
        """}),
    ),
    Exemption(
        "inversion-repairs",
        "the test now refuses those who lack the right, where it refused those who had it",
        _now_refuses_those_without,
        Example({"views.py": """
             def purge(user):
            -    if user.is_admin:
            +    if not user.is_admin:
                     raise PermissionDenied()
                 store.clear()
        """}),
    ),
]  # fmt: skip
_TAKES_A_KEY: Exemption[n.Function] = Exemption(
    "no-session-is-used",
    "the view reads no session, and takes a key from its URL or has a check of its own",
    lambda view: (
        len(view.parameters) > 1 or any(enforces_access(part) for one in view.decorators for part in one.walk())
    ),
    Example({"views.py": "+@csrf_exempt\n def unsubscribe(request, key):\n     readers.drop(key)"}),
)
_WAS_OPEN: Exemption[Revision] = Exemption(
    "was-open-already",
    "it had no check, and is marked as open now that the code around it gets one",
    _was_open,
    Example({"Accounts.java": """
        +@RolesAllowed("USER")
         class Accounts {
        +    @PermitAll
             void register(Form form) { users.add(form); }
         }
    """}),
)  # fmt: skip

RULE = FileRule(
    name="auth-check-weakened",
    summary="An access or CSRF check is still there, but was inverted, relaxed, bypassed or disabled.",
    reason="Callers who used to be refused now get through.",
    advice="Restore the check. If access is meant to be wider, dismiss this and say why.",
    category="vulnerability",
    severity="critical",
    confidence=0.8,
    cwe=863,
    languages=WITH_CONTROL_FLOW,
    check=check,
    defers_to=("auth-check-removed",),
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
        Example({"views.py": """
             def delete(user, report):
            +    report.delete()
                 require_admin(user)  <- critical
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
    exemptions=[*_EXEMPTIONS, _TAKES_A_KEY, _WAS_OPEN, *STATED_INTENT],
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
