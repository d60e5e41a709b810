"""`reviewlab serve` as a process."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.server import app
from reviewlab.server.options import ServerOptions
from tests.support.repo import run_reviewlab
from tests.support.serving import TOKEN, started
from tests.support.tools import installed, run_installer

SERVE = [sys.executable, "-m", "reviewlab", "serve", "--port", "0"]
ENTRY_POINT = Path(__file__).parents[2] / "scripts/serve-in-container"
SCHEMATHESIS = "schemathesis==4.32.5"


def test_the_command_serves_a_case_file_behind_a_token_from_the_environment(tmp_path):
    (tmp_path / "cases.jsonl").write_text('{"id": "org/one", "files": {"a.py": {"before": "", "after": "x = 1"}}}\n')
    with started([*SERVE, "--cases", "cases.jsonl"], cwd=tmp_path, REVIEWLAB_TOKEN=TOKEN) as server:
        assert server.plain("GET", "/api/tasks").status_code == 401
        client = server.client(authorization=f"Bearer {TOKEN}")
        assert [task["id"] for task in client.get("/api/tasks").json()["tasks"]] == ["org/one"]
        assert client.post("/api/reset/org/one").json()["observation"]["changed_files"] == ["a.py"]


def test_another_address_is_refused_with_the_ways_to_allow_it(tmp_path):
    run = run_reviewlab("serve", "--host", "0.0.0.0", cwd=tmp_path)
    assert run.returncode == 2
    assert "Set REVIEWLAB_TOKEN, or give --public" in str(run.stderr)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ReviewlabError, match="is in use"):
        app.serve(ServerOptions(port=taken.getsockname()[1]))


def test_without_openenv_the_api_works_and_the_environments_say_what_to_install(serve, monkeypatch):
    monkeypatch.setattr(app, "has_extra", lambda extra: False)
    server = serve()
    assert server.plain("POST", "/api/reset").status_code == 200
    assert "[openenv]" in server.plain("GET", "/envs/review/schema").json()["remedy"]


@pytest.mark.parametrize(
    ("arguments", "token", "is_public"), [([], "", True), ([], TOKEN, False), ([f"--token={TOKEN}"], "", False)]
)
def test_the_image_is_a_demonstration_unless_it_has_a_token(tmp_path, arguments, token, is_public):
    (tmp_path / "reviewlab").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "reviewlab").chmod(0o755)
    env = {"PATH": str(tmp_path), "REVIEWLAB_TOKEN": token}
    given = subprocess.run([ENTRY_POINT, *arguments], env=env, capture_output=True, text=True).stdout.split()
    assert given == ["serve", "--host", "0.0.0.0", "--port", "7860", *["--public"] * is_public, *arguments]


@pytest.mark.heavy
def test_schemathesis_finds_no_500_and_no_answer_that_the_description_lacks(tmp_path):
    def install(folder):
        run_installer(sys.executable, "-m", "venv", folder)
        run_installer(folder / "bin/pip", "install", "--quiet", SCHEMATHESIS)

    program = installed("schemathesis", SCHEMATHESIS, install) / "bin/schemathesis"
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with started([*SERVE, "--max-uploads", "100000", "--max-sessions", "100000"], cwd=tmp_path) as server:
        for path in ("", "/envs/review", "/envs/debug"):
            # OpenEnv's description lists none of its refusals, so only 500s count there.
            wanted = ("--checks", "not_a_server_error" if path else checks)
            command = [program, "run", f"{server.url}{path}/openapi.json", "--url", server.url + path, *wanted]
            command += ["--seed", "1", "--max-examples", "20" if path else "100", "--suppress-health-check", "all"]
            run = subprocess.run(
                command, cwd=tmp_path, env=os.environ | {"NO_PROXY": "*"}, capture_output=True, text=True
            )
            print(run.stdout[-600:])
            assert run.returncode == 0, run.stdout[-8000:]
