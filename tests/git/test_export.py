import os

import pytest

from reviewlab.engine.sources.target import ChangeSelection, open_target
from reviewlab.git.export import export
from reviewlab.sandbox.untrusted import UntrustedFolder
from tests.support.repo import Repo


@pytest.fixture
def exported(repo, tmp_path_factory):
    def run(side="head", **selection):
        folder = tmp_path_factory.mktemp("copy")
        with open_target(ChangeSelection(repo.root, **selection)) as target:
            export(getattr(target.unmasked_project, side), UntrustedFolder(folder))
        return folder

    return run


def contents(folder):
    return {name: (folder / name).read_bytes() for name in UntrustedFolder(folder).files()}


def test_each_tree_gives_its_own_files_and_none_that_are_ignored(repo, exported):
    repo.commit({"a.txt": "committed", "gone.txt": "x", ".gitignore": ".env"})
    repo.write({"a.txt": "staged"})
    repo.git("add", "a.txt")
    repo.write({"a.txt": "on disk", "gone.txt": None, "new/b.txt": "untracked", ".env": "KEY=1"})
    assert contents(exported("base")) == {"a.txt": b"committed", "gone.txt": b"x", ".gitignore": b".env"}
    assert contents(exported(staged=True))["a.txt"] == b"staged"
    assert contents(exported()) == {"a.txt": b"on disk", "new/b.txt": b"untracked", ".gitignore": b".env"}


@pytest.mark.parametrize("selection", [{}, {"staged": True}, {"commit": "HEAD"}])
def test_modes_links_and_large_files_are_kept_and_attributes_have_no_say(repo, exported, selection):
    files = {"run.sh": b"true\n", "big.bin": bytes(range(256)) * 5000, "odd \n name": b"$Id$ $Format:%H$\n", "nil": b""}
    repo.write(files)
    (repo.root / "run.sh").chmod(0o755)
    (repo.root / "link").symlink_to("/nowhere")
    repo.commit()
    repo.commit({".gitattributes": "* export-ignore export-subst eol=crlf\n"})
    folder = exported(**selection)
    assert contents(folder).items() >= files.items()
    assert [os.access(folder / name, os.X_OK) for name in ("run.sh", "nil")] == [True, False]
    assert str((folder / "link").readlink()) == "/nowhere"


def test_nothing_is_read_through_a_link(repo, exported, tmp_path):
    repo.commit({"data/key": "harmless"})
    (repo.root / "data").rename(tmp_path / "outside")
    (repo.root / "data").symlink_to(tmp_path / "outside")
    folder = exported()
    assert (contents(folder), (folder / "data").is_symlink()) == ({}, True)


def test_a_diff_writes_nothing_through_a_link_or_above_the_folder(repo, exported, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (repo.root / "door").symlink_to(outside)
    repo.commit()
    diff = b"".join(b"--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+x\n" % name for name in (b"door/a", b".git/config"))
    assert contents(exported(diff=diff)) == {"door/a": b"x\n"}
    assert not list(outside.iterdir())


def test_a_diff_keeps_the_mode_and_encoding_of_what_it_changes(repo, exported):
    repo.write({"run.py": b"# caf\xe9\r\nx = 1\r\n", "old.txt": "x\n"})
    (repo.root / "run.py").chmod(0o755)
    repo.commit()
    repo.write({"run.py": b"# caf\xe9\r\nx = 2\r\n", "old.txt": None})
    diff = repo.git_bytes("diff")
    repo.git("checkout", ".")
    folder = exported(diff=diff)
    assert contents(folder) == {"run.py": b"# caf\xe9\r\nx = 2\r\n"}
    assert os.access(folder / "run.py", os.X_OK)
    assert contents(exported("base", diff=diff)) == {"run.py": b"# caf\xe9\r\nx = 1\r\n", "old.txt": b"x\n"}


def test_submodules_and_what_a_sparse_checkout_leaves_out_are_included(repo, exported, tmp_path):
    inner = Repo.create(tmp_path / "inner")
    inner.commit({"lib.py": "inner"})
    repo.git("submodule", "add", inner.root, "vendor")
    repo.commit({"far/a.txt": "far"})
    repo.git("sparse-checkout", "set", "--no-cone", "/*", "!/far/")
    for side in ("base", "head"):
        assert contents(exported(side)).items() >= {"vendor/lib.py": b"inner", "far/a.txt": b"far"}.items()
