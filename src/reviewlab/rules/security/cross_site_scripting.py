"""The rule `cross-site-scripting`."""

from reviewlab.rules.example import new_servlet, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="cross-site-scripting",
    summary="Request data is written into an HTML response unescaped.",
    reason="A crafted link runs its author's script in the victim's browser, with the victim's session.",
    advice="Render it through a template that escapes, or escape it for HTML where it is written.",
    severity="major",
    confidence=0.85,
    cwe=79,
    sink="html",
    title="Input from {source} reaches the page unescaped, through {sink}",
    consequence="Markup in the value becomes part of the page, so a crafted link can run script as the victim.",
    bad=[
        new_view('note = request.form["note"]', 'return f"<p>Saved: {note}</p>"  <- major'),
        new_servlet('response.getWriter().println("<p>Saved: " + request.getParameter("note") + "</p>");  <- major'),
    ],
    near_misses=[
        new_view(
            'page = make_response(request.form["note"])',
            'page.headers["Content-Type"] = "text/plain"',
            "return page",
            imports="from flask import make_response",
        ),
        new_view('note = html.escape(request.form["note"])', 'return f"<p>Saved: {note}</p>"', imports="import html"),
        new_view('return {"saved": request.form["note"]}, 201'),
        new_servlet(
            'response.setContentType("text/plain");', 'response.getWriter().print(request.getParameter("note"));'
        ),
    ],
)
