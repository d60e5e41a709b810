"""The rule `code-injection`."""

from reviewlab.rules.example import new_method, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="code-injection",
    summary="Request data is evaluated as code, as an expression or as a template.",
    reason="An attacker can run any code inside the server.",
    advice="Parse the value as data, with a JSON parser or `ast.literal_eval`, or pass it in as a variable.",
    severity="critical",
    confidence=0.9,
    cwe=94,
    sink="code",
    title="Input from {source} is run as code by {sink}",
    consequence="The attacker's code runs inside the server, with the server's privileges.",
    bad=[
        new_view('discount = eval(request.form["formula"])  <- critical'),
        new_method(
            "Object price(@RequestParam String rule)",
            "return new SpelExpressionParser().parseExpression(rule);  <- critical",
        ),
    ],
    near_misses=[
        new_view('discount = ast.literal_eval(request.form["formula"])', imports="import ast"),
        new_method(
            "Object price(@RequestParam String total, ScriptEngine engine) throws Exception",
            'engine.put("total", total);',
            'return engine.eval("total * 0.9");',
        ),
    ],
)
