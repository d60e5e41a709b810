"""The rule `auth-check-removed`."""

from collections.abc import Iterator

from reviewlab.analysis.compare.checks import Check, list_statements_after
from reviewlab.analysis.compare.permissions import (
    asks_only_for_a_login,
    decides_access,
    enforces_access,
    is_refusal,
    is_required,
    with_arguments,
)
from reviewlab.analysis.compare.replacements import OWNER, is_replaced, list_guardable_revisions
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example
from reviewlab.rules.regressions._lost_checks import describe_csrf
from reviewlab.rules.rule import FileContext, FileRule, Hit, describe, quote

_CURRENT_USER = Pattern(r"^(request\.user|current_user|user|g\.user|self\.request\.user)(\.(id|pk))?$")


def check(context: FileContext) -> Iterator[Hit]:
    for revision in list_guardable_revisions(context):
        hits = [*_find_removed_checks(revision), *_find_removed_owner_filters(revision)]
        yield from {hit.line: hit for hit in reversed(hits)}.values()


def _find_removed_checks(revision: Revision) -> Iterator[Hit]:
    checks = [check for check in revision.lost_checks if decides_access(check) and _still_runs(revision, check)]
    named = [node for node in revision.old_nodes if enforces_access(node) and revision.is_lost(node)]
    lost = [check.node for check in checks]
    lost += (with_arguments(node) for node in named if _target_remains(revision, node))
    if not lost:
        return
    gained = [check.node for check in revision.gained_checks if decides_access(check)]
    gained += [node for node in revision.new_nodes if enforces_access(node) and revision.is_gained(node)]
    if not all(asks_only_for_a_login(node.text) for node in gained):
        return
    for node in lost:
        if (gained and asks_only_for_a_login(node.text)) or is_replaced(revision, node, checks):
            continue
        # A base class is placed on its subclass's name, so its text is not its own.
        name = quote(node.id if isinstance(node, n.Name) and node.id not in node.text else node)
        if not gained:
            title = f"{describe(revision)} is no longer protected by {name}"
            yield Hit.at(revision.comparison.old, node, title, **describe_csrf(node.text))
        else:
            title = f"{describe(revision)} now requires only {quote(gained[0])}, not {name}"
            consequence = "Anyone who is signed in can now do this."
            yield Hit.at(revision.comparison.old, node, title, consequence=consequence, cwe=863)


def _find_removed_owner_filters(revision: Revision) -> Iterator[Hit]:
    """Finds lookups that are no longer limited to the current user's records."""
    if any(map(decides_access, revision.gained_checks)) or revision.new_calls:
        return
    keywords = (keyword for keyword in revision.lost(n.Keyword) if _CURRENT_USER.match(keyword.value.text))
    names = {keyword.name for keyword in keywords if OWNER.match(keyword.name)}
    for keyword, call in revision.dropped_options(names):
        if call.name.startswith(("get", "filter")):
            title = f"In {describe(revision)}, {quote(call.name)} is no longer limited by {quote(keyword)}"
            consequence = "Any user can now access another user's records."
            yield Hit.at(revision.comparison.old, keyword, title, consequence=consequence, cwe=639)


def _still_runs(revision: Revision, check: Check) -> bool:
    """Whether what the check protected is still there. Dropping one of several ways in takes nothing away."""
    holder = check.holder
    if any(map(revision.keeps, revision.parts_beside(check))):
        return is_required(check)
    if isinstance(holder, n.If) and not is_refusal(holder.then):
        return revision.find_surviving(holder.then.statements) is not None or (
            is_refusal(holder.otherwise) and revision.find_surviving_after(holder) is not None
        )
    if isinstance(holder, n.If | n.Assert):
        # A diff with no context shows nothing after the check, and so nothing that went with it.
        is_all_that_went = not revision.comparison.file.whole and not any(list_statements_after(holder))
        return is_all_that_went or bool(revision.after.body.statements)
    return False


def _target_remains(revision: Revision, name: n.Node) -> bool:
    """False where the route or nested function went together with its protection."""
    use = with_arguments(name)
    function = use.enclosing(n.Function)
    if function and function is not revision.before and function.name:
        return any(nested.name == function.name for nested in revision.has(n.Function))
    if isinstance(use, n.Call) and use.receiver and "Matchers" in use.receiver.text:
        return revision.new_keys[use.receiver.key] > 0
    route = use.parent
    if isinstance(route, n.Call) and isinstance(route.args[0] if route.args else None, n.Literal):
        return revision.new_keys[route.args[0].key] >= revision.old_keys[route.args[0].key]
    is_outside_functions = not revision.after.name and function is revision.before
    return not isinstance(route, n.Block) or is_outside_functions or revision.find_surviving_after(use) is not None


RULE = FileRule(
    name="auth-check-removed",
    summary="An authentication, authorisation or CSRF check was removed.",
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
            -    if not user.is_admin:  <- critical
            -        raise PermissionDenied()
                 report.delete()
        """}),
        Example({"views.py": """
             @app.post("/reports")
            -@login_required  <- critical
             def create_report():
                 return save(request.json)
        """}),
        Example({"views.py": """
            -@admin_required  <- critical
            +@login_required
             def purge():
                 store.clear()
        """}),
        Example({"views.py": """
            -class Reports(LoginRequiredMixin, ListView):  <- critical
            +class Reports(ListView):
                 model = Report
        """}),
        Example({"api.py": """
             @router.delete("/items/{key}")
            -def remove(key: str, user=Depends(get_current_user)):  <- critical
            +def remove(key: str):
                 items.pop(key)
        """}),
        Example({"Accounts.java": """
             class Accounts {
            -    @PreAuthorize("hasRole('ADMIN')")  <- critical
                 void close(long id) { repository.deleteById(id); }
             }
        """}),
        Example({"views.py": """
             def show(request, key):
            -    return get_object_or_404(Report, pk=key, owner=request.user)  <- critical
            +    return get_object_or_404(Report, pk=key)
        """}),
        Example({"Web.java": """
             class Web {
                 void configure(HttpSecurity http) {
            -        http.authorizeRequests().antMatchers("/admin/**").hasRole("ADMIN");  <- critical
            +        http.authorizeRequests().antMatchers("/admin/**").permitAll();
                 }
             }
        """}),
        Example({"app.js": " const app = express();\n-app.use(csrf());  <- critical"}),
        Example({"routes.ts": """
            -router.delete("/users/:id", requireAdmin, removeUser);  <- critical
            +router.delete("/users/:id", removeUser);
        """}),
        Example({"routes.ts": """
            -router.put("/teams/:id", signedIn, requireTeamOwner, renameTeam);  <- critical
            +router.put("/teams/:id", throttle, signedIn, renameTeam);
        """}),
        Example({"Accounts.java": """
             class Accounts {
            -    @PreAuthorize("hasRole('ADMIN')")  <- critical
            -    @PostMapping("/close")
            +    @DeleteMapping("/account")
                 void close(long id) { repository.deleteById(id); }
             }
        """}),
        Example({"users.go": """
             package users
             func Remove(w http.ResponseWriter, user User, id int) {
            -    if !user.IsAdmin() {  <- critical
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
)  # fmt: skip
