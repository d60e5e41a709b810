"""action.yml, its script and the workflow to copy."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.bot.scene import ROOT, faulty
from tests.support.tools import installed, run_installer

WORKFLOW = ROOT / "examples/workflow.yml"
PLACEHOLDER = "FILL-IN-OWNER/reviewlab@FILL-IN-COMMIT"


def run_action(scene, temp, **inputs):
    variables = scene.variables() | {"GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(temp)} | inputs
    command = ["bash", ROOT / "scripts/action"]
    return subprocess.run(command, cwd=scene.folder, env=os.environ | variables, capture_output=True, text=True)


def test_the_script_passes_on_its_inputs_and_is_red_only_under_fail_on(scene, tmp_path):
    (tmp_path / "reviewlab").symlink_to(Path(sys.executable).parents[1])
    scene.open({"Roles.java": faulty("a")})
    inputs = {
        "INPUT_CHECK_NAME": "Debt; $(exit 9)",
        "INPUT_INLINE": "true",
        "INPUT_ARGS": "--max-steps 4\n--max-files 2",
    }
    assert run_action(scene, tmp_path, **inputs, INPUT_FAIL_ON="major").returncode == 1
    assert (scene.check["name"], len(scene.pull.comments)) == ("Debt; $(exit 9)", 1)
    assert run_action(scene, tmp_path, INPUT_ARGS="--mistyped").returncode == 0
    assert "exit code 2" in (tmp_path / "summary.md").read_text()


def test_a_failed_installation_is_visible_and_not_red(scene, tmp_path):
    scene.open({"Roles.java": faulty("a")})
    run = run_action(scene, tmp_path / "missing")
    assert (run.returncode, run.stdout[:9]) == (0, "::warning")
    assert "could not be installed" in (tmp_path / "summary.md").read_text()


def test_the_manual_shows_the_workflow_as_it_is():
    assert WORKFLOW.read_text().partition("\n")[2] in (ROOT / "docs/bot.md").read_text()


@pytest.mark.heavy
@pytest.mark.skipif(not shutil.which("micromamba"), reason="actionlint is installed with micromamba")
def test_actionlint_passes_the_workflow_and_the_actions_metadata(repo):
    def install(folder):
        run_installer(
            "micromamba", "create", "-y", "-p", folder / "env", "-c", "conda-forge", "actionlint", "shellcheck"
        )

    programs = installed("actionlint", "1", install) / "env/bin"
    # actionlint reads an action's own file only through a workflow that uses it by path.
    local = WORKFLOW.read_text().replace(PLACEHOLDER, "./\n        with: { label: review }")
    workflows = {".github/workflows/copy.yml": WORKFLOW.read_text(), ".github/workflows/local.yml": local}
    repo.write(workflows | {"action.yml": (ROOT / "action.yml").read_text()})
    subprocess.run([programs / "actionlint"], cwd=repo.root, check=True)
    subprocess.run([programs / "shellcheck", ROOT / "scripts/action"], check=True)


@pytest.mark.heavy
def test_zizmor_passes_the_filled_in_workflow_and_the_action(tmp_path):
    def install(folder):
        run_installer(sys.executable, "-m", "venv", folder / "env")
        run_installer(folder / "env/bin/pip", "install", "zizmor==1.33.1")

    zizmor = installed("zizmor", "1.33.1", install) / "env/bin/zizmor"
    (filled := tmp_path / "review.yml").write_text(
        WORKFLOW.read_text().replace(PLACEHOLDER, "acme/reviewlab@" + "0" * 40)
    )
    subprocess.run([zizmor, "--offline", "--strict-collection", filled, ROOT / "action.yml"], check=True)
