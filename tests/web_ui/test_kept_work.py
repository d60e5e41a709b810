"""Nothing that is typed into the Review view is lost."""

import re
import threading
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.server.test_reviews import AFTER, BEFORE, DIFF, model  # noqa: F401
from tests.support.browsing import double_click, file, press
from tests.support.model_server import Answer
from tests.support.serving import TOKEN, running

SECRET = "AKIA" + "Q3EGRJ7M2XWB5KTZ"
READ_STORAGE = """async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open("reviewlab"));
    const entries = await done(database.transaction("kept").objectStore("kept").getAll());
    const blobs = [];
    const text = JSON.stringify(entries, (_, value) => (value instanceof Blob ? blobs.push(value.text()) : value));
    return text + (await Promise.all(blobs));
}"""


def go_to(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_drafts_and_reviews_have_addresses_and_come_back(page, server, check_looks):
    title, earlier = page.get_by_label("Title"), page.get_by_label("Earlier reviews")
    page.goto(server.url)
    page.get_by_label("Diff", exact=True).fill("half a diff")
    page.get_by_text("Drop files").click()
    page.get_by_label("Changed files").set_input_files([file("db.py", AFTER), file("keys.py", f'KEY = "{SECRET}"\n')])
    page.get_by_label("Originals").set_input_files([file("db.py", BEFORE)])
    expect(page.get_by_role("button", name="Remove")).to_have_count(3)
    assert SECRET in page.evaluate(READ_STORAGE)
    title.fill("Find")
    page.reload()
    expect(title).to_have_value("Find")
    press(page, "Clear")
    expect(title).to_have_value("")
    press(page, "Undo")
    page.get_by_text("Paste a diff").click()
    expect(page.get_by_label("Diff", exact=True)).to_have_value("half a diff")
    page.get_by_text("Drop files").click()
    double_click(page.get_by_role("button", name="Review", exact=True))
    expect(page.get_by_label("Decision")).to_contain_text("2 of 2 files reviewed")
    address, kept = page.url, page.evaluate(READ_STORAGE)
    assert "db.execute" in kept and SECRET not in kept

    page.go_back()
    expect(title).to_have_value("Find")
    expect(earlier.get_by_role("listitem")).to_have_count(1)
    page.reload()
    expect(page.get_by_text("Its input held a secret, so it was not kept")).to_be_visible()
    page.go_forward()
    expect(page.get_by_role("heading", name="Find", exact=True)).to_be_visible()
    press(page, "Review another change")
    expect(title).to_have_value("")
    page.get_by_text("Drop files").click()
    expect(page.locator(".picker li")).to_have_count(0)
    title.fill("Next")

    other = page.context.new_page()
    other.goto(server.url)
    other.get_by_label("Title").fill("In another tab")
    expect(earlier.get_by_role("link")).to_have_text(["In another tab", "Find"])
    other.close()
    expect(title).to_have_value("Next")
    check_looks()
    double_click(page.get_by_role("button", name="Remove In another tab"))
    expect(earlier.get_by_role("link")).to_have_text(["Find"])
    press(page, "Delete them now")
    assert page.evaluate(READ_STORAGE) == "[]"
    page.goto(address)
    expect(page.get_by_role("heading", name="This browser does not have that review")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_label("Decision")).to_contain_text("Reject")
    assert "db.execute" in page.evaluate(READ_STORAGE)

    page.add_init_script("const now = Date.now; Date.now = () => now() + 8 * 86400e3")
    page.reload()
    expect(page.get_by_role("heading", name="This browser does not have that review")).to_be_visible()
    assert page.evaluate(READ_STORAGE) == "[]"
    for place, said in (("review?draft=x", "does not have that draft"), ("%", "no page at this address")):
        page.goto(f"{server.url}/#/{place}")
        expect(page.get_by_text(said)).to_be_visible()


def test_a_running_review_outlasts_another_view_and_its_input_a_reload(page, serve, model):  # noqa: F811
    model.script = Answer(hang=True)
    page.goto(serve(reviewers=("openai:m",)).url)
    page.get_by_label("Diff", exact=True).fill(DIFF)
    press(page, "Review")
    model.wait_for_calls(1)
    page.reload()
    expect(page.get_by_text("The review was not finished")).to_be_visible()
    press(page, "Review")
    model.wait_for_calls(2)
    press(page, "Cancel")
    expect(page.get_by_label("Diff", exact=True)).to_be_editable()
    expect(page.locator(".notice")).to_have_count(0)
    assert all(call.abandoned.wait(60) for call in model.calls)

    may_answer = threading.Event()
    model.script = lambda call: may_answer.wait(120) and {"findings": []}
    double_click(page.get_by_role("button", name="Review", exact=True))
    expect(page.get_by_role("status")).to_contain_text("openai:m")
    go_to(page, "Results")
    may_answer.set()
    expect(page.get_by_role("link", name="Review", exact=True)).to_have_attribute("href", re.compile("#/review/"))
    expect(page.get_by_role("heading", name="Results", exact=True)).to_be_visible()
    go_to(page, "Review")
    expect(page.get_by_label("Decision")).to_contain_text("by openai:m")
    assert len(model.calls) == 3


def test_a_server_that_stops_and_comes_back_with_a_token_loses_nothing(page, model):  # noqa: F811
    model.script = Answer(hang=True)
    alert = page.get_by_role("alert")
    with running(reviewers=("builtin", "openai:m")) as first:
        page.goto(first.url)
        page.get_by_label("Diff", exact=True).fill(DIFF)
        press(page, "Review")
        model.wait_for_calls(1)
    expect(alert).to_contain_text("The connection was lost before the review was finished")
    go_to(page, "Results")
    expect(alert).to_contain_text("This view could not be loaded")
    press(page, "Try again")
    expect(alert).to_contain_text("The server did not answer")
    go_to(page, "Review")
    page.get_by_label("openai:m").uncheck()
    with running(urlsplit(first.url).port, token=TOKEN):
        press(page, "Review")
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Continue")
        expect(page.get_by_label("Decision")).to_contain_text("Reject")
        go_to(page, "Results")
        with page.expect_event("load"):
            press(page, "Try again")
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Continue")
        expect(page.get_by_role("heading", name="Results", exact=True)).to_be_visible()
        page.go_back()
        expect(page.get_by_label("Decision")).to_contain_text("Reject")


@pytest.mark.heavy
def test_storage_that_is_full_or_refused_is_said(page, server):
    alert = page.get_by_role("alert")
    page.goto(server.url)
    page.evaluate("""() => {
        const {put} = IDBObjectStore.prototype;
        window.makeRoom = () => void (IDBObjectStore.prototype.put = put);
        IDBObjectStore.prototype.put = () => { throw new DOMException("", "QuotaExceededError") };
    }""")
    page.get_by_label("Diff", exact=True).fill(DIFF)
    expect(alert).to_contain_text("storage is full")
    page.evaluate("makeRoom()")
    press(page, "Save again")
    expect(alert).to_have_count(0)
    assert "db.execute" in page.evaluate(READ_STORAGE)

    page.add_init_script("""for (const name of ["indexedDB", "localStorage"])
        Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError") }})""")
    page.reload()
    press(page, "Try an example")
    press(page, "Review")
    expect(page.get_by_label("Decision")).to_contain_text("Reject")
    expect(alert).to_contain_text("does not let the page store anything")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
