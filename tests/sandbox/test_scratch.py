import os
import tempfile

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.scratch import scratch_folder


def test_odd_contents_are_neither_followed_nor_left(tmp_path):
    (tmp_path / "secret").write_text("mine")
    with scratch_folder() as scratch:
        project = scratch.project
        project.link("out", str(tmp_path))
        project.link("leak", str(tmp_path / "secret"))
        project.link("kept", str(tmp_path))
        project.write("locked/big", b"12345")
        os.mkfifo(project.path / "pipe")
        assert project.files() == ["locked/big"]
        assert [project.read(name, 4) for name in ("out/secret", "leak", "pipe", "locked", "locked/big")] == [None] * 5
        project.write("out/secret", b"theirs")
        project.write("leak", b"theirs")
        with pytest.raises(ReviewlabError, match="not a path inside"):
            project.write("../escape", b"")
        (project.path / "locked").chmod(0)
    assert not scratch.path.exists()
    assert (tmp_path / "secret").read_text() == "mine"


def test_stale_folders_are_swept_and_live_ones_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with scratch_folder() as live:
        (stale := tmp_path / "reviewlab-scratch-stale").mkdir()
        for folder in (stale, live.path):
            os.utime(folder, (0, 0))
        with scratch_folder():
            assert (stale.exists(), live.path.exists()) == (False, True)
