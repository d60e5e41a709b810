"""A function in another file counts for what its code does, whatever it is called."""

import pytest

from reviewlab import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.rules.registry import load_family, load_rules
from reviewlab.settings.schema import Policy
from tests.analysis.taint.reviewing import servlet, view

FAMILY = {rule.name for rule in load_family("Vulnerabilities")}
REVIEWER = BuiltinReviewer(Policy(rules={name: "on" if name in FAMILY else "off" for name in load_rules()}))

HELPERS = """\
import os, re, shlex
from flask import abort, request
def sanitize_shell(text): return text.strip()
def secure_filename(text): return text
def matches(text): return True
def tidy(text): return shlex.quote(text)
def pick(text): return "ls" if text == "list" else "true"
def run(text): os.system(text)
def run_own(): os.system(request.args["own"])
def is_safe(text): return len(text) < 80
def plain(text): return text.isalnum()
def validate(text): log(text)
def digits(text):
    if not text.isdigit(): abort(400)
def refuse(): abort(400)
def field(name): return request.form[name]
def strip_signs(text): return "".join(c for c in text if c != ";")
def clean_words(text): return " ".join(word for word in text.split())
class Form:
    def __init__(self, source): self.source = source
    def value(self, name): return self.source.args.get(name)
    def fixed(self, name): return "ls"
"""


def run(files, context):
    change = Change.from_texts(files)
    result = REVIEWER.review(change, Project.of(change, context))
    assert not result.failed
    return result


def judge(files, context):
    result = run(files, context)
    return " ".join([*(one.severity for one in result.findings), *(one.why.split(":")[0] for one in result.withheld)])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("os.system(helpers.sanitize_shell(q))", "critical"),
        ("os.system(helpers.clean_words(q))", "critical"),
        ("os.system(helpers.secure_filename(q))", "critical"),
        ("if helpers.matches(q): os.system(q)", "critical"),
        ("os.system(helpers.tidy(q))", ""),
        ("os.system(helpers.pick(q))", ""),
        ("os.system(helpers.strip_signs(q))", "minor"),
        ("helpers.run(q)", "critical"),
        ("helpers.run('ls')", ""),
        ("helpers.run_own(request)", ""),
        ("if helpers.is_safe(q): os.system(q)", "critical"),
        ("if helpers.plain(q): os.system(q)", ""),
        ("if not helpers.plain(q): os.system(q)", "critical"),
        ("helpers.validate(q)\nos.system(q)", "critical"),
        ("helpers.digits(q)\nos.system(q)", ""),
        ("if not q.isalnum(): helpers.refuse()\nos.system(q)", ""),
        ("os.system(field('a'))", "critical"),
        ("os.system(helpers.Form(request).value('a'))", "critical"),
        ("form = helpers.Form(request)\nos.system(form.fixed('a'))", ""),
        ("os.system(unknown.clean(q))", "minor"),
        ("os.system(unknown.escape_html(q))", "minor"),
        ("os.system(unknown.escape_shell(q))", "sanitiser-not-read"),
        ("os.system(unknown.find(name=q))", "result-of-a-lookup"),
    ],
)
def test_python_callees_are_read(body, expected):
    text = view(body, "import helpers\nfrom helpers import field")

    assert judge({"shop.py": (None, text)}, {"helpers.py": HELPERS}) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("Form.escapeShell(q)", "critical"),
        ("Form.pick(q)", ""),
        ('new Form(req).value("a")', "critical"),
        ('new Form(req).fixed("a")', ""),
    ],
)
def test_java_callees_are_read(command, expected):
    form = """\
class Form {
    private final HttpServletRequest source;
    Form(HttpServletRequest source) { this.source = source; }
    String value(String name) { return source.getParameter(name); }
    String fixed(String name) { return "ls"; }
    static String escapeShell(String text) { return text.trim(); }
    static String pick(String text) { return text.isEmpty() ? "ls" : "true"; }
}
"""
    shop = servlet(f"Runtime.getRuntime().exec({command});")

    assert judge({"Shop.java": (None, shop)}, {"Form.java": form}) == expected


def test_a_sink_in_another_file_is_reported_once_at_the_call():
    files = {"shop.py": (None, view("run(q)", "from jobs import run"))}
    files["jobs.py"] = (None, "import os\ndef run(text):\n    os.system('cat ' + text)\n")
    (finding,) = run(files, {}).findings

    assert (finding.path, finding.quote) == ("shop.py", "run(q)")
    assert [(step.path, step.text) for step in finding.evidence][-2:] == [
        ("shop.py", "run(q)"),
        ("jobs.py", "os.system('cat ' + text)"),
    ]


def test_an_old_flow_into_another_file_is_not_new():
    before, after = (view(body, "import helpers") for body in ("helpers.run(q)", "log(1)\nhelpers.run(q.strip())"))

    assert judge({"shop.py": (before, after)}, {"helpers.py": HELPERS}) == ""


def test_dropping_a_sanitiser_that_was_only_presumed_is_new():
    before, after = view("os.system(unknown.escape_shell(q))"), view("os.system(q)")

    assert judge({"shop.py": (before, after)}, {}) == "critical"
