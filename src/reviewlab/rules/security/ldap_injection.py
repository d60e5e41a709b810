"""The rule `ldap-injection`."""

from reviewlab.rules.example import new_method, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="ldap-injection",
    summary="Request data becomes part of an LDAP filter.",
    reason="An attacker can widen the filter, to list the directory or impersonate another user.",
    advice="Escape the value for a filter, or pass it as a filter argument.",
    severity="major",
    confidence=0.85,
    cwe=90,
    sink="ldap",
    title="Input from {source} is interpolated into the LDAP filter for {sink}",
    consequence="A value such as `*` or `x)(uid=*` matches entries that the user should not see.",
    bad=[
        new_view('buyer = request.form["buyer"]', 'directory.search(PEOPLE, f"(mail={buyer})")  <- major'),
        new_method(
            "Object find(@RequestParam String buyer, DirContext directory) throws Exception",
            'return directory.search(PEOPLE, "(mail=" + buyer + ")", controls);  <- major',
        ),
    ],
    near_misses=[
        new_view('buyer = escape_filter_chars(request.form["buyer"])', 'directory.search(PEOPLE, f"(mail={buyer})")'),
        new_method(
            "Object find(@RequestParam String buyer, DirContext directory) throws Exception",
            'return directory.search(PEOPLE, "(mail={0})", new Object[] {buyer}, controls);',
        ),
    ],
)
