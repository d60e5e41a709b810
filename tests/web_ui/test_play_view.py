"""Review tasks, uploads and the lists of tasks."""

import re
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from reviewlab.envs.review import ReviewTasks
from reviewlab.server import sessions, uploads
from tests.support.browsing import double_click, press
from tests.support.playing import open_entry, steps_of
from tests.support.samples import HOSTILE_MARKUP
from tests.support.serving import running

EASY = "easy_auth_001"
DIAGNOSIS = "The admin role check was removed, so any logged-in user can export every account."


def send_upload(page, title):
    file = {"name": "cart.py", "mimeType": "text/plain", "buffer": "total = 1\r\nprint(total)\r\n".encode("utf-16")}
    page.get_by_label("Changed files").set_input_files([file])
    expect(page.get_by_role("button", name="Upload and play")).to_be_enabled()
    page.get_by_label("Title").fill(title)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=title)).to_be_visible()


def test_an_episode_and_its_unsent_comment_survive_everything(page, server, check_looks):
    page.goto(f"{server.url}/#/play")
    page.get_by_label("Find a task").fill("easy_auth")
    page.get_by_role("link", name=EASY).click()
    open_entry(page, "Diff of routes/admin.py")
    steps, draft = steps_of(page), page.get_by_label("What is wrong").first
    expect(steps.first).to_contain_text("+0.")
    page.locator(".diff-code-delete").last.click()
    expect(page.get_by_label("Side")).to_have_value("old")
    page.keyboard.type(HOSTILE_MARKUP)
    check_looks()

    def check_restored(tab=page):
        expect(tab.get_by_role("heading", name="Diff of routes/admin.py")).to_be_visible()
        expect(tab.get_by_label("What is wrong").first).to_have_value(HOSTILE_MARKUP)
        expect(steps_of(tab)).to_have_count(2)

    page.locator(".diff-code-insert").last.click()
    open_entry(page, "File routes/admin.py")
    expect(steps).to_have_count(2)
    open_entry(page, "Diff of routes/admin.py")  # a second look is no step
    page.get_by_text("Split").click()
    check_restored()
    page.go_back()
    expect(page.get_by_label("Find a task")).to_have_value("easy_auth")
    page.go_forward()
    page.reload()
    check_restored()
    address = page.url
    page.goto(f"{server.url}/#/play/review/medium_null_001")
    expect(page.get_by_text("Open a diff to begin")).to_be_visible()
    page.go_back()
    press(page, "Start again")
    expect(page.get_by_text("Open a diff to begin")).to_be_visible()
    page.go_back()
    check_restored()

    with page.context.new_page() as twin:
        twin.goto(address)
        check_restored(twin)
        press(twin, "Approve")
        expect(twin.get_by_label("Outcome")).to_contain_text("Not solved")
    outcome = page.get_by_label("Outcome")
    expect(outcome).to_contain_text("missed")
    expect(outcome).to_contain_text(re.compile(f"{re.escape(HOSTILE_MARKUP)}.*old line.*not sent"))
    expect(draft).to_have_count(0)
    expect(page.locator("main img, main script")).to_have_count(0)


def test_the_end_explains_each_comment_and_opens_every_file(page, server, check_looks):
    page.set_viewport_size({"width": 375, "height": 500})
    page.goto(f"{server.url}/#/play/review/{EASY}")
    open_entry(page, "Diff of routes/admin.py")
    expect(page.get_by_role("heading", name="Diff of routes/admin.py")).to_be_in_viewport()
    for line, text in [("20", DIAGNOSIS), ("2", "An unused import.")]:
        press(page, "Comment")
        page.get_by_label("What is wrong").fill(text)
        page.get_by_label("Line", exact=True).fill(line)
        double_click(page.get_by_role("button", name="Add comment"))
        expect(page.get_by_label("What is wrong")).to_have_count(0)
    expect(page.get_by_text("credited")).to_have_count(0)
    press(page, "Reject")
    outcome = page.get_by_label("Outcome")
    for told in ("Pass mark 0.70", "the right category is vulnerability, not bug", "not credited It is 17 lines away"):
        expect(outcome).to_contain_text(told)
    for path in ReviewTasks.bundled()[EASY].workspace.available:
        open_entry(page, f"File {path}")
        expect(page.get_by_role("heading", name=path, exact=True)).to_be_in_viewport()
    expect(steps_of(page)).to_have_count(4)
    check_looks()

    press(page, "Start again")
    press(page, "One step")
    expect(steps_of(page)).to_have_count(1)
    press(page, "To the end")
    expect(outcome.get_by_role("heading", level=2)).to_have_text("Solved")


@pytest.mark.heavy
def test_a_replacement_is_checked_against_the_right_code(page, server, check_looks):
    page.goto(f"{server.url}/#/play/review/medium_null_001")
    outcome, field = page.get_by_label("Outcome"), page.get_by_label("Replacement", exact=True)
    for guard, verdict in [("member", "is not the known fix"), ("member.email", "restores the right code")]:
        open_entry(page, re.compile(r"Diff of .*notifications"))
        page.locator(".diff-code-insert", has_text="recipient = member.email").click()
        press(page, "Suggest a fix")
        expect(field).to_have_value(re.compile(r"^ +recipient = member\.email\.strip\(\)\.lower\(\)$"))
        field.fill(code := f"recipient = member.email.strip().lower() if {guard} else None")
        if guard == "member":
            check_looks()
        press(page, "Add comment")
        expect(page.locator(".diff-widget .remark pre")).to_have_text(code)
        press(page, "Reject")
        expect(outcome).to_contain_text(f"ts replacement {verdict}")
        expect(outcome.get_by_role("heading", level=2)).to_have_text("Not solved" if guard == "member" else "Solved")
        outcome.get_by_text("The known fix", exact=True).click()
        expect(outcome.locator("details pre")).to_contain_text("if member.email:")
        press(page, "Start again")


