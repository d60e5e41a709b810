"""Authorisation, authentication and CSRF protection that a change takes away."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, statements_after
from reviewlab.analysis.compare.permissions import (
    about_csrf,
    asks_only_for_a_login,
    decides_access,
    enforces_access,
    is_refusal,
    is_required,
    with_arguments,
)
from reviewlab.analysis.compare.replacements import OWNER, guarded_places, has_a_stand_in
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.file_context import FileContext
from reviewlab.rules.rule import Example, FileRule, Hit, code

_CURRENT_USER = Pattern(r"^(request\.user|current_user|user|g\.user|self\.request\.user)(\.(id|pk))?$")


def check(edit: FileContext) -> Iterator[Hit]:
    for revision in guarded_places(edit):
        hits = [*_removed(revision), *_owner_filters(revision)]
        yield from {hit.line: hit for hit in reversed(hits)}.values()


def _removed(revision: Revision) -> Iterator[Hit]:
    checks = [each for each in revision.lost_checks if decides_access(each) and _still_runs(revision, each)]
    named = [node for node in revision.old_nodes if enforces_access(node) and revision.is_lost(node)]
    lost = [
        *(each.node for each in checks),
        *(with_arguments(node) for node in named if _target_remains(revision, node)),
    ]
    if not lost:
        return
    gained = [each.node for each in revision.gained_checks if decides_access(each)]
    gained += [node for node in revision.new_nodes if enforces_access(node) and revision.is_gained(node)]
    if not all(asks_only_for_a_login(node.text) for node in gained):
        return
    for node in lost:
        if (gained and asks_only_for_a_login(node.text)) or has_a_stand_in(revision, node, checks):
            continue
        if not gained:
            title = f"{revision.subject} is no longer protected by {code(node)}"
            yield revision.edit.old.hit(node, title, **about_csrf(node.text))
        else:
            title = f"{revision.subject} now asks only for {code(gained[0])}, where it asked for {code(node)}"
            yield revision.edit.old.hit(node, title, consequence="Anyone who is signed in can now do this.", cwe=863)


def _owner_filters(revision: Revision) -> Iterator[Hit]:
    """A lookup that found only the caller's own rows."""
    if any(map(decides_access, revision.gained_checks)) or revision.new_calls:
        return
    names = {x.name for x in revision.lost(n.Keyword) if OWNER.match(x.name) and _CURRENT_USER.match(x.value.text)}
    for keyword, call in revision.dropped_options(names):
        if call.name.startswith(("get", "filter")):
            title = f"In {revision.subject}, {code(call.name)} is no longer limited by {code(keyword)}"
            yield revision.edit.old.hit(keyword, title, consequence="Any user can now reach another's rows.", cwe=639)


def _still_runs(revision: Revision, check: Check) -> bool:
    """Whether what the check protected is still there. Dropping one of several ways in takes nothing away."""
    holder = check.holder
    if any(map(revision.keeps, revision.parts_beside(check))):
        return is_required(check)
    if isinstance(holder, n.If) and not is_refusal(holder.then):
        return revision.survivor(holder.then.statements) is not None or (
            is_refusal(holder.otherwise) and revision.survivor_after(holder) is not None
        )
    if isinstance(holder, n.If | n.Assert):
        # A diff with no context shows nothing after the check, and so nothing that went with it.
        is_all_that_went = not revision.edit.file.whole and not any(statements_after(holder))
        return is_all_that_went or bool(revision.after.body.statements)
    return False


def _target_remains(revision: Revision, name: n.Node) -> bool:
    """False where the route or nested function went together with its protection."""
    use = with_arguments(name)
    function = use.enclosing(n.Function)
    if function and function is not revision.before and function.name:
        return any(each.name == function.name for each in revision.has(n.Function))
    if isinstance(use, n.Call) and use.receiver and "Matchers" in use.receiver.text:
        return revision.new_keys[use.receiver.key] > 0
    route = use.parent
    if isinstance(route, n.Call) and isinstance(route.args[0] if route.args else None, n.Literal):
        return revision.new_keys[route.args[0].key] >= revision.old_keys[route.args[0].key]
    is_outside_functions = not revision.after.name and function is revision.before
    return not isinstance(route, n.Block) or is_outside_functions or revision.survivor_after(use) is not None


RULES = [
    FileRule(
        name="auth-check-removed",
        summary="A check of who may do something, or an auth or CSRF decorator, was removed.",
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
            Example({"views.py": """
                 def show(request, key):
                -    return get_object_or_404(Report, pk=key, owner=request.user)
                +    return get_object_or_404(Report, pk=key)
            """}),
            Example({"Web.java": """
                 class Web {
                     void configure(HttpSecurity http) {
                -        http.authorizeRequests().antMatchers("/admin/**").hasRole("ADMIN");
                +        http.authorizeRequests().antMatchers("/admin/**").permitAll();
                     }
                 }
            """}),
            Example({"app.js": " const app = express();\n-app.use(csrf());"}),
            Example({"routes.ts": """
                -router.delete("/users/:id", requireAdmin, removeUser);
                +router.delete("/users/:id", removeUser);
            """}),
            Example({"routes.ts": """
                -router.put("/teams/:id", signedIn, requireTeamOwner, renameTeam);
                +router.put("/teams/:id", throttle, signedIn, renameTeam);
            """}),
            Example({"Accounts.java": """
                 class Accounts {
                -    @PreAuthorize("hasRole('ADMIN')")
                -    @PostMapping("/close")
                +    @DeleteMapping("/account")
                     void close(long id) { repository.deleteById(id); }
                 }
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
            Example({"api.py": """
                +CurrentUser = Annotated[User, Depends(get_current_user)]
                -def me(user: User = Depends(get_current_user)):
                +def me(user: CurrentUser):
                     return user
            """}),
            Example({
                "routes.js": '-router.get("/me", requireAuth, show);\n+router.get("/me", show);',
                "app.js": '-app.use("/api", router);\n+app.use("/api", requireAuth, router);',
            }),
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
