import re

from playwright.sync_api import expect

from reviewlab.envs.debug.tasks import BUNDLED_FILE
from reviewlab.evals.cases.files import read_tasks
from tests.support.samples import HOSTILE_MARKUP
from tests.support.sandboxes import sandbox_or_skip


def press(page, name):
    page.get_by_role("button", name=name).click()


def pick(page, task_id):
    page.get_by_label("Find a task").fill(task_id)
    press(page, task_id)


def test_a_person_reviews_a_task_and_an_agent_plays_it_again(page, server, check_looks):
    page.goto(f"{server.url}/#/play")
    pick(page, "easy_auth_001")
    press(page, "Diff of routes/admin.py")
    steps = page.get_by_role("region", name="Steps").get_by_role("listitem")
    expect(steps.first).to_contain_text("+0.")
    page.locator(".diff-code-delete").last.click()
    expect(page.get_by_label("Side")).to_have_value("old")
    page.keyboard.type(HOSTILE_MARKUP)
    check_looks()
    press(page, "Add comment")
    expect(page.locator(".diff-widget .remark")).to_contain_text(f"{HOSTILE_MARKUP}old line")
    press(page, "File routes/admin.py")
    expect(steps).to_have_count(3)
    press(page, "Diff of routes/admin.py")
    press(page, "Approve")
    outcome = page.get_by_label("Outcome")
    expect(outcome).to_contain_text("Not solved")
    expect(outcome).to_contain_text("missed")
    expect(steps).to_have_count(4)  # the second look at the diff was no step
    expect(page.locator("main img, main script")).to_have_count(0)
    check_looks()

    press(page, "Start again")
    press(page, "One step")
    expect(steps).to_have_count(1)
    press(page, "To the end")
    expect(outcome.get_by_role("heading")).to_have_text("Solved")


def test_a_replacement_is_checked_against_the_right_code(page, server, check_looks):
    page.goto(f"{server.url}/#/play")
    pick(page, "medium_null_001")
    outcome, field = page.get_by_label("Outcome"), page.get_by_label("Replacement", exact=True)
    for guard, verdict in [("member", "is not the known fix"), ("member.email", "restores the right code")]:
        press(page, re.compile(r"Diff of .*notifications"))
        page.locator(".diff-code-insert", has_text="recipient = member.email").click()
        press(page, "Suggest a fix")
        expect(field).to_have_value(re.compile(r"^ +recipient = member\.email\.strip\(\)\.lower\(\)$"))
        field.fill(code := f"recipient = member.email.strip().lower() if {guard} else None")
        check_looks()
        press(page, "Add comment")
        expect(page.locator(".diff-widget .remark pre")).to_have_text(code)
        press(page, "Reject")
        expect(outcome).to_contain_text(f"its replacement {verdict}")
        expect(outcome.get_by_role("heading")).to_have_text("Not solved" if guard == "member" else "Solved")
        outcome.get_by_text("The known fix", exact=True).click()
        expect(outcome.locator("details pre")).to_contain_text("if member.email:")
        check_looks()
        press(page, "Start again")


def test_an_upload_is_played_by_keyboard_and_deleted(page, server):
    page.goto(f"{server.url}/#/play")
    page.get_by_text("Your own files").click()
    upload = {"name": "cart.py", "mimeType": "text/plain", "buffer": "total = 1\r\nprint(total)\r\n".encode("utf-16")}
    page.get_by_label("Changed files").set_input_files([upload])
    page.get_by_label("Title").fill("My cart")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Diff of cart.py").press("Enter")
    page.get_by_role("button", name="Comment").press("Enter")
    page.keyboard.type("`total` is always 1")
    for key in ("Tab", "Tab", "Tab", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".diff-line:has-text('print(total)') + tr")).to_contain_text("total is always 1")
    page.get_by_role("button", name="Reject").press("Enter")
    expect(page.get_by_label("Outcome").get_by_role("heading")).to_have_text("Coverage")
    press(page, "All tasks")
    page.get_by_role("radiogroup").get_by_text("Review").click()
    press(page, "Delete My cart")
    expect(page.get_by_text("My cart")).to_have_count(0)


def test_a_program_is_fixed_in_the_editor(page, server, check_looks):
    sandbox_or_skip()
    task = next(iter(read_tasks(BUNDLED_FILE)))
    page.goto(f"{server.url}/#/play")
    page.get_by_text("Debugging").click()
    pick(page, task.id)
    press(page, "Run tests")
    output = page.get_by_label("Test output")
    expect(output.locator(".failed").first).to_be_visible()
    check_looks()
    page.get_by_role("textbox", name="Code").fill(task.solution)
    press(page, "Try as a fix")
    expect(output.locator(".failed")).to_have_count(0)
    press(page, "Submit")
    expect(page.get_by_label("Outcome").get_by_role("heading")).to_have_text("Solved")
