"""Small debugging tasks and repository tasks."""

import re

import pytest
from playwright.sync_api import expect

from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.evals.cases.files import write_tasks
from tests.support.browsing import double_click, press
from tests.support.model_server import ModelServer
from tests.support.playing import holding, open_entry, steps_of, type_at_end
from tests.support.repository_tasks import FIX, PATH, RIGHT, SOURCE, SPECIAL_CASE, WRONG, make_task
from tests.support.sandboxes import sandbox_or_skip
from tests.support.serving import running

MODEL, REPOSITORY = "openai:scripted", "shop-5f3a9c"
SOLUTION = "def double(n):\n    if n < 0:\n        raise ValueError(n)\n    return n * 2\n"
BUGGY = SOLUTION.replace("n * 2", "n + 2")
TESTS = (TaskTest([-1], raises="ValueError"), *(TaskTest([n], 2 * n) for n in range(3, 9)))
SMALL = DebugTask(
    id="double", entry_point="double", description="Doubles.", buggy_code=BUGGY, solution=SOLUTION, tests=TESTS
)


@pytest.fixture(scope="module")
def model():
    with ModelServer() as scripted:
        yield scripted


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    sandbox_or_skip()
    folder = tmp_path_factory.mktemp("debugging")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REVIEWLAB_HOME", str(folder / "home"))
        write_tasks(tasks := folder / "tasks.jsonl", [make_task(folder, {"README.md": "# Shop\r\n"}), SMALL])
        with running(debug_tasks=tasks, reviewers=("builtin", MODEL)) as started:
            yield started


@pytest.fixture(autouse=True)
def _reach_the_model(monkeypatch, model):
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)


def let_the_model_play(page, how="To the end"):
    page.get_by_label("Let an agent play").select_option(MODEL)
    press(page, how)


def outcome_of(page):
    return page.get_by_label("Outcome").get_by_role("heading", level=2)


def test_results_belong_to_the_code_in_the_editor(page, server, check_looks):
    page.goto(f"{server.url}/#/play/debug")
    page.get_by_role("link", name="double").click()
    editor, output = page.get_by_role("textbox", name="Code"), page.get_by_label("Test output")
    type_at_end(page, "# before\n")
    with holding(page, "step"):
        press(page, "Run tests")
        type_at_end(page, "# meanwhile\n")
    expect(output).to_contain_text("The code has changed since these tests ran")
    page.reload()
    expect(editor).to_contain_text("# before# meanwhile")
    expect(output).to_contain_text("had failed")

    visible = server.client().post("/api/debug/reset/double").json()["observation"]["visible_tests"]
    known = [test["args"][0] for test in visible]
    editor.fill(SOLUTION.replace("n * 2", f"n * 2 if n in {known} else 0"))
    double_click(page.get_by_role("button", name="Try as a fix"))
    expect(output).to_contain_text("At least one hidden test fails")
    expect(page.get_by_text("4 attempts left")).to_be_visible()
    check_looks()

    editor.fill(SOLUTION)
    page.get_by_role("button", name="Try as a fix").focus()
    page.keyboard.down("Enter")
    expect(output).to_contain_text("Every test passes")
    page.get_by_role("button", name="Submit").focus()
    page.keyboard.down("Enter")  # still held
    page.keyboard.up("Enter")
    expect(output.locator(".failed")).to_have_count(0)
    type_at_end(page, "broken(")
    expect(output).not_to_contain_text("Every test passes")
    expect(output.locator(".reviewed")).to_have_count(0)
    editor.fill(SOLUTION)
    press(page, "Submit")
    expect(outcome_of(page)).to_have_text("Solved")
    expect(steps_of(page)).to_have_count(4)


def test_a_model_reviews_a_task(page, server, model):
    place = {"path": "routes/admin.py", "line": 20, "category": "vulnerability"}
    model.script = [
        {"action_type": "inspect_diff", "path": "routes/admin.py"},
        "I have no idea.",
        {"action_type": "comment", "text": "The admin role check was removed, so any user can export.", **place},
        {"action_type": "reject"},
    ]
    page.goto(f"{server.url}/#/play/review/easy_auth_001")
    let_the_model_play(page)
    expect(outcome_of(page)).to_have_text("Solved")
    expect(steps_of(page)).to_contain_text([MODEL, "refused", "role check was removed", "Decided to reject"])
    expect(page.get_by_label("Outcome")).to_contain_text("credited It describes the defect.")
    expect(page.locator(".diff-widget .remark")).to_contain_text("role check was removed")


def test_a_models_edits_are_diffs_and_erase_nothing_typed(page, server, model, check_looks):
    attempts = [{"action_type": "fix", "code": code} for code in (BUGGY.replace("+", "-"), SOLUTION)]
    model.script = [*attempts, {"action_type": "submit"}]
    page.goto(f"{server.url}/#/play/debug/double")
    editor, steps = page.get_by_role("textbox", name="Code"), steps_of(page)
    with holding(page, "auto_action"):
        let_the_model_play(page, "One step")
        type_at_end(page, "# mine")
    expect(steps.first.locator(".diff-code-insert")).to_have_text("    return n - 2")
    expect(steps.first).to_contain_text(re.compile("0.20.*The fix failed"))
    expect(page.get_by_text("while you were editing")).to_be_visible()
    press(page, "To the end")
    expect(outcome_of(page)).to_have_text("Solved")
    expect(steps.nth(1).locator(".diff-code-delete")).to_have_text("    return n - 2")
    expect(editor).to_contain_text("n + 2# mine")
    check_looks()
    press(page, "Discard mine")
    expect(editor).to_contain_text("n * 2")


