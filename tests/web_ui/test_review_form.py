import os

import pytest
from playwright.sync_api import expect

from tests.server.test_reviews import AFTER, BEFORE, DIFF
from tests.support.browsing import double_click, file, press


def save(path, text):
    """Later than the last time, on a file system with any clock."""
    saved = path.stat().st_mtime
    path.write_text(text)
    os.utime(path, (saved + 60, saved + 60))


def test_errors_stand_in_view_beside_their_causes_and_a_patch_is_read_as_a_diff(page, server, check_looks):
    alert, picker = page.get_by_role("alert"), page.get_by_label("Changed files")
    page.set_viewport_size({"width": 375, "height": 420})
    page.goto(server.url)
    page.get_by_label("Diff", exact=True).fill("hello")
    page.get_by_label("Title").fill("😀" * 302)
    press(page, "Review")
    expect(page.get_by_label("Title")).to_be_focused()
    expect(page.get_by_label("Title")).to_have_accessible_description(
        "The title is 2 characters over the limit of 300."
    )
    page.get_by_label("Title").fill("😀" * 300)
    press(page, "Review")
    expect(page.locator(".pasted + [role=alert]")).to_contain_text("No diff found")
    expect(alert).to_be_in_viewport(ratio=0.9)

    page.get_by_text("Drop files").click()
    picker.set_input_files([file("a.py", "a = 1\n"), file("big.py", "#" * 1_000_001), file("fix.patch", DIFF)])
    expect(page.locator(".picker").get_by_role("alert")).to_contain_text("big.py is larger than the limit of 1 MB")
    check_looks()
    picker.set_input_files([file("b.py", "b = 1\n")])
    names = page.locator(".picker .path")
    expect(names).to_have_text(["a.py", "fix.patch", "b.py"])
    double_click(page.get_by_role("button", name="Remove a.py"))
    expect(names).to_have_text(["fix.patch", "b.py"])
    press(page, "Undo")
    press(page, "Review")
    expect(page.get_by_label("Decision")).to_contain_text("Reject")
    expect(page.locator("article h2")).to_have_text(["db.py", "b.py", "a.py"])


def test_a_chosen_file_that_is_edited_is_never_reviewed_as_it_was(page, server, tmp_path):
    path = tmp_path / "db.py"
    path.write_text(BEFORE)
    page.goto(server.url)
    page.get_by_text("Drop files").click()
    page.get_by_label("Changed files").set_input_files(path)
    press(page, "Review")
    expect(page.get_by_label("Decision")).to_contain_text("Approve")
    page.go_back()
    save(path, f"{AFTER}# {'a longer file ' * 5}ends here\n")
    press(page, "Review")
    if page.context.browser.browser_type.name == "chromium":  # which will not read it again
        expect(page.get_by_role("alert")).to_contain_text("db.py has changed or moved since you added it")
        page.get_by_label("Changed files").set_input_files(path)
        expect(page.get_by_text("Replaced db.py")).to_be_visible()
        press(page, "Review")
    expect(page.get_by_label("Decision")).to_contain_text("Reject")
    expect(page.locator(".diff-code-insert").last).to_contain_text("ends here")


def test_a_dropped_file_is_reviewed_as_it_now_is(page, server, tmp_path):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("WebDriver BiDi cannot drop a file from the disk")
    path = tmp_path / "db.py"
    path.write_text(BEFORE)
    page.goto(server.url)
    box, devtools = page.get_by_label("Diff", exact=True).bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 9, "y": box["y"] + 9, "data": data})
    expect(page.get_by_role("button", name="Remove db.py")).to_be_visible()
    save(path, AFTER)
    press(page, "Review")
    expect(page.get_by_label("Decision")).to_contain_text("Reject")
