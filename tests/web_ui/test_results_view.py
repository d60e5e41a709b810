import subprocess

from playwright.sync_api import expect


def test_results_go_from_nothing_to_plots_and_single_cases(page, serve, check_looks):
    def make_and_look_again(*arguments):
        expect(page.locator(".empty pre")).to_have_text(" ".join(["reviewlab", *arguments[:2]]))
        subprocess.run(["reviewlab", *arguments, "--workers", "1"], check=True, capture_output=True)
        page.get_by_role("button", name="Look again").click()

    page.goto(f"{serve().url}/#/results")
    make_and_look_again("bench", "run", "--max-cases", "12")
    expect(page.get_by_role("img", name="Plot: Scores").locator("circle").first).to_be_visible()
    expect(page.get_by_role("columnheader", name="flag everything")).to_be_visible()
    cases = page.get_by_role("region", name="Cases")
    expect(cases.locator("details")).to_have_count(12)
    cases.get_by_text("1 matched").first.click()
    expect(cases.locator("[open] .facts").first).to_contain_text("matched: ")
    check_looks()

    page.get_by_text("Training").click()
    make_and_look_again("env", "train", "--episodes", "20", "--task", "easy_auth_001")
    expect(page.get_by_role("figure")).to_contain_text("After 20 episodes")
    expect(page.get_by_role("img", name="Plot").get_by_text("Reward")).to_be_visible()


def test_a_demonstration_says_why_it_has_no_results(page, serve):
    page.goto(f"{serve(public=True).url}/#/results")
    expect(page.get_by_role("heading", name="A demonstration keeps no results")).to_be_visible()
