"""Each way in which a build can end, with real tools. The quick test of Maven is in `test_chain.py`."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.github import Reply
from tests.support.java_projects import GRADLE, MAVEN, PRICES, TEST, checking, prices, require
from tests.support.sandboxes import sandbox_or_skip

REACHING = checking("Prices.discounted(1) >= 0")
OWN_JACOCO = """<plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId>
<version>0.8.12</version><executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions>
</plugin></plugins>"""
CART = """def total(prices):
    return sum(
        prices
    )


def unused():  # pragma: no cover
    return %s
"""


@pytest.fixture(autouse=True)
def needs_a_sandbox():
    sandbox_or_skip()


def review(project, path, line, submitted, revised):
    """Each pull request starts from the first commit, and is marked as merged without changing `main`."""
    pull = project.open_pull(submitted)
    pull.comment(path, line, "Fix this")
    pull.state, pull.merge_commit = "closed", pull.push(revised)


def outcomes(workspace):
    return [(x["metadata"]["reason_for_failure"], x["reviewlab"]["coverage"]) for x in workspace.entries()]


@pytest.mark.heavy
def test_maven(workspace, github, monkeypatch):
    require("mvn", monkeypatch)
    pom = MAVEN["pom.xml"].replace("</plugins>", OWN_JACOCO).replace("-Xmx64m", "${argLine} -Xmx64m")
    wrapper = '#!/bin/sh\r\nexport BY_WRAPPER=1\r\nexec mvn "$@"\r\n'
    tests = checking("Prices.discounted(1) >= 0", 'System.getenv("BY_WRAPPER") != null')
    shop = github.create("acme/shop", MAVEN | {"pom.xml": pom, "mvnw": wrapper, PRICES: prices("1"), TEST: tests})
    submitted = {PRICES: prices("2")}
    review(shop, PRICES, 10, {PRICES: prices("broken")}, {PRICES: prices("3")})
    review(shop, PRICES, 4, submitted, {PRICES: prices("3")})
    review(shop, PRICES, 6, submitted, {PRICES: prices("missing")})
    review(shop, PRICES, 6, submitted, {PRICES: prices("-1")})
    review(shop, PRICES, 6, submitted, {TEST: checking('System.getenv("JAVA_TOOL_OPTIONS") == null')})
    workspace.mine("--max-workers", "2")
    assert outcomes(workspace) == [
        ("Valid PR! But not covered :(", "missed"),
        ("Valid PR! But not covered :(", "not executable"),
        ("Failed to compile", "unknown"),
        ("Failed to test", "unknown"),
        ("No coverage report was found", "unknown"),
    ]
    entries = workspace.entries()
    assert entries[0]["reviewlab"]["builds"]["reviewed"]["result"] == "Failed to compile"
    assert entries[2]["metadata"]["last_cmd_error_msg"].startswith(f"{PRICES}:6: cannot find symbol")
    assert [entry["metadata"]["is_covered"] for entry in entries] == [False, False, None, None, None]


@pytest.mark.heavy
def test_a_real_gradle_wrapper(workspace, github, monkeypatch, tmp_path):
    """Its distribution is served by the fake, which counts as a mirror, and no other Gradle is on PATH."""
    with monkeypatch.context() as patch:
        require("gradle", patch)
        gradle = Path(shutil.which("gradle")).resolve()
    archive = shutil.make_archive(tmp_path / "gradle", "zip", gradle.parents[2], gradle.parents[1].name)
    github.fail("gradle-bin.zip", Reply(200, Path(archive).read_bytes()))
    shop = github.create("acme/shop", GRADLE | {PRICES: prices("1"), TEST: REACHING, ".gitignore": ".gradle\nbuild\n"})
    options = ["--gradle-distribution-url", f"{github.url}/gradle-bin.zip", "--no-validate-url", "--no-daemon"]
    env = os.environ | {"GRADLE_USER_HOME": str(tmp_path / "gradle-home")}
    subprocess.run([gradle, "--offline", "wrapper", *options], cwd=shop.root, env=env, check=True)
    shop.commit()
    review(shop, PRICES, 10, {PRICES: prices("2")}, {PRICES: prices("3")})
    workspace.mine(env={"PIP_INDEX_URL": github.url})
    assert outcomes(workspace) == [("Valid PR! But not covered :(", "missed")]


@pytest.mark.heavy
def test_python(workspace, github):
    settings = """[build-system]\nrequires = ["setuptools"]\n[project]\nname = "cart"\nversion = "1"
