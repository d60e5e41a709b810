"""An upload that was stored before an upgrade can still be played after it."""

import json
from pathlib import Path

from reviewlab.server.uploads import Uploads

SAMPLE = next((Path(__file__).parents[1] / "data/formats/upload-v1").glob("*.json"))


def opened(folder, **changes):
    stored = json.loads(SAMPLE.read_bytes()) | {"expires_at": 1e10} | changes
    (folder / SAMPLE.name).write_text(json.dumps(stored))
    return Uploads(folder, limit=1, seconds=1)


def test_version_1_opens(tmp_path):
    uploads = opened(tmp_path)
    assert [upload.case.title for upload in uploads.list_active()] == ["Fix the login"]
    assert [task.id for task in uploads.get_tasks(SAMPLE.stem).facts()] == [SAMPLE.stem]


def test_a_later_version_is_named_and_left_alone(tmp_path, caplog):
    uploads = opened(tmp_path, version=2)
    uploads.expire()
    assert uploads.list_active() == []
    assert SAMPLE.name in caplog.text
    assert (tmp_path / SAMPLE.name).exists()
