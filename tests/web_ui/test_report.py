"""The report's flows, tested lines and dismissals."""

from dataclasses import replace

from playwright.sync_api import expect

from reviewlab.core.line_coverage import ChangedLines, LineCoverage
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.reports.registry import Screen, load_report
from tests.support.samples import GUARDED, UNGUARDED

FILLER = "".join(f"    print({number})\n" for number in range(150))
VIEW = """from flask import request

from store import find


def orders():
    name = request.args["name"]
{}    return find({})
"""
STORE = """import sqlite3


def find(name):
    return sqlite3.connect("shop.db").execute(f"SELECT * FROM orders WHERE name = {name}")
"""


def test_a_commits_report_shows_its_subject_a_flow_tested_lines_and_the_command(page, repo, tmp_path, check_looks):
    repo.commit({"orders.py": VIEW.format(FILLER, "int(name)"), "store.py": STORE, "views.py": GUARDED})
    sign = "def sign(value):\n    if value < 0:\n        return -1\n    return 1\n"
    changed = {"orders.py": VIEW.format(FILLER, "name"), "views.py": UNGUARDED, "sign.py": sign, "web.js": "go();\n"}
    repo.commit(changed, "Find <orders> by name")
    with open_target(ChangeSelection(repo.root, commit="HEAD")) as target:
        review = run_review(target, ReviewOptions())
    tested = LineCoverage({"sign.py": ChangedLines((1, 2, 4), (3,))}, {"web.js": "the test command gave none"})
    (report := tmp_path / "review.html").write_text(
        load_report("html")(replace(review, line_coverage=tested), Screen()), "utf-8"
    )
    page.goto(report.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("Find <orders> by name")
    expect(page).to_have_title("reviewlab: reject · Find <orders> by name")

    flow = page.get_by_role("list", name="Data flow")
    expect(flow.get_by_role("listitem")).to_contain_text(['request.args["name"]', "find(name)", "SELECT"])
    expect(flow.get_by_role("listitem").last).to_contain_text("not in this change")
    expect(flow.get_by_role("button")).to_have_text(["orders.py:7", "orders.py:158"])
    files = {path: page.get_by_role("article").filter(has=page.get_by_role("heading", name=path)) for path in changed}
    for layout in ("Split", "Unified"):
        page.get_by_text(layout, exact=True).click()
        flow.get_by_role("button", name="orders.py:7").click()
        expect(page.locator(".diff-line:has(:focus)")).to_contain_text('request.args["name"]')
        expect(page.locator(".diff-line:has(:focus)")).to_be_in_viewport()
        files["sign.py"].scroll_into_view_if_needed()
        missed = page.locator(".diff-line", has=page.get_by_role("img", name="No test ran this line"))
        expect(missed).to_contain_text(["return -1"])
        expect(page.get_by_role("img", name="A test ran this line")).to_have_count(3)
    expect(files["sign.py"]).to_contain_text("They missed line 3.")
    expect(files["web.js"]).to_contain_text("Which lines the tests ran is unknown: the test command gave none")

    [finding] = (finding for finding in review.findings if finding.path == "views.py")
    files["views.py"].scroll_into_view_if_needed()
    expect(files["views.py"].locator(".diff-line").first).to_be_visible()
    files["views.py"].get_by_role("button", name="Copy").click()
    expect(files["views.py"].get_by_text("Copied")).to_be_visible()
    check_looks()
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+V")
    expect(page.locator("textarea")).to_have_value(f'reviewlab dismiss {finding.fingerprint} --reason "..."')
