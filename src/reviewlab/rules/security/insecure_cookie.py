"""The rule `insecure-cookie`."""

import re
from collections.abc import Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.compare.delegation import Site, list_origins
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file, new_go_handler, new_method, new_route
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote, replace_node
from reviewlab.rules.security._calls import find_option
from reviewlab.rules.security._shared import CHOSEN_BY_THE_USER, is_literal, mentions

_MAX_LINES = 10  # of a finding
_CREDENTIAL = r"(?i)(sess|token|auth|jwt|remember)(?!.*(state|method|provider|type|cb|callback|redirect|url)\W*$)"
# Calls that take the flag in an object, with the position of the cookie's name.
_SETTERS = {
    r"(res|resp|response|reply)\b.*\.(cookie|setCookie)": 0,
    r".*\bcookie(s|s\(\)\)?|Store)\.set": 0,
    "setCookie": 1,
}


def check(context: FileContext) -> Iterator[Hit]:
    if mentions(context, ("set_cookie", "set_signed_cookie", "setSecure", "secure", "ookie(", "Cookie{")):
        yield from context.find_new(_find_insecure_cookies)


def _find_insecure_cookies(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for call in function.find(n.Call):
        cookie, flag = _find_cookie_and_flag(function, call)
        if not cookie and "ookie" in call.text:
            cookie, flag = _read_options(call, version)
        if not cookie:
            continue
        is_credential = re.search(_CREDENTIAL, cookie.text) is not None
        title = f"The cookie {quote(cookie)} is also sent over plain HTTP"
        exemption = find_exemption(_EXEMPTIONS, call)
        if flag and is_literal(flag, False):
            fix = replace_node(version, flag, "True" if flag.text == "False" else "true")
            severity = "major" if is_credential and cookie is not call.callee else None
            place = flag.parent if flag.parent and call.end_line - call.line > _MAX_LINES else call
            yield Hit.at(version, place, title, identity=cookie.key, fix=fix, severity=severity, exemption=exemption)
        elif not flag and is_credential:
            yield Hit.at(version, call, title, identity=cookie.key, exemption=exemption)


def _find_cookie_and_flag(function: n.Function, call: n.Call) -> tuple[n.Node | None, n.Node | None]:
    if call.name in ("set_cookie", "set_signed_cookie"):
        return next(iter(call.args), call.keyword("key")), call.keyword("secure")
    if call.name in ("setSecure", "secure") and call.receiver and len(call.args) == 1:
        return _find_cookie_name(function, call.receiver), call.args[0]
    if call.name == "SetCookie" and len(call.args) == 7:  # Gin's
        return call.args[0], call.args[5]
    if call.is_new and n.dotted(call.callee) == "http.Cookie" and ".Secure" not in function.text:
        is_sent = call.keyword("Secure") or "SetCookie" in function.text  # a client's cookies have no flags
        return call.keyword("Name") if is_sent else None, call.keyword("Secure")
    # A cookie that is made elsewhere may have its flag set there.
    if call.name == "addCookie" and call.args and "new " in (text := function.text) and "setSecure" not in text:
        name = _find_cookie_name(function, call.args[0])
        return (None if name is call.args[0] else name), None
    return None, None


def _read_options(call: n.Call, version: ParsedFile) -> tuple[n.Node | None, n.Node | None]:
    """The name and flag of a cookie that JavaScript sets, or that a session's middleware will."""
    at = next((at for setter, at in _SETTERS.items() if re.fullmatch(setter, call.callee.text)), None)
    if at is None and call.name not in ("session", "expressSession"):
        return None, None
    site = Site(version.symbols, call)
    flag = find_option(find_option(site, "cookie") or site, "secure")
    if flag and flag.file is site.file:
        return call.callee if at is None or len(call.args) < 2 else call.args[at], flag.node
    # Some frameworks' `cookies.set` chooses the flag by itself.
    if flag or at is None or call.name == "set" or len(call.args) < at + 2 or ".secure" in version.document.text:
        return None, None
    options = [one.node for given in call.args[at + 2 :] for one in list_origins(Site(site.file, given))]
    is_plain = all(
        isinstance(one, n.Collection) and "..." not in one.text and "secure" not in one.text for one in options
    )
    return call.args[at] if is_plain else None, None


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
    if call.is_new:
        return (value := call.keyword("Value")) is None or is_literal(value, "")
    return any(is_literal(arg, "") for arg in call.args[1:3]) or bool(function and "setMaxAge(0)" in function.text)


def _may_pass_the_flag(call: n.Node) -> bool:
    if not isinstance(call, n.Call) or call.keyword("secure") or not call.name.startswith("set_"):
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
        new_route('res.cookie("session", id, { httpOnly: true, secure: false })  <- major'),
        new_go_handler('http.SetCookie(w, &http.Cookie{Name: "session", Value: id})  <- minor'),
    ],
    exemptions=_EXEMPTIONS,
    near_misses=[
        new_route('res.cookie("session", id, { ...defaults, httpOnly: true })'),
        new_file("views.py", "def log_in(response, sid):", '    response.set_cookie("session", sid, secure=not DEBUG)'),
        new_file("views.py", "def restyle(response):", '    response.set_cookie("theme", "dark")'),
        new_method("void listen(Connector connector)", "connector.setSecure(false);"),
    ],
)
