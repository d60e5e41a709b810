"""The workflows that `reviewlab install github` writes, under the real linters."""

import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
import yaml

from reviewlab.cli.integrations import install
from reviewlab.core.errors import ReviewlabError
from tests.integrations.bot.scene import ROOT
from tests.integrations.install.test_ci_files import COMMIT, URL
from tests.integrations.install.test_installing import run
from tests.support.tools import installed, run_installer

ON_GITHUB = f"git@github.com:acme/reviewlab.git@{COMMIT}"
SOURCES = [ON_GITHUB, f"{URL}@{COMMIT}", "https://example.com/reviewlab-1-py3-none-any.whl"]
TESTS = ["--test-command", "pytest -q -k 'a: b' # c", "--setup-command", "pip install .\npip install pytest"]
PANEL = ["--with", "builtin, anthropic:a,classifier:b/c,openai:d"]


@pytest.fixture
def variants(repo):
    """Each variant's workflow, by its flags. All of them are left in the repository."""
    folder, texts = repo.root / ".github/workflows", {}
    for source, flags in product(SOURCES, ([], ["--fail-on", "never"], TESTS[:2], TESTS, PANEL)):
        run(install, repo, "github", "--source", source, *flags)
        texts[source, *flags] = (folder / "review.yml").read_text()
    repo.write({f".github/workflows/variant-{number}.yml": text for number, text in enumerate(texts.values())})
    repo.write({"action.yml": (ROOT / "action.yml").read_text()})
    return texts


def test_only_a_commit_on_github_is_an_action_and_every_variant_passes_zizmor(repo, variants):
    steps = {flags: yaml.safe_load(text)["jobs"]["bot"]["steps"][1:] for flags, text in variants.items()}
    setup, action = steps[ON_GITHUB, *TESTS]
    assert (action["uses"], action["with"]["test-command"]) == (f"acme/reviewlab@{COMMIT}", TESTS[1])
    assert setup["run"].endswith(TESTS[3] + "\n")
    setup, sandbox, *others = steps[SOURCES[1], *TESTS]
    assert "apparmor_restrict_unprivileged_userns=0" in sandbox["run"]
    assert "uses" not in str(others)
    assert setup["if"] == "github.event_name == 'pull_request' || github.event_name == 'merge_group'"
    for source in SOURCES:
        *others, review = steps[source, *PANEL]
        assert review["env"]["ANTHROPIC_API_KEY"] == "${{ secrets.ANTHROPIC_API_KEY }}" and "secrets" not in str(others)
        assert "OPENAI_API_KEY" in review["env"] and "builtin,anthropic:a,classifier:b/c,openai:d" in str(review)
        assert "secrets" not in str(steps[source,])
    zizmor = Path(sys.executable).with_name("zizmor")
    subprocess.run([zizmor, "--offline", "--strict-collection", repo.root], check=True)


@pytest.mark.parametrize("panel", ["claude", "anthropic", "builtin:x", "openai:${{ secrets.X }}"])
def test_a_reviewer_that_the_job_cannot_run_is_refused(repo, panel):
    with pytest.raises(ReviewlabError, match="reviewer"):
        run(install, repo, "github", "--source", ON_GITHUB, "--with", panel)


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("micromamba"), reason="actionlint is installed with micromamba")
def test_every_variant_and_the_action_pass_actionlint(repo, variants):
    def create(folder):
        run_installer(
            "micromamba", "create", "-y", "-p", folder / "env", "-c", "conda-forge", "actionlint", "shellcheck"
        )

    programs = installed("actionlint", "1", create) / "env/bin"
    # actionlint reads an action's own file only through a workflow that uses it by path.
    repo.write({".github/workflows/local.yml": variants[ON_GITHUB, *TESTS].replace(f"acme/reviewlab@{COMMIT}", "./")})
    subprocess.run([programs / "actionlint", "-shellcheck", programs / "shellcheck"], cwd=repo.root, check=True)
    subprocess.run([programs / "shellcheck", ROOT / "scripts/action"], check=True)
