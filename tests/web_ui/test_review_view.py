import re
import threading

import pytest
from playwright.sync_api import expect

import reviewlab
from reviewlab.reports.registry import Screen, load_report
from tests.support.browsing import file, press
from tests.support.model_server import ModelServer
from tests.support.samples import GUARDED, HOSTILE_MARKUP, UNGUARDED
from tests.support.serving import TOKEN


def test_findings_stand_under_their_lines_in_both_layouts(page, server, check_looks):
    page.goto(server.url)
    press(page, "Try an example")
    press(page, "Review")
    expect(page.get_by_label("Decision")).to_contain_text("Reject")
    for layout in ("Split", "Unified"):
        page.get_by_text(layout, exact=True).click()
        row_after = page.locator(f".diff-{layout.lower()} .diff-line:has-text('db.execute') + tr")
        expect(row_after).to_contain_text("sql-injection")
    expect(page.locator(".token.keyword").first).to_have_text("from")
    row_after.get_by_text("Data flow").click()
    expect(row_after.get_by_text("billing/views.py:11").first).to_be_visible()
    row_after.get_by_text("Dismiss this finding").click()  # no command would reach a pasted diff
    expect(row_after.get_by_text("# reviewlab: ignore[sql-injection] your reason")).to_be_visible()
    expect(row_after).not_to_contain_text("reviewlab dismiss")
    check_looks()

    page.get_by_text("Split", exact=True).click()
    page.go_back()
    page.reload()
    expect(page.get_by_label("Diff", exact=True)).to_have_value(re.compile("db.execute"))
    expect(page.get_by_label("Earlier reviews").get_by_role("listitem")).to_have_count(1)
    page.get_by_role("link", name="Open the review").click()
    expect(page.get_by_label("Split")).to_be_checked()


def test_the_theme_follows_the_system_until_one_is_chosen(page, server):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("WebDriver BiDi cannot change the system's theme")
    page.goto(server.url)
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    page.emulate_media(color_scheme="dark")
    press(page, "Use the light theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_markup_in_names_titles_and_code_stays_text(page, server):
    name = "<img src=x onerror=alert(1)>.py"
    page.goto(server.url)
    page.get_by_text("Drop files").click()
    page.get_by_label("Changed files").set_input_files([file(name, f"{UNGUARDED}# {HOSTILE_MARKUP}\n")])
    page.get_by_label("Originals").set_input_files([file(name, GUARDED), file("stray.py", "x = 1\n")])
    page.get_by_label("Title").fill(HOSTILE_MARKUP)
    press(page, "Review")
    expect(page.get_by_role("alert")).to_contain_text("stray.py")
    press(page, "Remove stray.py")
    press(page, "Review")
    expect(page.get_by_role("heading", name=HOSTILE_MARKUP)).to_be_focused()
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    expect(page.locator(".diff-code-insert").last).to_have_text(f"# {HOSTILE_MARKUP}")
    expect(page.locator("main img, main script")).to_have_count(0)


@pytest.mark.heavy
def test_progress_shows_while_a_model_works_behind_a_token(page, serve, monkeypatch):
    may_answer = threading.Event()
    with ModelServer(lambda call: may_answer.wait(120) and {"findings": []}) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.environment["OPENAI_BASE_URL"])
        page.goto(serve(reviewers=("builtin", "openai:small"), token=TOKEN).url)
        for token, heading in (("not-it", "The token is wrong"), (TOKEN, "Review a change")):
            page.get_by_label("Token").fill(token)
            press(page, "Continue")
            expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        press(page, "Try an example")
        press(page, "Review")
        expect(page.get_by_role("status")).to_contain_text("openai:small")
        may_answer.set()
        expect(page.get_by_label("Decision")).to_contain_text("by builtin, openai:small")


def test_the_one_file_report_draws_a_long_diff_only_where_it_is_read(page, tmp_path):
    long = "".join(f"value_{number} = {number}\n" for number in range(5000))
    files = {
        "views.py": (GUARDED, f"{UNGUARDED}# {HOSTILE_MARKUP}\n"),
        "long.py": (None, f"{long}print(missing)\n"),
        "poetry.lock": ("a\n", "b\n"),
        "quiet.py": (None, "print(absent)  # reviewlab: ignore[undefined-name] set by the host\n"),
    }
    report = tmp_path / "review.html"
    report.write_text(load_report("html")(reviewlab.review(reviewlab.Change.from_texts(files)), Screen()), "utf-8")
    page.goto(report.as_uri())
    expect(page.get_by_label("Decision")).to_contain_text("3 of 4 files reviewed, by builtin; 1 skipped")
    page.get_by_label("Files and findings").get_by_role("button", name="missing").click()
    expect(page.locator(".diff-line:has-text('print(missing)') + tr")).to_be_in_viewport()
    assert page.locator(".diff-line").count() < 1000
    page.get_by_text("1 withheld finding").click()
    expect(page.locator("details .remark")).to_contain_text("set by the host")
