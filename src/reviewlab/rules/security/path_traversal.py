"""The rule `path-traversal`."""

from reviewlab.rules.example import new_servlet, new_view
from reviewlab.rules.security._flow_rule import make_flow_rule

RULE = make_flow_rule(
    name="path-traversal",
    summary="Request data controls which file is read, written or deleted.",
    reason="With `../` or an absolute path, an attacker can reach any file that the server can.",
    advice="Keep only the file's name, or resolve the path and check that it is still inside the folder.",
    severity="major",
    confidence=0.85,
    cwe=22,
    sink="path",
    title="Input from {source} controls the file path in {sink}",
    consequence="A name with `../` in it, or an absolute path, reaches files outside the intended folder.",
    bad=[
        new_view(
            'return open(os.path.join(INVOICES, request.args["name"]), "rb").read()  <- major', imports="import os"
        ),
        new_servlet('Files.delete(Paths.get(INVOICES, request.getParameter("name")));  <- major'),
    ],
    near_misses=[
        new_view(
            'path = (INVOICES / request.args["name"]).resolve()',
            "if not path.is_relative_to(INVOICES):",
            "    abort(404)",
            "return path.read_bytes()",
        ),
        new_servlet(
            'File invoice = new File(INVOICES, request.getParameter("name"));',
            "if (!invoice.getCanonicalPath().startsWith(INVOICES + File.separator)) return;",
            "invoice.delete();",
        ),
    ],
)
