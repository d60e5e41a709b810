"""Mine, curate, export and score, with real builds and real coverage."""

import json
import zipfile

import pytest

from tests.support.java_projects import GRADLE, MAVEN, PRICES, TEST, checking, prices, require
from tests.support.sandboxes import sandbox_or_skip

# A test that fails if it is given the token or a way out.
IS_CUT_OFF = (
    'System.getenv().values().stream().noneMatch(x -> x.contains("fake-token")) && java.util.Collections.list('
    'java.net.NetworkInterface.getNetworkInterfaces()).stream().allMatch(x -> x.getName().equals("lo"))'
)


@pytest.mark.parametrize(
    ("system", "build"),
    [("maven", MAVEN), pytest.param("gradle", GRADLE, marks=pytest.mark.heavy)],
    ids=["maven", "gradle"],
)
def test_from_pull_request_to_score(workspace, github, monkeypatch, system, build):
    sandbox_or_skip()
    require(system, monkeypatch)
    shop = github.create("acme/shop", build | {PRICES: prices("price"), TEST: checking("true")}, private=True)
    pull = shop.open_pull({PRICES: prices("price - 10")}, title="Give a discount")
    pull.comment(PRICES, 6, "This goes negative for cheap items. Stop at zero.")
    revised = "// Prices never fall below zero.\n" + prices("Math.max(price - 10, 0)")
    pull.push({PRICES: revised, TEST: checking(IS_CUT_OFF, "Prices.discounted(3) == 0")})
    shop.commit({"NOTES": "Upstream moved on.\n"})
    pull.merge("squash")

    assert "acme/shop#1, as revised: running the tests" in workspace.mine().stderr
    [entry] = workspace.entries()
    about, facts = entry["metadata"], entry["reviewlab"]
    assert (about["reason_for_failure"], about["last_cmd_error_msg"]) == ("Valid PR!", "")
    assert (about["build_system"], about["is_covered"], facts["revised_lines"]) == (system, True, {"7": "covered"})
    assert entry["files"][PRICES]["coverage"] == {"jacoco.xml": 33.33}
    assert [facts["builds"][state]["tests"] for state in ("reviewed", "revised")] == [{"passed": 1}, {"passed": 2}]

    workspace.run("cases", "curate", "-o", "curated.json", "-m", "refinement", stdin=b"y\ny\n")
    workspace.run("cases", "export", "curated.json", "-t", "code_refinement", "-a", "dataset/archives")
    with zipfile.ZipFile(workspace.folder / "output_with_context.zip") as tasks:
        assert set(tasks.namelist()) == {"code_refinement_input.json", f"context/{about['id']}.tar.gz"}

    def score(task):
        workspace.run("cases", "export", "curated.json", "-t", task, "--references", "-o", "answers.json")
        return json.loads(workspace.run("bench", "score", "curated.json", "answers.json", "--format", "json").stdout)

    comment, refinement = (score(task)["results"][about["id"]] for task in ("comment_gen", "code_refinement"))
    assert (comment["max_bleu_score"], comment["distance"], comment["solved"]) == (100, 0, True)
    assert (refinement["solved"], refinement["fail_to_pass"]) == (True, ["app:app.PricesTest#t1"])
