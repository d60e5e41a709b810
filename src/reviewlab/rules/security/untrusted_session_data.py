"""The rule `untrusted-session-data`."""

from reviewlab.rules.example import new_servlet, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="untrusted-session-data",
    summary="Request data controls a session key, or is stored as the user's identity or role.",
    reason="Other code trusts the session, so an attacker can claim to be anyone.",
    advice="Use fixed keys, and store an identity or a role only after the server has verified it.",
    cwe=501,
    sink="session",
    title="Input from {source} is stored in the session by {sink}",
    consequence="Later code will trust it as if the server had verified it, for example as the user's identity.",
    bad=[
        new_view('session["role"] = request.form["role"]  <- minor', imports="from flask import session"),
        new_servlet('request.getSession().setAttribute(request.getParameter("option"), true);  <- minor'),
    ],
    near_misses=[
        new_view('session["currency"] = request.form["currency"]', imports="from flask import session"),
        new_servlet('request.getSession().setAttribute("lastSearch", request.getParameter("q"));'),
    ],
)
