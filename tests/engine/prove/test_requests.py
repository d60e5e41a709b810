"""Who may say that code is run, and how."""

import pytest

from reviewlab.cli.prove_flags import take_prove_request
from reviewlab.core.errors import ReviewlabError
from reviewlab.settings.files import merge_settings, read_named_file
from tests.engine.prove.projects import PROJECT, prove


def test_with_no_command_one_is_suggested_and_none_is_run(repo):
    repo.commit(PROJECT)
    with pytest.raises(ReviewlabError, match="--test-command 'python3 -m pytest -q'"):
        prove(repo, command=None)


def test_no_settings_file_can_turn_isolation_off(tmp_path):
    (file := tmp_path / "settings.toml").write_text("[sandbox]\nno_sandbox = true\n")
    with pytest.raises(ReviewlabError, match="no_sandbox"):
        merge_settings(read_named_file(file))


def test_code_is_run_only_under_prove():
    flags = {"prove": False, "test_command": None, "no_sandbox": False, "mutants": None, "mutant_seconds": None}
    assert take_prove_request(dict(flags)) is None
    assert take_prove_request(flags | {"prove": True, "no_sandbox": True}).no_sandbox
    with pytest.raises(ReviewlabError, match="Add --prove"):
        take_prove_request(flags | {"test_command": "pytest"})
