"""Recognises access control by its words, which raises a suspicion. `requirements` reads what it does."""

import re

from reviewlab.analysis.compare.checks import Check, find_exit, is_logging
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_in_a_predicate, with_arguments
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import split_words

_PRINCIPAL = (
    r"(user|principal|caller|actor|account|member|subject|auth|authentication|identity|viewer|requester|session|claims)"
)
_TESTS = Pattern(
    r"\b(is (admin\w*|staff|superuser|super user|authenticated|authori[sz]ed|logged in|anonymous|permitted|granted"
    r"|moderator|(user )?in role)|has (any |object )?(perms?|permissions?|roles?"
    r"|authority|claim|privileges?|scopes? for|access to)"
    rf"|{_PRINCIPAL} (is owner|owns|can \w+|may \w+|has (access|scope)|admin|roles?|get roles?"
    r"|permissions|scopes|authenticated)"
    rf"|(is owner|owns|can \w+|has access|is allowed)( \w+){{0,3}} {_PRINCIPAL}|logged in|csrf\w*|xsrf\w*"
    r"|gate (allows|denies|check|any|none)|auth (check|guest)|user (cannot|cant)|verify nonce)\b"
)
_OWNERSHIP = Pattern(
    rf"(?=.*\b(owner|author|creator|created by|tenant|user id)\b)(?=.*\b(current user|{_PRINCIPAL})\b)"
)
# Who is signed in, as a script keeps it in its session.
SESSION_LOGIN = r"session (user( ?(id|name))?|uid|id( user)?|login|logged ?(in)?|email|auth|authenticated)\b"
_READS_THE_SESSION = Pattern(rf"^(int )?({SESSION_LOGIN}|session (\w+ )?(roles?|admin\w*|user type|level)\b)")
_REFUSAL = Pattern(
    r"Forbidden|FORBIDDEN|PermissionDenied|PermissionError|Unauthori[sz]ed|UNAUTHORI[SZ]ED|AccessDenied|NotAuthori[sz]ed"
    r"|AuthorizationE|AuthenticationE|NotAuthenticated|SecurityException|NotOwner|\b40[13]\b"
    r"|\b(Forbid|Challenge)(Result|Async)?\("
    r"|(?i:(access|permission) ?denied)"
)
_ENFORCERS = Pattern(
    r"^((check|require|requires|ensure|assert|verify|enforce|validate|must be)( is| has| user| object| current user)?"
    r" (perms?|permissions?|auth|authenticated|authentication|authori[sz]ed|authori[sz]ation|admin\w*|roles?|login"
    r"|logged in|owner|ownership|superuser|staff|privileges?|csrf\w*|xsrf\w*|jwt)\b(?! cookie).*"
    r"|requires? \w+ (owner|admin|member|role|permission)"
    r"|authorize( (user|request|action))?|deny access unless granted|check (admin|ajax) referer|auth redirect"
    r"|(login|auth|admin|staff|staff member|superuser|permissions?|roles?|jwt|token|api key|scopes?)"
    r" required( mixin)?)$"
)
_MARKERS = Pattern(
    r"^(pre authorize|post authorize|secured|roles allowed|deny all|use guards|authenticated?|authori[sz]ed|roles"
    r"|user passes test( mixin)?|csu?rf|permission classes|is authenticated|is admin( user)?"
    r"|(admin|staff|owner|superuser)s? only|auth (guard|middleware)|get current (active |admin )?(user|superuser|admin)"
    r"|protect|verify (token|jwt)|with (auth|admin)|is logged in|requires? (user|client|session|token|api key)"
    r"|has (any )?(role|authority)|is granted|is csrf token valid|(auto )?validate anti ?forgery token|security)$"
)
_CHECKS = Pattern(r"^(check|require|ensure|assert|verify|enforce)( \w+){0,4} (access|permissions?|ownership|role)$")
_SENDS_TO_LOGIN = Pattern(r"(?i)(header|\w*redirect\w*)\(.*log.?in\.php")
_ASKS_FOR_A_LACK = Pattern(r"(?i:anonymous)|\b(denies|guest|cannot|cant)\(")
_DENIES = Pattern(r"^(error|deny|(show|throw|raise) .*)$")
_MIDDLEWARE = (".CsrfViewMiddleware", ".LoginRequiredMiddleware")
_EXEMPTIONS = Pattern(
    r"^(csrf exempt|ignore anti ?forgery token|permit all|allow any|allow anonymous|login not required)$"
)
_OWNER = Pattern(r"(?i)^(owner|user|author|created_by|tenant)(_?id)?$")
_CURRENT_USER = Pattern(r"^(request\.user|req\.user|current_user|user|g\.user|self\.request\.user)(\.(id|pk))?$")
_ROUTES = {"get", "post", "put", "patch", "delete", "all", "handle", "handlefunc", "group", "path", "route"}
_APPLIERS = {"Depends", "Security", "use", "Use", "With", "method_decorator"}
_ONLY_SIGNED_IN = Pattern(
    r"login|logged in|authenticat|current (active )?user$|anonymous|\bauth\b|^protect$"
    rf"|^(requires?|verify) (client|session|token|jwt)$|^{SESSION_LOGIN}$"
)


