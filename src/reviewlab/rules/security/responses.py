"""Input that goes back to a browser, or into its session."""

from reviewlab.rules.rule import FileRule
from reviewlab.rules.security.examples import flask, java, servlet
from reviewlab.rules.security.traced import LANGUAGES, FlowCheck

RULES = [
    FileRule(
        name="cross-site-scripting",
        summary="Request data is written into an HTML response unescaped.",
        reason="A crafted link runs its author's script in the victim's browser, with the victim's session.",
        advice="Render it through a template that escapes, or escape it for HTML where it is written.",
        category="vulnerability",
        severity="major",
        confidence=0.85,
        cwe=79,
        languages=LANGUAGES,
        check=FlowCheck(
            "html",
            "Input from {source} reaches the page unescaped, through {sink}",
            "Markup in the value becomes part of the page, so a crafted link runs script with the victim's session.",
        ),
        bad=[
            flask('note = request.form["note"]', 'return f"<p>Saved: {note}</p>"'),
            servlet('response.getWriter().println("<p>Saved: " + request.getParameter("note") + "</p>");'),
        ],
        near_misses=[
            flask('note = html.escape(request.form["note"])', 'return f"<p>Saved: {note}</p>"', imports="import html"),
            flask('return {"saved": request.form["note"]}, 201'),
            servlet(
                'response.setContentType("text/plain");', 'response.getWriter().print(request.getParameter("note"));'
            ),
        ],
    ),
    FileRule(
        name="open-redirect",
        summary="Request data chooses the site that a redirect leads to.",
        reason="A link to a trusted site can then land its visitor on one that steals passwords or tokens.",
        advice="Redirect to a fixed path, or check the target's host against a list.",
        category="vulnerability",
        severity="major",
        confidence=0.8,
        cwe=601,
        languages=LANGUAGES,
        check=FlowCheck(
            "redirect",
            "Input from {source} chooses the target of the redirect in {sink}",
            "A crafted link to this site sends its visitor on to any other.",
        ),
        bad=[
            flask('return redirect(request.args["next"])', imports="from flask import redirect"),
            java("String done(@RequestParam String next)", 'return "redirect:" + next;'),
        ],
        near_misses=[
            flask('return redirect("/orders/" + request.args["id"])', imports="from flask import redirect"),
            servlet(
                'String next = request.getParameter("next");',
                "if (PARTNERS.contains(URI.create(next).getHost())) response.sendRedirect(next);",
            ),
        ],
    ),
    FileRule(
        name="untrusted-session-data",
        summary="Request data chooses a session's key, or is stored as the user's identity or role.",
        reason="Other code believes what is in the session, so whoever sends the request can claim to be anyone.",
        advice="Use fixed keys, and store an identity or a role only once the server has established it.",
        category="vulnerability",
        cwe=501,
        languages=LANGUAGES,
        check=FlowCheck(
            "session",
            "Input from {source} is trusted in the session, through {sink}",
            "Later code will take it for something that the server has established, such as who the user is.",
        ),
        bad=[
            flask('session["role"] = request.form["role"]', imports="from flask import session"),
            servlet('request.getSession().setAttribute(request.getParameter("option"), true);'),
        ],
        near_misses=[
            flask('session["currency"] = request.form["currency"]', imports="from flask import session"),
            servlet('request.getSession().setAttribute("lastSearch", request.getParameter("q"));'),
        ],
    ),
]
