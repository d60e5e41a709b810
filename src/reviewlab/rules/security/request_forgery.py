"""The rule `request-forgery`."""

from reviewlab.rules.example import new_go_handler, new_method, new_route, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="request-forgery",
    summary="Request data chooses the host that the server sends a request to (SSRF).",
    reason="An attacker can reach services that only the server can, such as a cloud's metadata service.",
    advice="Fix the host and take only the path from the request, or check the host against a list.",
    severity="major",
    confidence=0.8,
    cwe=918,
    sink="url",
    title="Input from {source} chooses the host that {sink} calls",
    consequence="An attacker can make the server call its own network, and may read the answer.",
    bad=[
        new_view('return requests.get(request.args["url"], timeout=5).text  <- major', imports="import requests"),
        new_route("const page = await fetch(`https://${req.query.host}/status`)  <- major"),
        new_go_handler('http.Get(r.FormValue("url"))  <- major'),
        new_method("InputStream open(@RequestParam String url)", "return new URL(url).openStream();  <- major"),
    ],
    near_misses=[
        new_route("const page = await fetch(`https://rates.example.org/v1/${req.query.code}`)"),
        new_view(
            'url = request.args["url"]',
            "if urlparse(url).hostname not in PARTNERS:",
            "    abort(400)",
            "return requests.get(url, timeout=5).text",
            imports="import requests",
        ),
    ],
)
