import pytest

from reviewlab import Change
from reviewlab.engine.reviewers.model.listing import Listing


def shown(path, text):
    [file] = Change.from_texts({path: (None, text)}).files
    return [row.text for row in Listing(file).rows]


@pytest.mark.parametrize(
    ("path", "text", "kept"),
    [
        (".env.local", "FOO=hidden\n# OLD=hidden\n# it was hidden\nexport BAR='a\nhidden=b'\nBAZ=hidden\n", "BAZ="),
        ("deploy/secrets.yaml", "db:\n  login: hidden\n  hosts:\n    - hidden\n  note: |\n    hidden\n", "login:"),
        ("credentials.json", '{\n "a": {"b": "hidden"},\n "user": "hidden"\n}\n', '"user":'),
        ("server.key", "-----BEGIN X-----\nAAAhidden\nhidden=\n", "BEGIN"),
        ("app.env.js", "run(`a\nhidden`, 'hidden');\n", "run("),
    ],
)
def test_every_value_is_masked_in_a_file_that_is_a_secret_by_name(path, text, kept):
    lines = shown(path, text)
    assert ("hidden" in "".join(lines), kept in "".join(lines), len(lines)) == (False, True, text.count("\n"))


@pytest.mark.parametrize("path", ["secrets.py", "settings.ini"])
def test_other_files_keep_their_values(path):
    assert shown(path, "name = 'plain'\n") == ["name = 'plain'"]