def to_phrase(text: str) -> str:
    return " ".join(split_words(text.removesuffix("Async")))


def list_as_written(node: n.Node) -> list[n.Node]:
    """An expression's parts, in the order of their last words. Some grammars have no node for a call's `a.b`."""

    def find_end(part: n.Node) -> float:
        spans_the_call = isinstance(part, n.Attribute) and part.parent and part.parent.source == part.source
        return part.children[0].end_offset + 0.5 if spans_the_call else part.end_offset

    return sorted(node.walk(), key=find_end)


def decides_access(check: Check) -> bool:
    """Whether a check is about access, judged by what it tests or by the refusal that it leads to."""
    words = to_phrase(" ".join(filter(None, map(n.last_name, list_as_written(check.node)))))
    is_comparison = (isinstance(check.node, n.Operation) and check.kind == "other") or "equals" in words
    if check.node.text == "is_admin()":  # in WordPress, this only tells the dashboard from the site
        return _refuses(check, r"(?i)die|exit|throw|40[13]|login")
    if _TESTS.search(to_phrase(check.node.text)) and check.kind not in ("null", "type", "bounds"):
        return True
    operands = check.node.operands if isinstance(check.node, n.Operation) else [check.node]
    if any("_SESSION[" in one.text and _READS_THE_SESSION.search(to_phrase(one.text)) for one in operands):
        return isinstance(check.holder, n.If)
    if (
        is_comparison
        and _OWNERSHIP.search(words)
        and _refuses(check, r"raise|throw|abort|rror|alse|\b(die|exit|NotFound)\b")
    ):
        return True
    # A setting of the object's own says how to refuse, and not whom.
    is_a_setting = isinstance(check.node, n.Attribute) and n.dotted(check.node.owner) == "self"
    return _refuses(check, _REFUSAL.pattern) and not (is_a_setting or _REFUSAL.search(check.condition.text))


def _refuses(check: Check, pattern: str) -> bool:
    blocks = (check.holder.then, check.holder.otherwise) if isinstance(check.holder, n.If) else ()
    return any(
        block and find_exit(block) and len(block.statements) <= 3 and re.search(pattern, block.text) for block in blocks
    )


def enforces_access(node: n.Node) -> bool:
    """Whether this is a call that denies access by raising, or a decorator, dependency or middleware that does."""
    if isinstance(node, n.Literal):
        return isinstance(node.parent, n.Collection) and str(node.value).endswith(_MIDDLEWARE)
    if not isinstance(node, n.Name | n.Attribute):
        return False
    words, use = to_phrase(n.last_name(node)), with_arguments(node)
    if words.startswith("csrf protect"):
        return use is not node or is_attached(use)
    if _ENFORCERS.match(words):
        return not isinstance(use.parent, n.Assign | n.Keyword | n.Attribute) and (use is not node or is_attached(use))
    return _MARKERS.match(words) is not None and is_attached(use)


def names_a_check(name: str, *, is_applied: bool = True) -> bool:
    """Whether this is recognisably the name of an access check. `is_admin` is one only as a decorator or the like."""
    words = to_phrase(name)
    if _ENFORCERS.match(words) or _CHECKS.match(words) or words.startswith("csrf protect"):
        return True
    return is_applied and _MARKERS.match(words) is not None


def names_a_refusal(text: str) -> bool:
    return _REFUSAL.search(text) is not None


def find_route(node: n.Node) -> n.Call | None:
    """The call, such as `router.get("/a", guard, handler)`, that has this node among its arguments at any depth."""
    for outer in node.ancestors():
        if isinstance(outer, n.Block):
            break
        if isinstance(outer, n.Call) and _is_route(outer) and node.offset > outer.args[0].offset:
            return outer
    return None