def test_a_person_fixes_a_repository(page, server, check_looks):
    page.goto(f"{server.url}/#/play/debug/{REPOSITORY}")
    editor, output, steps = page.get_by_role("textbox", name="Code"), page.get_by_label("Test output"), steps_of(page)
    expect(page.get_by_label("The bug report")).to_contain_text("too low")
    press(page, "Folder tests/")
    open_entry(page, "File tests/test_cart.py")
    expect(editor).to_contain_text("test_total")
    expect(editor).not_to_contain_text("test_large_order")
    open_entry(page, "File README.md")
    expect(editor).to_contain_text("# Shop")
    type_at_end(page, "A note.\n")
    page.get_by_label("Search the files").fill("def total")
    page.keyboard.press("Enter")
    open_entry(page, f"{PATH}:4 def total")
    expect(editor).to_contain_text(WRONG)
    editor.fill(SOURCE.replace(RIGHT, SPECIAL_CASE["new_text"]))
    page.get_by_label("Command", exact=True).fill("echo made > made.txt; cat -v README.md")
    page.reload()
    expect(editor).to_contain_text("3 if prices")
    expect(page.get_by_text("unsaved", exact=True)).to_have_count(2)
    expect(steps).to_have_count(0)

    press(page, "Run")
    expect(page.get_by_label("Commands")).to_contain_text("# Shop^M A note.^M")
    expect(steps).to_contain_text(["Edit README.md", f"Edit {PATH}", "made.txt added"])
    expect(page.get_by_role("button", name="File made.txt")).to_be_visible()
    press(page, "Try as a fix")
    expect(output).to_contain_text("At least one hidden test fails")
    check_looks()
    editor.fill(SOURCE)
    expect(output).to_contain_text("stale")
    press(page, "Save")
    open_entry(page, "The diff so far")
    expect(page.get_by_label("Workspace").locator(".diff-code-delete")).to_contain_text(WRONG)
    expect(output).to_contain_text("stale")
    episode = re.search(r"episode=\w+", page.url)[0]
    server.client().post(f"/api/debug/reset/double?{episode}")  # the server no longer has this page's episode
    press(page, "Submit")
    press(page, "Resume")
    press(page, "Submit")
    expect(outcome_of(page)).to_have_text("Solved")
    expect(steps).to_have_count(6)
    open_entry(page, "File made.txt")
    expect(editor).to_have_text("made")


def test_files_are_added_and_deleted_and_each_language_is_highlighted(page, server):
    page.goto(f"{server.url}/#/play/debug/{REPOSITORY}")
    editor, steps = page.get_by_role("textbox", name="Code"), steps_of(page)
    for path, keyword in {"A.java": "class", "a.go": "package", "a.ts": "interface", "./web/a.js": "const"}.items():
        page.get_by_label("Add a file").fill(path)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name=f"{path.removeprefix('./')} new")).to_be_visible()
        editor.fill(f"{keyword} shop")
        expect(editor.locator(".tok-keyword")).to_have_text(keyword)
        if keyword != "const":
            press(page, "Discard")
    open_entry(page, "File README.md")
    press(page, "Delete file")
    page.reload()
    expect(page.get_by_text("This file will be deleted")).to_be_visible()
    expect(page.get_by_text("unsaved", exact=True)).to_have_count(2)
    page.get_by_label("Command", exact=True).fill("cat web/a.js README.md")
    press(page, "Run")
    expect(page.get_by_label("Commands")).to_contain_text(re.compile("const shop.*README.md: No such file", re.S))
    expect(steps).to_contain_text(["Created web/a.js", "Delete README.md", "Run cat"])
    expect(page.get_by_role("button", name="File README.md")).to_have_count(0)
    open_entry(page, "File web/a.js")
    expect(editor).to_have_text("const shop")


@pytest.mark.heavy
def test_a_model_fixes_a_repository_beside_a_draft(page, server, model):
    model.script = [
        {"action_type": "view", "path": PATH},
        {"action_type": "edit", **FIX},
        {"action_type": "submit"},
    ]
    page.goto(f"{server.url}/#/play/debug/{REPOSITORY}")
    press(page, "Folder shop/")
    open_entry(page, f"File {PATH}")
    type_at_end(page, "# mine")
    expect(page.get_by_label("Let an agent play").get_by_role("option")).to_have_text([MODEL])
    let_the_model_play(page)
    expect(outcome_of(page)).to_have_text("Solved")
    expect(steps_of(page)).to_contain_text([f"View {PATH}", f"{RIGHT} - discount", "pass every required test"])
    expect(page.get_by_role("textbox", name="Code")).to_contain_text("# mine")