[project.optional-dependencies]\ntest = ["six"]\n[tool.pytest.ini_options]\naddopts = "--cov=cart"\n"""
    test = "import six\nfrom cart import total\n\ndef test_total():\n    assert total([1]) == 1\n"
    files = {"pyproject.toml": settings, "src/cart.py": CART % 1, "tests/test_cart.py": test}
    shop = github.create("acme/shop", files)
    review(shop, "src/cart.py", 3, {"src/cart.py": CART % 2}, {"src/cart.py": CART % 3})
    review(shop, "src/cart.py", 8, {"src/cart.py": CART % 2}, {"src/cart.py": CART % 3})
    review(shop, "src/extra.py", 1, {"src/extra.py": "x = 1\n"}, {"src/extra.py": None, "src/spare.py": "x = 1\n"})
    workspace.mine("--max-workers", "2")
    assert outcomes(workspace) == [("Valid PR!", "covered"), *[("Valid PR! But not covered :(", "missed")] * 2]


def test_projects_that_cannot_be_built(workspace, github):
    shop = github.create("acme/shop", {"README": ""})
    review(shop, "A.java", 1, {"A.java": "class A {}\n"}, {"A.java": "final class A {}\n"})
    review(shop, "a.py", 1, {"a.py": "x = 1\n"}, {"a.py": "x = 2\n"})
    workspace.mine("--no-build")
    assert outcomes(workspace) == [("Valid PR! But wasn't built.", "unknown")] * 2
    workspace.mine("--max-workers", "2")
    assert outcomes(workspace) == [
        ("Couldn't find the build file in the directory", "unknown"),
        ("No tests found", "unknown"),
    ]


def test_in_an_image_only_the_downloads_have_a_network(workspace, github, tmp_path):
    """No engine is run: a stand-in notes how it was called."""
    (engine := tmp_path / "bin/docker").parent.mkdir()
    engine.write_text(
        f'#!/bin/sh\n[ "$1" = run ] || exit 0\necho $* >>{tmp_path}/calls\n'
        "printf 'reviewlab: started\\nreviewlab: exit 0\\n' >&2; read -r _\n"
    )
    engine.chmod(0o755)
    (settings := tmp_path / "settings.toml").write_text('[sandbox]\nengine = "docker"\nnetwork = true\n')
    shop = github.create("acme/shop", MAVEN | {PRICES: prices("1")})
    review(shop, PRICES, 6, {PRICES: prices("2")}, {PRICES: prices("3")})
    workspace.mine("--docker", "--config", settings, env={"PATH": f"{engine.parent}:{os.environ['PATH']}"})
    calls = (tmp_path / "calls").read_text().splitlines()
    assert all(" reviewlab-maven " in call and github.token not in call for call in calls)
    tests = [call for call in calls if "-Djacoco.skip=true test" in call]
    assert (len(tests), tests) == (2, [call for call in calls if "--network=none" in call])


ON_RAY = """
import pathlib, sys
from tests.support.github import FakeGitHub
from tests.support.repo import run_reviewlab

with FakeGitHub(here := pathlib.Path.cwd()) as github:
    shop = github.create("acme/shop", {"test_a.py": "import a\\ndef test_a():\\n    assert a.f()\\n"})
    pull = shop.open_pull({"a.py": "def f():\\n    return 1\\n"})
    pull.comment("a.py", 2, "Two")
    pull.push({"a.py": "def f():\\n    return 2\\n"})
    pull.merge()
    options = ("--ray", sys.argv[1], "--no-sandbox")
    print(run_reviewlab("mine", "github", "list.csv", *options, cwd=here, env=github.environment).stderr)
"""


@pytest.mark.heavy
def test_on_ray(workspace, ray_namespace, two_nodes):
    """There is no network to install pytest from, so the nodes' own Python serves."""
    (python := ray_namespace.home / "bin/python3").write_text(f"#!{sys.executable}\n")
    python.chmod(0o755)
    run = ray_namespace.run("-c", ON_RAY, two_nodes.address, cwd=workspace.folder)
    assert "acme/shop#1: Valid PR! [0 left]" in run.stdout, run.stdout + run.stderr


def table(workspace):
    with (workspace.folder / "repos.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_screening_removes_only_its_own_clones_and_resumes(workspace, github):
    workspace.list("name;stars\nacme/shop;3\nacme/mine;2\nacme/gone;1\n")
    github.create("acme/shop", {"README": ""})
    (mine := github.create("acme/mine", {"README": ""})).git(
        "clone", "-q", mine.root, workspace.folder / "results/acme/mine"
    )
    assert "0 of 3 fit to mine" in workspace.run("mine", "repos", "list.csv").stdout
    assert [(row["stars"], row["cloned_successfully"], row["error_msg"][:22]) for row in table(workspace)] == [
        ("3", "True", "Couldn't find the buil"),
        ("2", "True", "Couldn't find the buil"),
        ("1", "False", "The repository is gone"),
    ]
    assert [path.name for path in (workspace.folder / "results/acme").iterdir()] == ["mine"]
    first = table(workspace)
    github.requests.clear()
    counts = json.loads(workspace.run("mine", "repos", "list.csv", "--format", "json").stdout)
    assert (table(workspace), github.requests, counts["repositories"], counts["fit"]) == (first, [], 3, 0)
    github.create("acme/gone", {"README": ""})
    progress = workspace.run("mine", "repos", "list.csv", "--retry-failed").stderr
    assert "acme/gone: cloning\n[3/3] acme/gone: Couldn't find the build file" in progress
    assert "cannot be added to" in workspace.run("mine", "repos", "list.csv", "-o", "list.csv", code=2).stderr


@pytest.mark.heavy
def test_screening_builds_the_newest_commit(workspace, github, monkeypatch):
    require("mvn", monkeypatch)
    shop = github.create("acme/shop", MAVEN | {PRICES: prices("1"), TEST: REACHING})
    columns = ("build_system", "detected_source_of_tests", "n_tests_with_grep", "n_tests_failed", "good_repo_for_crab")
    workspace.run("mine", "repos", "list.csv")
    assert [table(workspace)[0][column] for column in columns] == ["maven", "./app/src/test", "1", "0", "True"]
    shop.commit({TEST: checking("true", "false")})
    workspace.run("mine", "repos", "list.csv", "--refresh")
    assert [table(workspace)[0][column] for column in columns] == ["maven", "./app/src/test", "2", "1", "False"]
