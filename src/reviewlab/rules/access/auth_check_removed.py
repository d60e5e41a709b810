"""The rule `auth-check-removed`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from reviewlab.analysis.access.losses import AccessLoss, find_access_losses, list_guardable_revisions
from reviewlab.analysis.access.permissions import (
    decides_access,
    find_route,
    is_attached,
    is_refusal,
    is_required,
    names_a_refusal,
)
from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import read_text
from reviewlab.core.finding import Fix
from reviewlab.rules.access import _declared_checks
from reviewlab.rules.access._removal_exemptions import EXEMPTIONS
from reviewlab.rules.example import Example
from reviewlab.rules.exemption import find_exemption
from reviewlab.rules.regressions._fixes import keeps_names, restore
from reviewlab.rules.regressions._lost_checks import describe_csrf
from reviewlab.rules.rule import WITH_CONTROL_FLOW, FileContext, FileRule, Hit, cite, describe, quote, replace_node
from reviewlab.rules.stated_intent import STATED_INTENT

if TYPE_CHECKING:
    from reviewlab.analysis.access.replacements import Replacements


def check(context: FileContext) -> Iterator[Hit]:
    hits = list(_find_lost_checks(context))
    yield from hits
    reported = {hit.line for hit in hits if not hit.exemption}
    yield from (hit for hit in _declared_checks.find_lost_declarations(context) if hit.line not in reported)


def _find_lost_checks(context: FileContext) -> Iterator[Hit]:
    for revision in list_guardable_revisions(context):
        if not (losses := list(find_access_losses(revision))):
            continue
        from reviewlab.analysis.access.replacements import Replacements

        candidates = [one for one in map(Replacements, losses) if one.loss.is_recognised or one.lost]
        # A condition or a line may have lost several, which is one fault.
        by_line: dict[int, Hit] = {}
        for candidate in sorted(candidates, key=lambda one: not one.lost):
            line = (candidate.loss.check.holder if candidate.loss.check else candidate.loss.node).line
            if line not in by_line or (by_line[line].exemption and candidate.lost):
                by_line[line] = _report(candidate)
        yield from by_line.values()


def _report(candidate: "Replacements") -> Hit:
    loss = candidate.loss
    revision, node, comparison = loss.revision, loss.node, loss.revision.comparison
    name = quote(read_text(node))
    title = f"{describe(revision)} is no longer protected by {name}"
    details: dict[str, Any] = describe_csrf(node.text)
    exemption = find_exemption(EXEMPTIONS, candidate)
    if isinstance(node, n.Keyword):
        title = f"In {describe(revision)}, {quote(n.last_name(node.parent))} is no longer limited by {name}"
        details = {"consequence": "Any user can now access another user's records.", "cwe": 639}
    elif not exemption and candidate.lesser:
        title = f"{describe(revision)} now requires only {quote(candidate.lesser)}, not {name}"
        details = {"consequence": "By its name, the new check also admits those who may only read.", "cwe": 863}
    elif not exemption and not details and (login := candidate.login):
        use = login.use.condition if isinstance(login.use, n.If) else login.use
        title = f"{describe(revision)} now requires only {quote(use)}, not {name}"
        details = {"consequence": "Anyone who is signed in can now do this.", "cwe": 863}
    if not exemption:
        details["fix"] = _restore(loss)
        details["evidence"] = tuple(cite(comparison.new, one, "in its place") for one in _list_successors(loss))
        details["severity"] = None if _is_certain(candidate) else "minor"
    return Hit.at(comparison.old, node, title, exemption=exemption, **details)


def _list_successors(loss: AccessLoss) -> list[n.Node]:
    """The lesser check or the freed query that stands in its place. The rules for those then keep quiet."""
    from reviewlab.analysis.access.drops import find_drops
    from reviewlab.analysis.access.lowerings import find_lowerings

    pairs = [(one.old, one.new) for one in loss.revision.shared(find_lowerings)]
    pairs += [(one.filter.node, one.query) for one in loss.revision.shared(find_drops)]
    return [new for old, new in pairs if old.offset < loss.node.end_offset and loss.node.offset < old.end_offset][:1]


def _is_certain(candidate: "Replacements") -> bool:
    """Whether it did nothing but refuse users, and code that it protected now runs for them."""
    from reviewlab.analysis.access.operations import gives_a_fixed_answer

    loss = candidate.loss
    if gives_a_fixed_answer(loss.revision.after):
        return False
    if candidate.lesser or (not loss.code and not is_attached(loss.node) and _is_rewritten(loss)):
        return False
    is_mostly_new = 2 * len(loss.revision.lost_nodes) > len(loss.revision.old_nodes)
    if (
        ((loss.check or is_mostly_new) and candidate.is_reworked)
        or candidate.is_called_elsewhere
        or _only_chose_a_result(loss)
        or _hands_the_user_on(loss)
    ):
        return False
    if loss.check:
        is_presence = all(requirement.kind == "login" for requirement in candidate.lost)
        # Code that goes on to use an absent user fails, or finds nothing by their id, and gives nothing away.
        if re.fullmatch(r'(?i)(uid|\w*user_?id)( == |\.Equals\()(0|""|default|Guid\.Empty)\)?', loss.node.text):
            return False
        users = loss.revision.has(n.Attribute) if is_presence and loss.check.kind in ("null", "empty") else ()
        return not any(loss.check.protects(use) for use in users)
    statement = loss.node.parent if isinstance(loss.node.parent, n.Unary) else loss.node
    is_only_a_check = is_attached(loss.node) or isinstance(statement.parent, n.Block)
    return loss.is_recognised or (is_only_a_check and any(requirement.is_read for requirement in candidate.lost))


def _hands_the_user_on(loss: AccessLoss) -> bool:
    """Whether an id that it compared is now given to a call which cannot be read, and may look records up by it."""
    revision, compared = loss.revision, loss.node.operands if isinstance(loss.node, n.Operation) else []
    ids = {one.key for one in compared if not isinstance(one, n.Literal) and "user" in one.text.lower()}
    known = {call.name for call in revision.had(n.Call) if not ids.isdisjoint(one.key for one in call.args)}
    calls = (call for call in revision.gained(n.Call) if call.name not in known and not is_logging(call))
    given = (call for call in calls if not ids.isdisjoint(one.key for one in call.args))
    targets = map(revision.comparison.new.symbols.target, given)
    return any(not (target and target.function and target.function.body.statements) for target in targets)


def _only_chose_a_result(loss: AccessLoss) -> bool:
    """Whether it refused no one, and only chose between values to return, of which one was open to some anyway."""
    branch = loss.check.holder if loss.check else None
    if not (loss.check and isinstance(branch, n.If)) or names_a_refusal(loss.revision.before.text):
        return False
    only_returns = all(isinstance(one, n.Jump) and one.kind == "return" for one in branch.then.statements)
    has_an_open_way = not all(map(decides_access, loss.revision.parts_beside(loss.check)))
    return only_returns and has_an_open_way and not is_refusal(branch.then) and not is_required(loss.check)


def _is_rewritten(loss: AccessLoss) -> bool:
    return sum(not loss.revision.old_keys[node.key] for node in loss.revision.after.body.statements) > 1


def _restore(loss: AccessLoss) -> Fix | None:
    revision, node = loss.revision, loss.node
    if loss.check:
        holder = loss.check.holder
        is_whole = not any(map(revision.keeps, revision.parts_beside(loss.check)))
        is_guard = not isinstance(holder, n.If) or (is_refusal(holder.then) and not holder.otherwise)
        return restore(revision, holder) if is_whole and is_guard else None
    if isinstance(node.parent, n.Call) and (isinstance(node, n.Keyword) or find_route(node) is node.parent):
        rest = [part.key for part in node.parent.children if part is not node]
        same = (call for call in revision.gained(n.Call) if [part.key for part in call.children] == rest)
        call, old = next(same, None), node.parent
        is_safe = call and old.line == old.end_line and keeps_names(revision, node, call.line)
        return replace_node(revision.comparison.new, call, old.text) if call and is_safe else None
    statement = node.parent if isinstance(node.parent, n.Unary) else node
    return restore(revision, statement) if isinstance(statement.parent, n.Block | n.Function) else None


RULE = FileRule(
    name="auth-check-removed",
    summary="An authentication, authorisation or CSRF check was removed.",
    reason="The code that it protected is still there, and now runs for callers who used to be refused.",
    advice="Put the check back. If it is now made somewhere else, dismiss this and say where.",
    category="vulnerability",
    severity="critical",
    confidence=0.8,
    cwe=862,
    languages=WITH_CONTROL_FLOW,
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
            -@login_required  <- minor
             def script(request):
                 return HttpResponse(SCRIPT, content_type="text/javascript")
        """}),
        Example({"views.py": """
            -@admin_required  <- critical
            +@login_required
             def purge():
                 store.clear()
        """}),
        Example({"views.py": """
             def delete_report(user, report):
            -    require_admin(user)  <- critical
            +    audit(user)
                 report.delete()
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
        Example({"Drafts.java": """
             class Drafts {
                 void discard(User user, Draft draft) {
            -        if (!draft.authorId().equals(user.id())) throw new SecurityException();  <- critical
                     store.delete(draft);
                 }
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
        Example({"delete.php": """
             <?php
            -if (empty($_SESSION['user_id'])) {  <- critical
            -    header('Location: login.php');
            -    exit;
            -}
             $posts->delete($_POST['id']);
        """}),
        _declared_checks.BAD,
    ],
    near_misses=[
        Example({"routes.js": """
            +function timed(handler) { return (req, res) => { clock.start(); requireAdmin(handler)(req, res); }; }
            -router.post("/reset", requireAdmin(reset));
            +router.post("/reset", timed(reset));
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
    ],
    exemptions=[*EXEMPTIONS, *_declared_checks.EXEMPTIONS, *STATED_INTENT],
)  # fmt: skip
