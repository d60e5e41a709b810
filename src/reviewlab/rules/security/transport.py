"""Cookies that may travel in the clear, and TLS that trusts anyone."""

import re
from collections.abc import Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import FileRule, Hit, code
from reviewlab.rules.security.examples import added, java
from reviewlab.rules.security.fixes import replacing
from reviewlab.rules.security.traced import LANGUAGES, mentions

_CREDENTIAL = r"(?i)sess|token|auth|jwt|remember"
_HTTP_CALLS = {"get", "post", "put", "patch", "delete", "head", "options", "request", "stream", "Client", "AsyncClient"}
_TRUST_ANYONE = {
    "_create_unverified_context", "NoopHostnameVerifier", "AllowAllHostnameVerifier", "ALLOW_ALL_HOSTNAME_VERIFIER",
    "TrustAllStrategy", "InsecureTrustManagerFactory",
}  # fmt: skip
_TLS_SIGNS = ("verify", "CERT_NONE", "ostnameVerifier", "checkServerTrusted", *_TRUST_ANYONE)
_ON_PURPOSE = r"(?i)insecure|unverified|unsafe|no_?verify|trust_?all"


def _check_cookies(edit: FileContext) -> Iterator[Hit]:
    if mentions(edit, ("set_cookie", "set_signed_cookie", "setSecure", ".secure(", "addCookie")):
        yield from edit.introduced(_insecure_cookies)


def _insecure_cookies(function: n.Function, version: FileVersion) -> Iterator[Hit]:
    for call in function.find(n.Call):
        cookie, flag = _cookie_and_flag(function, call)
        if not cookie or _is_opt_in(call):
            continue
        is_credential = re.search(_CREDENTIAL, cookie.text) is not None
        title = f"The cookie {code(cookie)} is also sent over plain HTTP"
        if flag and _is(flag, False):
            fix = replacing(version, flag, "True" if flag.text == "False" else "true")
            yield version.hit(call, title, identity=cookie.key, fix=fix, severity="major" if is_credential else None)
        elif not flag and is_credential and _lacks_options(call):
            yield version.hit(call, title, identity=cookie.key)


def _cookie_and_flag(function: n.Function, call: n.Call) -> tuple[n.Node | None, n.Node | None]:
    if call.name in ("set_cookie", "set_signed_cookie"):
        return next(iter(call.args), call.keyword("key")), call.keyword("secure")
    if call.name in ("setSecure", "secure") and call.receiver and len(call.args) == 1:
        return _cookie_name(function, call.receiver), call.args[0]
    # A cookie that is made elsewhere may have its flag set there.
    if call.name == "addCookie" and call.args and "new " in (text := function.text) and "setSecure" not in text:
        name = _cookie_name(function, call.args[0])
        return (None if name is call.args[0] or "setMaxAge(0)" in text else name), None
    return None, None


def _cookie_name(function: n.Function, cookie: n.Node) -> n.Node | None:
    """The name that a Java cookie is made with; None where this is some other thing with a `secure` switch."""
    variable = n.dotted(cookie)
    makers = [cookie, *(each for each in function.find(n.Assign) if variable and n.dotted(each.target) == variable)]
    made = (
        call
        for each in makers
        for call in each.find(n.Call)
        if n.dotted(call.callee).endswith(("Cookie", "Cookie.from"))
    )
    return next((call.args[0] for call in made if call.args), cookie if "cookie" in variable.lower() else None)


def _lacks_options(call: n.Call) -> bool:
    """Whether `secure` cannot be hiding in `**options`, and the cookie is not just being cleared."""
    is_cleared = any(_is(each, "") for each in call.args[1:])
    return not is_cleared and len(call.args) <= 2 and not any(isinstance(each, n.Unary) for each in call.args)


def _check_tls(edit: FileContext) -> Iterator[Hit]:
    if mentions(edit, _TLS_SIGNS):
        yield from edit.introduced(_unverified_connections)


def _unverified_connections(function: n.Function, version: FileVersion) -> Iterator[Hit]:
    for node in function.walk():
        if _trusts_anyone(node) and not _is_opt_in(node) and not re.search(_ON_PURPOSE, function.name):
            is_switch = isinstance(node, n.Keyword) and _is(node.value, False)
            subject = node.name if isinstance(node, n.Function) and node.name else node
            title = f"{code(subject)} accepts any server's certificate"
            yield version.hit(node, title, fix=replacing(version, node.children[0], "True") if is_switch else None)


