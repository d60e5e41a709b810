"""action.yml and its script."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.integrations.bot.scene import ROOT, faulty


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


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def run_on_stand_ins(tmp_path, **variables):
    """The calls that the script makes, on a machine whose PATH has nothing but `tmp_path/bin`."""
    (calls := tmp_path / "calls").touch()
    write_program(tmp_path / "bin/sudo", f'echo "$*" >>{calls}')
    variables |= {"PATH": str(tmp_path / "bin"), "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": str(ROOT)}
    variables |= {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    subprocess.run([shutil.which("bash"), ROOT / "scripts/action"], env=variables, capture_output=True, check=True)
    return calls.read_text()


@pytest.mark.parametrize(
    ("variables", "is_set_up"),
    [
        ({"INPUT_TEST_COMMAND": "pytest -q"}, True),
        ({"INPUT_ARGS": "--test-command pytest"}, True),
        ({"TD_AGENT_TEST_COMMAND": "pytest"}, True),
        ({}, False),
        ({"INPUT_TEST_COMMAND": "pytest", "RUNNER_ENVIRONMENT": "self-hosted"}, False),
        ({"INPUT_TEST_COMMAND": "pytest", "INPUT_ARGS": "--no-sandbox"}, False),
        ({"INPUT_TEST_COMMAND": "pytest", "GITHUB_EVENT_NAME": "pull_request_target"}, False),
        ({"INPUT_TEST_COMMAND": "pytest", "GITHUB_EVENT_NAME": "issue_comment"}, False),
        ({"INPUT_TEST_COMMAND": "pytest", "GITHUB_EVENT_NAME": "merge_group"}, True),
    ],
)
def test_the_sandbox_is_set_up_only_for_tests_on_a_hosted_runner(tmp_path, variables, is_set_up):
    write_program(tmp_path / "reviewlab/bin/reviewlab", f'printf "[%s]" "$@" >>{tmp_path}/calls')
    calls = run_on_stand_ins(tmp_path, **{"RUNNER_ENVIRONMENT": "github-hosted", "RUNNER_OS": "Linux"} | variables)
    assert ("install bubblewrap" in calls, "apparmor_restrict_unprivileged_userns=0" in calls) == (is_set_up,) * 2
    assert (
        f"[--test-command={variables['INPUT_TEST_COMMAND']}]" in calls if "INPUT_TEST_COMMAND" in variables else calls
    )


@pytest.mark.parametrize(
    ("system", "python", "programs"), [("Linux", "bin/python3", "bin"), ("Windows", "python.exe", "Scripts")]
)
def test_an_old_python_on_path_gives_way_to_one_in_the_tool_cache(tmp_path, system, python, programs):
    for old in ("bin/python3", f"cache/Python/3.10.9/x64/{python}"):
        write_program(tmp_path / old, "exit 1")
    write_program(tmp_path / f"cache/Python/3.12.1/x64/{python}", f'echo "$2 $3" >>{tmp_path}/calls')
    write_program(tmp_path / f"reviewlab/{programs}/python", f'echo "$3 $4" >>{tmp_path}/calls')
    calls = run_on_stand_ins(tmp_path, RUNNER_TOOL_CACHE=str(tmp_path / "cache"), RUNNER_OS=system)
    assert calls.endswith("-m venv\npip install\n")


def test_the_installation_gets_no_key(tmp_path):
    write_program(tmp_path / "bin/python3", f'echo "[$ANTHROPIC_API_KEY$GATEWAY_KEY$KEPT]" >>{tmp_path}/calls')
    assert set(run_on_stand_ins(tmp_path, ANTHROPIC_API_KEY="a", GATEWAY_KEY="b", KEPT="c").split()) == {"[c]"}


def test_a_failed_installation_is_visible_and_not_red(scene, tmp_path):
    scene.open({"Roles.java": faulty("a")})
    run = run_action(scene, tmp_path / "missing")
    assert (run.returncode, run.stdout[:9]) == (0, "::warning")
    assert "could not be installed" in (tmp_path / "summary.md").read_text()
