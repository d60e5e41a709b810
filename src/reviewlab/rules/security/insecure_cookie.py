"""The rule `insecure-cookie`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote, replace_node
from reviewlab.rules.security._shared import CHOSEN_BY_THE_USER, is_literal, mentions

_CREDENTIAL = r"(?i)sess|token|auth|jwt|remember"


def check(context: FileContext) -> Iterator[Hit]:
    if mentions(context, ("set_cookie", "set_signed_cookie", "setSecure", ".secure(", "addCookie")):
        yield from context.find_new(_find_insecure_cookies)


def _find_insecure_cookies(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for call in function.find(n.Call):
        cookie, flag = _find_cookie_and_flag(function, call)
        if not cookie:
            continue
        is_credential = re.search(_CREDENTIAL, cookie.text) is not None
        title = f"The cookie {quote(cookie)} is also sent over plain HTTP"
        exemption = find_exemption(_EXEMPTIONS, call)
        if flag and is_literal(flag, False):
            fix = replace_node(version, flag, "True" if flag.text == "False" else "true")
            severity = "major" if is_credential else None
            yield Hit.at(version, call, title, identity=cookie.key, fix=fix, severity=severity, exemption=exemption)
        elif not flag and is_credential:
            yield Hit.at(version, call, title, identity=cookie.key, exemption=exemption)


def _find_cookie_and_flag(function: n.Function, call: n.Call) -> tuple[n.Node | None, n.Node | None]:
    if call.name in ("set_cookie", "set_signed_cookie"):
        return next(iter(call.args), call.keyword("key")), call.keyword("secure")
    if call.name in ("setSecure", "secure") and call.receiver and len(call.args) == 1:
        return _find_cookie_name(function, call.receiver), call.args[0]
    # A cookie that is made elsewhere may have its flag set there.
    if call.name == "addCookie" and call.args and "new " in (text := function.text) and "setSecure" not in text:
        name = _find_cookie_name(function, call.args[0])
        return (None if name is call.args[0] else name), None
    return None, None


def _find_cookie_name(function: n.Function, cookie: n.Node) -> n.Node | None:
    """The name that a Java cookie is made with; None where this is some other thing with a `secure` switch."""
    variable = n.dotted(cookie)
    assigns = [assign for assign in function.find(n.Assign) if variable and n.dotted(assign.target) == variable]
    calls = (call for node in (cookie, *assigns) for call in node.find(n.Call))
    made = (call for call in calls if n.dotted(call.callee).endswith(("Cookie", "Cookie.from")))
    return next((call.args[0] for call in made if call.args), cookie if "cookie" in variable.lower() else None)


def _is_cleared(call: n.Node) -> bool:
    if not isinstance(call, n.Call) or call.keyword("secure") or call.name in ("setSecure", "secure"):
        return False
    function = call.enclosing(n.Function)
    return any(is_literal(arg, "") for arg in call.args[1:]) or bool(function and "setMaxAge(0)" in function.text)


def _may_pass_the_flag(call: n.Node) -> bool:
    if not isinstance(call, n.Call) or call.keyword("secure") or call.name in ("setSecure", "secure"):
        return False
    return len(call.args) > 2 or any(isinstance(arg, n.Unary) for arg in call.args)


_EXEMPTIONS: list[Exemption[n.Node]] = [
    CHOSEN_BY_THE_USER,
    Exemption(
        "cookie-cleared",
        "the cookie is being emptied, so it holds nothing to steal",
        _is_cleared,
        new_file("views.py", "def log_out(response):", '    response.set_cookie("session", "")'),
    ),
    Exemption(
        "flag-may-be-passed",
        "the flag may be among the unpacked or unnamed arguments",
        _may_pass_the_flag,
        new_file(
            "views.py", "def log_in(response, sid, options):", '    response.set_cookie("session", sid, **options)'
        ),
    ),
]

RULE = FileRule(
    name="insecure-cookie",
    summary="A cookie's `secure` flag is turned off, or is missing from one that holds a credential.",
    reason="The browser sends it over plain HTTP too, where anyone on the network can read it and use it.",
    advice="Set the `secure` flag. If local development needs it off, take it from a setting.",
    category="vulnerability",
    confidence=0.7,
    cwe=614,
    check=check,
    bad=[
        new_file(
            "views.py", "def log_in(response, sid):", '    response.set_cookie("session", sid, secure=False)  <- major'
        ),
        new_method(
            "Cookie issue(String id)",
            'Cookie cookie = new Cookie("session", id);',
            "cookie.setSecure(false);  <- major",
            "return cookie;",
        ),
    ],
    exemptions=_EXEMPTIONS,
    near_misses=[
        new_file("views.py", "def log_in(response, sid):", '    response.set_cookie("session", sid, secure=not DEBUG)'),
        new_file("views.py", "def restyle(response):", '    response.set_cookie("theme", "dark")'),
        new_method("void listen(Connector connector)", "connector.setSecure(false);"),
    ],
)
