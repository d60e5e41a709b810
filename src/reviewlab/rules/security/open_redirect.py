"""The rule `open-redirect`."""

from reviewlab.rules.example import new_method, new_servlet, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="open-redirect",
    summary="Request data controls the site that a redirect leads to.",
    reason="A link to the trusted site can send its visitor to a phishing site.",
    advice="Redirect to a fixed path, or check the target's host against a list.",
    severity="major",
    confidence=0.8,
    cwe=601,
    sink="redirect",
    title="Input from {source} controls the redirect target in {sink}",
    consequence="A crafted link to this site can redirect its visitor to any other site.",
    bad=[
        new_view('return redirect(request.args["next"])  <- major', imports="from flask import redirect"),
        new_method("String done(@RequestParam String next)", 'return "redirect:" + next;  <- major'),
    ],
    near_misses=[
        new_view('return redirect("/orders/" + request.args["id"])', imports="from flask import redirect"),
        new_servlet(
            'String next = request.getParameter("next");',
            "if (PARTNERS.contains(URI.create(next).getHost())) response.sendRedirect(next);",
        ),
    ],
)
