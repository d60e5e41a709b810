import itertools

import pytest
from playwright.sync_api import expect

from reviewlab.envs.agents.checkpoint import Checkpoint, CurvePoint, default_checkpoint
from tests.evals.bench.bench_scene import SAID, bench, pairs, saved_run
from tests.support.samples import HOSTILE_MARKUP

RIGHT = [{"path": "mean.py", "line": 2, "text": SAID}]


def test_a_first_run_is_scored_beside_the_baselines_and_explained(page, serve, check_looks):
    page.goto(f"{serve().url}/#/results")
    expect(page.locator(".empty pre")).to_have_text("reviewlab bench run")
    bench("run", "--max-cases", 6, "--workers", 1)
    page.get_by_role("button", name="Look again").click()
    expect(page.get_by_label("Runs").get_by_role("link")).to_contain_text("%6 cases of the bundled set")
    expect(page.get_by_label("Against the baselines")).to_contain_text("Too few cases")

    chart, table = page.get_by_role("figure", name="Scores"), page.get_by_label("Table of scores")
    expect(chart.get_by_role("img", name="say nothing 0.0%, flag everything 100.0%")).to_have_count(2)
    chart.get_by_text("Recall", exact=True).click()
    expect(chart.get_by_text("Of the labels that have a text")).to_be_visible()
    table.locator("summary", has_text="False alarms").press("Enter")
    expect(table.get_by_text("the share with any finding")).to_be_visible()
    row = table.get_by_role("row", name="False blocks")
    expect(row.get_by_role("cell")).to_have_text(["0.0% (0.0% to 70.8%)", "0.0%", "100.0%"])
    page.get_by_text("Category", exact=True).click()
    page.reload()
    expect(page.get_by_text("The clean cases count under each")).to_be_visible()
    expect(row.last.get_by_role("cell").last).to_be_visible()
    expect(table.get_by_role("columnheader")).to_contain_text(["builtin", "say nothing", "flag everything"])
    check_looks()


def test_filters_and_cases_have_addresses_and_a_case_shows_its_code(page, serve, tmp_path, check_looks):
    cases = pairs(60)
    stray = {"path": "mean.py", "line": 1, "text": HOSTILE_MARKUP}
    saved_run(tmp_path, "mute", cases, {case["id"]: [] for case in cases})
    answers = {case["id"]: RIGHT if case["id"].startswith("bad") else [] for case in cases}
    saved_run(tmp_path, "sharp", cases, answers | {"bad8": [stray], "bad9": []})
    page.goto(f"{serve(results=tmp_path).url}/#/results")
    expect(page.get_by_label("Runs").get_by_role("link")).to_contain_text(
        ["F1: 97.5%120 cases of cases.jsonl", "F1: 0.0%"]
    )
    expect(page.get_by_label("Against the baselines")).to_contain_text("sharp did better than “flag everything” on F1")
    page.get_by_label("Compare with").select_option(index=1)
    expect(page.get_by_label("Against the other run")).to_contain_text("97.5% against 0.0%. The difference is clear")
    expect(page.get_by_label("Table of differences").get_by_role("row", name="Recall")).to_contain_text("+96.7 (")
    page.go_back()

    listed, case = page.get_by_role("region", name="Cases"), page.get_by_role("region", name="Case", exact=True)
    listed.get_by_role("button", name="Next").click()
    expect(listed).to_contain_text("51 to 100 of 120 cases")
    expect(listed.get_by_role("link").last).to_contain_text("mean.py")  # a clean case has nothing else to show
    listed.get_by_text("Missed 2").click()
    page.reload()
    expect(listed.get_by_role("link")).to_contain_text(["bad8", "bad9"])
    expect(listed.get_by_role("link").first).to_be_in_viewport()
    listed.get_by_role("link", name="bad8").click()
    page.reload()
    expect(case.locator(".diff-line:has-text('return sum') + tr")).to_contain_text("Missed label mean divides by zero")
    case.get_by_role("button", name="False finding").click()
    expect(page.locator(".remark:focus")).to_contain_text("False finding")
    expect(case.locator(".diff-line:has-text('def mean') + tr")).to_contain_text(f"False finding {HOSTILE_MARKUP}")
    check_looks()

    (tmp_path / "cases.jsonl").unlink()
    case.get_by_role("link", name="Next case").click()
    expect(case.get_by_role("status").filter(has_text="cannot be shown")).to_contain_text("no longer at")
    expect(case).to_contain_text("Missed label mean divides by zero")
    page.go_back()
    page.go_back()
    expect(listed.get_by_role("link", name="bad8")).to_be_focused()
    listed.get_by_label("Search").press_sequentially("bad9")
    expect(listed.get_by_role("link")).to_have_count(1)
    page.go_back()
    expect(listed.get_by_role("link")).to_have_count(2)
    page.goto(page.url.partition("#")[0] + "#/results/gone")
    expect(page.get_by_role("heading", name="There is no such run")).to_be_visible()


def test_no_label_of_a_learning_curve_overlaps_another_even_where_the_lines_meet(page, serve, check_looks):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{serve().url}/#/results")
    page.get_by_text("Training").click()
    expect(page.locator(".empty pre")).to_have_text("reviewlab env train")
    curve = [CurvePoint(episodes=50_000 * at, reward=0.1, solve_rate=0.1, exploration=0.1) for at in range(1, 9)]
    Checkpoint("review", "1", 0, curve=curve).save(default_checkpoint("review"))
    page.reload()
    figure = page.get_by_role("figure")
    expect(figure).to_contain_text("After 400,000 episodes")
    expect(figure.locator("summary")).to_have_text(["Reward", "Solved", "Exploration"])
    expect(figure.locator("text", has_text="Episodes")).to_be_visible()
    boxes = figure.locator("text, summary").evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")
    for one, other in itertools.permutations(boxes, 2):
        assert not all(one[a] < other[b] and other[a] < one[b] for a, b in (("left", "right"), ("top", "bottom")))
    check_looks()


def test_a_demonstration_says_why_it_has_no_results(page, serve):
    page.goto(f"{serve(public=True).url}/#/results")
    expect(page.get_by_role("heading", name="A demonstration keeps no results")).to_be_visible()


@pytest.mark.heavy
def test_the_missed_filter_reaches_the_last_case_of_a_long_run(page, serve, tmp_path):
    cases = pairs(600)
    answers = {case["id"]: RIGHT if case["id"].startswith("bad") else [] for case in cases}
    saved_run(tmp_path, "sharp", cases, answers | {"bad599": [], "bad99": []})  # last in the file, and by name
    page.goto(f"{serve(results=tmp_path).url}/#/results")
    listed = page.get_by_role("region", name="Cases")
    listed.get_by_text("Missed 2").click()
    expect(listed.get_by_role("link")).to_contain_text(["bad599", "bad99"])
