import importlib
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from openenv.cli._cli_utils import validate_env_structure
from openenv.cli.commands import validate
from typer import Typer
from typer.testing import CliRunner

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.adapters.space import MANIFEST, render_manifest, write_space
from reviewlab.envs.client import DebugAction, DebugEnv
from reviewlab.envs.registry import ENVIRONMENTS, load_environment
from reviewlab.evals.cases.bundled import load_bundled_cases
from reviewlab.evals.cases.files import write_cases
from tests.support.repo import run_reviewlab
from tests.support.serving import started
from tests.support.tools import run_installer

MANIFESTS = Path(__file__).parents[3] / "manifests"

each_environment = pytest.mark.parametrize("name", ENVIRONMENTS)


@each_environment
def test_the_manifest_is_current(name):
    is_current = (MANIFESTS / name / MANIFEST).read_text() == render_manifest(load_environment(name))
    assert is_current, f"Run: scripts/run env package manifests/{name} --env {name} --manifest-only"


@each_environment
def test_openenv_validates_a_manifest_that_lists_schemas_tasks_and_grader(name):
    openenv = Typer()
    openenv.command()(validate.validate)
    run = CliRunner().invoke(openenv, [str(MANIFESTS / name), "--level", "static", "--skip-build"])
    assert run.exit_code == 0, run.output

    manifest, kind = yaml.load((MANIFESTS / name / MANIFEST).read_text(), yaml.CSafeLoader), load_environment(name)
    assert manifest["schemas"]["observation"] == kind.observation_model.model_json_schema()
    assert len(manifest["tasks"]) == sum(manifest["validation"]["capabilities"]["declared_task_count"].values())
    module, _, entry = manifest["grader"]["entry"].partition(":")
    assert callable(getattr(importlib.import_module(module), entry))


def test_a_package_has_what_openenv_push_wants_and_the_given_cases(tmp_path):
    write_cases(tmp_path / "mine.jsonl.gz", load_bundled_cases()[:2])
    run = run_reviewlab("env", "package", "space", "--cases", "mine.jsonl.gz", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    space = tmp_path / "space"
    validate_env_structure(space)
    assert len(yaml.safe_load((space / MANIFEST).read_text())["tasks"]) == 2
    assert yaml.safe_load((space / "README.md").read_text().split("---")[1])["sdk"] == "docker"
    assert "openenv>=0.10" in tomllib.loads((space / "pyproject.toml").read_text())["project"]["dependencies"]

    with started([sys.executable, "-m", "server.app"], cwd=space, REVIEWLAB_HOST="127.0.0.1", PORT="0") as server:
        tasks = server.plain("POST", "/review/task_range", json={"split": load_bundled_cases()[0].split}).json()[
            "tasks"
        ]
        assert load_bundled_cases()[0].id in [task["id"] for task in tasks]
        assert len(tasks) <= 2
        assert server.plain("POST", "/api/review").status_code == 404


def test_a_folder_that_holds_something_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(ReviewlabError, match=r"already holds README\.md"):
        write_space(load_environment("review"), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]


@pytest.mark.heavy
def test_a_package_installs_and_serves_as_its_dockerfile_says(tmp_path):
    write_space(load_environment("debug"), space := tmp_path / "space")
    run_installer(sys.executable, "-m", "venv", tmp_path / "venv")
    run_installer(tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", space)
    (tmp_path / "home").mkdir()
    (space / "server").rename(tmp_path / "home/server")
    command = [tmp_path / "venv/bin/python", "-m", "server.app"]
    # With no PATH there is no bubblewrap, as in the image.
    variables = {"REVIEWLAB_HOST": "127.0.0.1", "PORT": "0", "PATH": ""}
    with started(command, cwd=tmp_path / "home", **variables) as server, DebugEnv(server.url) as env:
        env.reset(seed=1)
        assert env.step(DebugAction(action_type="test")).observation.errors
