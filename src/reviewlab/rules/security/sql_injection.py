"""The rule `sql-injection`."""

from reviewlab.rules.example import new_method, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="sql-injection",
    summary="Request data becomes part of the text of an SQL statement.",
    reason="An attacker can rewrite the statement, and so read or change any data that it can reach.",
    advice="Keep the statement fixed and bind the value as a parameter. Take column names from a fixed list.",
    severity="critical",
    confidence=0.9,
    cwe=89,
    sink="sql",
    title="Input from {source} is interpolated into the SQL for {sink}",
    consequence="A value such as `' OR 1=1 --` rewrites the statement, so an attacker can read or change other rows.",
    bad=[
        new_view(
            'status = request.form["status"]',
            "db.execute(f\"SELECT * FROM orders WHERE status = '{status}'\")  <- critical",
        ),
        new_method(
            "List<Order> list(@RequestParam String sort)",
            'return jdbc.query("SELECT * FROM orders ORDER BY " + sort, mapper);  <- critical',
        ),
    ],
    near_misses=[
        new_view('db.execute("SELECT * FROM orders WHERE status = ?", [request.form["status"]])'),
        new_view(
            'sort = request.args["sort"]',
            'if sort not in ("date", "total"):',
            "    abort(400)",
            'db.execute(f"SELECT * FROM orders ORDER BY {sort}")',
        ),
        new_method(
            "Order show(@PathVariable long id)",
            'return jdbc.queryForObject("SELECT * FROM orders WHERE id = " + id, mapper);',
        ),
    ],
)
