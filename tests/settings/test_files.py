import re
import tomllib
from dataclasses import fields, is_dataclass
from importlib.resources import files

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import TextTree
from reviewlab.engine.policy import load_settings
from reviewlab.llm.options import ModelOptions
from reviewlab.rules.registry import select_rules
from reviewlab.settings.schema import Settings

DEFAULTS = files("reviewlab.settings").joinpath("default.toml").read_text()


def from_project(text):
    return load_settings(TextTree({"reviewlab.toml": text}))


def test_default_file_holds_the_defaults_and_a_project_may_copy_it():
    assert from_project(DEFAULTS) == Settings()


def test_default_file_explains_every_key_with_examples_that_work(tmp_path):
    examples = re.sub(r"(?m)^#> ", "", re.sub(r"(?m)^(exclude|escalate) = .*", "", DEFAULTS))
    (tmp_path / "all.toml").write_text(examples)
    settings = load_settings(None, tmp_path / "all.toml")
    assert tomllib.loads(examples)["models"]
    assert "mutable-default" not in {rule.name for rule in select_rules(settings)}
    for record in (settings, settings.sandbox, settings.flow, ModelOptions()):
        assert is_dataclass(record)
        assert [field.name for field in fields(record) if field.name.replace("_", "-") not in DEFAULTS] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", "Did you mean 'exclude'"),
        ("fail_on = 'minor'", "Did you mean 'fail-on'"),
        ("fail-on = 'Major'", "Did you mean 'major'"),
        ("exclude = 'vendor/'", "'exclude' must be a list"),
        ("exclude = [1]", r"'exclude\[0\]' must be a string"),
        ("[flow]\nsorces = []", "unknown key 'flow.sorces'"),
        ("[rules]\ngaurd-removed = 'off'", "Did you mean 'guard-removed'"),
        ("exclude = [", "not valid TOML"),
        ("test-command = 'make'", "may not set it"),
        ("[mcp]\nreviewers = ['replies:own']", "may not set it"),
        ("[models.claude]\nexecutable = './x'", "may not set it"),
    ],
)
def test_mistake_is_named(text, message):
    with pytest.raises(ReviewlabError, match=message):
        select_rules(from_project(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_file_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "own.toml").write_bytes('# café\r\nexclude = ["menü/"]\r\n'.encode(encoding))
    assert load_settings(None, tmp_path / "own.toml").exclude == ("menü/",)


def test_project_wins_over_the_user_key_by_key(home):
    (home / "reviewlab").mkdir()
    (home / "reviewlab/settings.toml").write_text('fail-on = "minor"\n[rules]\nweak-hash = "off"\nfix-undone = "off"')
    settings = from_project('[rules]\nfix-undone = "on"')
    assert (settings.fail_on, settings.rules) == ("minor", {"weak-hash": "off", "fix-undone": "on"})
