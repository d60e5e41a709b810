import pytest

from reviewlab.sandbox.options import SandboxOptions
from reviewlab.settings.validation import build
from tests.support.github import FakeGitHub
from tests.support.java_projects import MAVEN, PRICES, TEST, checking, prices, require
from tests.support.manual import read, walk
from tests.support.sandboxes import sandbox_or_skip
from tests.support.triplets import Triplets


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path) as github:
        shop = github.create("acme/shop", MAVEN | {PRICES: prices("price"), TEST: checking("true")})
        pull = shop.open_pull({PRICES: prices("price - 10")})
        pull.comment(PRICES, 6, "Stop at zero.")
        pull.push({PRICES: prices("Math.max(price - 10, 0)"), TEST: checking("Prices.discounted(3) == 0")})
        pull.merge()
        yield github


def test_mining_without_builds(tmp_path, github):
    printed = walk("mining-github.md", tmp_path, env=github.environment)
    assert "1  Valid PR! But wasn't built.\nWrote 1 triplet and 0 failures to dataset.json." in printed


@pytest.mark.heavy
def test_mining_with_builds(tmp_path, github, monkeypatch):
    sandbox_or_skip()
    require("maven", monkeypatch)
    printed = walk("mining-github.md", tmp_path, env=github.environment, slow=True)
    assert "1 of 1 fit to mine" in printed
    assert "1  Valid PR!\n" in printed


def test_curating_exporting_and_scoring(tmp_path):
    sandbox_or_skip()
    Triplets(tmp_path).add(selection=None)
    (tmp_path / "dataset").mkdir()
    (tmp_path / "archives").rename(tmp_path / "dataset/archives")
    answering = {"-m refinement": "-m refinement <<<$'y\\ny'"}
    installed = {"curated.json answers.json": "curated.json answers.json --test-command pytest"}
    printed = walk("crab.md", tmp_path, replace=answering | installed)
    assert "1 of 1 judged, 1 suggesting a change, 1 addressed" in printed
    assert "Wrote 1 pull request to output_with_context.zip" in printed
    assert "2 tests passed, and 1 did not before" in printed
    assert "Saved the submission to comments.json" in printed


def test_the_sandboxs_options_are_as_listed():
    rows = [line.split("|") for line in read("sandbox.md").splitlines() if line.startswith("| `")]
    listed = {name.split("`")[1]: int(default) for _, name, default, _ in rows}
    assert len(listed) == 5
    assert build(SandboxOptions, listed) == SandboxOptions()
