"""The rule `xpath-injection`."""

from reviewlab.rules.example import new_servlet, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="xpath-injection",
    summary="Request data becomes part of an XPath expression.",
    reason="An attacker can change the expression, and select any node of the document.",
    advice="Keep the expression fixed and pass the value as an XPath variable.",
    severity="major",
    confidence=0.85,
    cwe=643,
    sink="xpath",
    title="Input from {source} is interpolated into the XPath for {sink}",
    consequence="A quote in the value ends the string, and what follows can select any node of the document.",
    bad=[
        new_view('items = catalogue.xpath("//item[@sku=\'%s\']" % request.args["sku"])  <- major'),
        new_servlet(
            "XPath xpath = XPathFactory.newInstance().newXPath();",
            'xpath.evaluate("//item[@sku=\'" + request.getParameter("sku") + "\']", catalogue);  <- major',
        ),
    ],
    near_misses=[
        new_view('items = catalogue.xpath("//item[@sku=$sku]", sku=request.args["sku"])'),
        new_servlet(
            'String sku = request.getParameter("sku");',
            'if (!sku.matches("[A-Z0-9]+")) return;',
            'XPathFactory.newInstance().newXPath().evaluate("//item[@sku=\'" + sku + "\']", catalogue);',
        ),
    ],
)
