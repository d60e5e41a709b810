"""The rule `nosql-injection`."""

from reviewlab.rules.example import new_route, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="nosql-injection",
    summary="Request data that may be an object becomes part of a MongoDB filter, or text becomes its `$where`.",
    reason="The database reads such an object as an operator, so an attacker chooses which documents match.",
    advice="Convert each value to a string or a number, or compare it with `$eq`. Do not use `$where`.",
    severity="major",
    confidence=0.8,
    cwe=943,
    sink="nosql",
    title="Input from {source} can rewrite the filter of {sink}",
    consequence='A value such as `{"$ne": null}` matches every document.',
    bad=[
        new_route('const user = await db.collection("users").findOne({ token: req.body.token })  <- major'),
        new_route("const found = await Order.find({ $where: `this.total > ${req.params.least}` })  <- major"),
        new_view('user = db.users.find_one({"token": request.get_json()["token"]})  <- major'),
    ],
    near_misses=[
        new_route('const user = await db.collection("users").findOne({ token: String(req.body.token) })'),
        new_route('const user = await db.collection("users").findOne({ token: { $eq: req.body.token } })'),
        new_route("const user = await User.findOne({ where: { token: req.body.token } })"),
        new_view('user = db.users.find_one({"token": request.form["token"]})'),
    ],
)