def _is_route(call: n.Call) -> bool:
    first = call.args[0] if call.args else None
    return call.name.lower() in _ROUTES and isinstance(first, n.Literal) and "/" in str(first.value)


def is_refusal(block: n.Block | None) -> bool:
    if block is None or (exit_ := find_exit(block) or _find_denial(block)) is None:
        return False
    is_grant = isinstance(exit_, n.Jump) and isinstance(exit_.value, n.Literal) and exit_.value.value is True
    if len(block.statements) <= 3 and names_a_refusal(block.text):
        return True
    parent = block.parent
    asks_positively = isinstance(parent, n.If) and parent.then is block and not is_negative(parent.condition)
    is_grant |= asks_positively and "Location:" in block.text and "login" not in block.text  # as a login page does
    return not is_grant and not (asks_positively and isinstance(exit_, n.Jump) and exit_.kind == "return")


def _find_denial(block: n.Block) -> n.Node | None:
    """The last statement, if it calls a project's own way to refuse, such as `Response::error(403)`."""
    last = block.statements[-1] if block.statements else None
    if isinstance(last, n.Call) and isinstance(last.callee, n.Name) and _SENDS_TO_LOGIN.match(last.text):
        return last
    is_own = isinstance(last, n.Call) and _DENIES.search(to_phrase(last.name)) and not last.name[:1].isupper()
    return last if last and is_own and not is_logging(last) and names_a_refusal(last.text) else None


def is_negative(condition: n.Node) -> bool:
    match condition:
        case n.Unary(op="not", operand=n.Unary(op="not", operand=inner)):
            return is_negative(inner)
        case n.Operation(op="!=") if condition.text.startswith("isset"):
            return False
        case n.Operation(op="and") if condition.text.startswith("isset"):
            return any(map(is_negative, condition.operands))
    ops = {node.op for node in condition.walk() if isinstance(node, n.Unary | n.Operation)}
    is_absent = bool(_ASKS_FOR_A_LACK.search(condition.text)) or any(map(n.is_null, condition.walk()))
    return is_absent or not ops.isdisjoint(("not", "!=", "not in", "is"))


def is_required(check: Check) -> bool:
    """Whether access needs this check: it is part of an `or` that denies, or of an `and` that admits."""
    refuses = isinstance(check.holder, n.If) and is_refusal(check.holder.then)
    joined = ""
    for node in check.node.ancestors():
        if isinstance(node, n.Operation) and not joined:
            joined = node.op
        elif isinstance(node, n.Unary) and joined:
            refuses = not refuses
        if node is check.condition:
            break
    return joined == ("or" if refuses else "and")


def exempts(node: n.Node) -> bool:
    return isinstance(node, n.Name | n.Attribute) and _EXEMPTIONS.match(to_phrase(n.last_name(node))) is not None


def asks_only_for_a_login(text: str) -> bool:
    return _ONLY_SIGNED_IN.search(to_phrase(text)) is not None


def is_attached(use: n.Node) -> bool:
    """Whether it is a decorator, a dependency, a listed permission class, or middleware given to a route."""
    parent = use.parent
    if isinstance(parent, n.Function | n.Class):
        return use in parent.decorators
    if isinstance(parent, n.Collection):
        holder = parent.parent
        return isinstance(holder, n.Call) or (isinstance(holder, n.Assign) and "permission" in holder.target.text)
    if isinstance(parent, n.Call) and use in parent.args:
        return parent.name in _APPLIERS or _is_route(parent)
    # A link in a chain that configures access, as in `.antMatchers("/admin").hasRole("ADMIN")`.
    return isinstance(use, n.Call) and "Matchers" in use.callee.text


def is_owner_filter(node: n.Node) -> bool:
    """Whether this limits a lookup to the user's own records, as `owner=request.user` does."""
    if isinstance(node, n.Operation) and node.op == "==" and is_in_a_predicate(node):
        return any(isinstance(side, n.Attribute) and _OWNER.match(side.name) for side in node.operands)
    if not isinstance(node, n.Keyword | n.KeyValue):
        return False
    name = node.name if isinstance(node, n.Keyword) else node.name.text.strip("\"'")
    if not (_OWNER.match(name) and _CURRENT_USER.match(node.value.text) and (call := node.enclosing(n.Call))):
        return False
    return call.name.startswith(("get", "filter", "find"))