def test_the_list_reaches_its_last_task_and_keeps_its_page(page, server):
    page.goto(f"{server.url}/#/play/review")
    tasks, total = page.get_by_label("Task list"), len(server.client().get("/api/tasks").json()["tasks"])
    press(page, "Next")
    expect(tasks.get_by_role("link").first).to_be_in_viewport()
    page.reload()
    expect(tasks.get_by_role("status")).to_contain_text("80 of")
    page.goto(f"{server.url}/#/play/review?page=999")
    expect(tasks.get_by_role("status")).to_contain_text(f"{total} of {total} tasks")
    expect(tasks.get_by_role("link")).to_have_count((total - 1) % 40 + 1)


def test_an_upload_is_played_by_keyboard_found_again_and_deleted_with_undo(page, serve, check_looks):
    page.goto(f"{serve().url}/#/play/upload")
    send_upload(page, "First cart")
    press(page, "All tasks")
    expect(page.get_by_label("Title")).to_have_value("")
    send_upload(page, "My cart")
    page.get_by_role("button", name="Diff of cart.py").press("Enter")
    page.get_by_role("button", name="Comment").press("Enter")
    expect(page.get_by_text("11 steps left")).to_be_visible()
    page.keyboard.type("`total` is always 1")
    for key in ("Tab", "Tab", "Tab", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".diff-line:has-text('print(total)') + tr")).to_contain_text("total is always 1")
    expect(page.get_by_text("11 steps left")).to_be_visible()
    page.get_by_role("button", name="Reject").press("Enter")
    expect(page.get_by_label("Outcome")).to_contain_text(re.compile("Coverage.*total is always 1"))

    press(page, "All tasks")
    listed = page.get_by_role("region", name="Uploads").get_by_role("link")
    expect(listed).to_contain_text(["My cart", "First cart"])
    check_looks()
    double_click(page.get_by_role("button", name="Delete My cart"))
    expect(listed).to_contain_text(["First cart"])
    expect(listed).to_have_count(1)
    press(page, "Undo")
    expect(listed).to_contain_text(["My cart", "First cart"])


@pytest.mark.heavy
def test_an_evicted_episode_on_an_upload_that_is_gone_resumes_with_its_work(page, serve, check_looks):
    server = serve(max_sessions=1)
    page.goto(f"{server.url}/#/play/upload")
    send_upload(page, "My cart")
    open_entry(page, "Diff of cart.py")
    press(page, "Comment")
    page.keyboard.type("Half a thought")
    task_id = re.search(r"upload_\w+", page.url)[0]

    page.goto(f"{server.url}/#/play/review/{EASY}")  # the one place goes to this episode
    expect(page.get_by_text("Open a diff to begin")).to_be_visible()
    page.go_back()
    expired = page.get_by_role("alert").filter(has_text="has expired")
    expect(expired).to_be_in_viewport()
    check_looks()
    press(page, "Resume")
    expect(expired).to_have_count(0)

    server.client().delete(f"/api/upload/{task_id}")
    press(page, "Add comment")
    expect(expired).to_be_in_viewport()
    press(page, "Resume")
    press(page, "Add comment")
    expect(steps_of(page)).to_contain_text(["Diff of cart.py", "Half a thought"])


def test_an_episode_left_idle_on_an_upload_that_expires_resumes_with_its_work(page, serve, monkeypatch):
    page.goto(f"{serve(idle_seconds=600, upload_seconds=600).url}/#/play/upload")
    past = SimpleNamespace(
        monotonic=lambda: time.monotonic() - 601, time=lambda: time.time() - 601, strftime=time.strftime
    )
    with monkeypatch.context() as patch:
        patch.setattr(sessions, "time", past)
        patch.setattr(uploads, "time", past)
        send_upload(page, "My cart")
        open_entry(page, "Diff of cart.py")
        press(page, "Comment")
        page.keyboard.type("Half a thought")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # as on a return to the tab
    expect(page.get_by_role("alert").filter(has_text="has expired")).to_be_in_viewport()
    press(page, "Resume")
    press(page, "Add comment")
    expect(steps_of(page)).to_contain_text(["Diff of cart.py", "Half a thought"])


@pytest.mark.heavy
def test_an_episode_goes_on_after_a_restart_and_after_the_browser_forgets_it(page):
    with running() as server:
        page.goto(f"{server.url}/#/play/review/{EASY}")
        press(page, "One step")
        expect(steps_of(page)).to_have_count(1)
    with running(urlsplit(server.url).port):
        page.reload()
        press(page, "Resume")
        press(page, "Reject")
        expect(steps_of(page)).to_contain_text(["heuristic", "Decided to reject"])
        press(page, "Delete them now")
        press(page, "Open it again")
        expect(steps_of(page)).to_have_count(2)