def _trusts_anyone(node: n.Node) -> bool:
    match node:
        case n.Keyword(name="verify" | "verify_ssl", parent=n.Call() as call):
            return _is(node.value, False) and _is_http(call, node)
        case n.Keyword(name="cert_reqs", value=value) | n.Assign(target=n.Attribute(name="verify_mode"), value=value):
            return isinstance(value, n.Name | n.Attribute | n.Literal) and "CERT_NONE" in value.text
        case n.Assign(target=n.Attribute(name="verify", owner=owner), value=value):
            return _is(value, False) and "session" in owner.text.lower()
        case n.Function(name="checkServerTrusted", body=body):
            return not body.statements and body.source.type == "block"
        case n.Function(body=n.Block(statements=[n.Jump(value=value)])) if _is(value, True):
            is_verifier = node.name == "verify" and any(each.type == "SSLSession" for each in node.parameters)
            return is_verifier or n.last_name(node.parent).endswith("ostnameVerifier")
        case n.Name(id=name) | n.Attribute(name=name):
            return name in _TRUST_ANYONE
    return False


def _is_http(call: n.Call, switch: n.Keyword) -> bool:
    """Tokens and archives have a `verify` too."""
    hints = r"(?i)requests|httpx|session|client|url|https:"
    return switch.name == "verify_ssl" or (call.name in _HTTP_CALLS and re.search(hints, call.text) is not None)


def _is_opt_in(node: n.Node) -> bool:
    """Behind a condition about security, it is a choice that the program offers and not one that it makes."""
    conditions = (each.condition.text for each in node.ancestors() if isinstance(each, n.If | n.Conditional))
    return any(re.search(r"(?i)verif|valid|secure|cert|ssl|tls|trust|debug|dev|local|test", x) for x in conditions)


def _is(node: n.Node | None, value: bool | str) -> bool:
    return isinstance(node, n.Literal) and type(node.value) is type(value) and node.value == value


RULES = [
    FileRule(
        name="insecure-cookie",
        summary="A cookie's `secure` flag is turned off, or is missing from one that holds a credential.",
        reason="The browser sends it over plain HTTP too, where anyone on the network can read it and use it.",
        advice="Set the `secure` flag. If local development needs it off, take it from a setting.",
        category="vulnerability",
        confidence=0.7,
        cwe=614,
        languages=LANGUAGES,
        check=_check_cookies,
        bad=[
            added("views.py", "def log_in(response, sid):", '    response.set_cookie("session", sid, secure=False)'),
            java(
                "Cookie issue(String id)",
                'Cookie cookie = new Cookie("session", id);',
                "cookie.setSecure(false);",
                "return cookie;",
            ),
        ],
        near_misses=[
            added(
                "views.py", "def log_in(response, sid):", '    response.set_cookie("session", sid, secure=not DEBUG)'
            ),
            added("views.py", "def restyle(response):", '    response.set_cookie("theme", "dark")'),
            java("void listen(Connector connector)", "connector.setSecure(false);"),
        ],
    ),
    FileRule(
        name="tls-verification-disabled",
        summary="A TLS connection accepts any certificate, or any host name.",
        reason="Anyone between the two ends can pass as the server, and read or change all that is sent.",
        advice="Leave verification on. For a private authority, give the client its certificate.",
        category="vulnerability",
        severity="major",
        confidence=0.85,
        cwe=295,
        languages=LANGUAGES,
        check=_check_tls,
        bad=[
            added(
                "billing.py",
                "import requests",
                "def rates(url):",
                "    return requests.get(url, verify=False, timeout=5)",
            ),
            java("void prepare(HttpsURLConnection link)", "link.setHostnameVerifier((host, session) -> true);"),
        ],
        near_misses=[
            added(
                "billing.py",
                "def configure(context, insecure):",
                "    if insecure:",
                "        context.verify_mode = ssl.CERT_NONE",
            ),
            java(
                "void prepare(HttpsURLConnection link)",
                "link.setHostnameVerifier((host, session) -> HOST.equals(host));",
            ),
        ],
    ),
]
