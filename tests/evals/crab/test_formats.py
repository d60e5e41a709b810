import io
import json
import tarfile
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.core.case import FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import make_hunks
from reviewlab.evals.crab import archives
from reviewlab.evals.crab.dataset import read_dataset, write_dataset
from reviewlab.evals.crab.patches import apply_patch, comment_side, reviewed_files
from tests.support.triplets import Triplets


def test_a_dataset_is_written_back_byte_for_byte(tmp_path):
    triplets = Triplets(tmp_path)
    triplets.add(comment={"body": "Naïve"})["theirs"] = [1]
    dataset = read_dataset(triplets.write("in.json", {"entries": triplets.entries, "made by": "them"}))
    write_dataset(tmp_path / "out.json", dataset.entries, dataset.extra)
    assert (tmp_path / "out.json").read_bytes() == (tmp_path / "in.json").read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_entry_with_no_id_gets_a_stable_one(tmp_path, encoding):
    (path := tmp_path / "d.json").write_text('{"entries": [{"metadata": {"repo": "a/b", "pr_number": 1}}]}', encoding)
    assert len(read_dataset(path).entries[0].id) == 32
    assert read_dataset(path) == read_dataset(path)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([{}], "entry 1: the key 'metadata' is missing"),
        ([{"metadata": {"repo": "a/b", "pr_number": "1"}}], "'metadata.pr_number' must be a whole number"),
        ([{"metadata": {"repo": "a/b", "pr_number": 1}}] * 2, "already used by entry 1"),
        ([{"reviewlab": {"format": 99}}], "Upgrade"),
        (None, "not a dataset"),
    ],
)
def test_a_bad_dataset_is_refused_with_the_place(tmp_path, entries, cause):
    (tmp_path / "d.json").write_text(json.dumps({"entries": entries}))
    with pytest.raises(ReviewlabError, match=cause):
        read_dataset(tmp_path / "d.json")


@pytest.mark.parametrize("lines", [1, 2])
def test_a_file_of_cases_is_sent_to_its_own_commands(tmp_path, lines):
    (tmp_path / "cases.jsonl").write_text('{"id": "a", "files": {}}\n' * lines)
    with pytest.raises(ReviewlabError, match="A file of cases is for `cases show`"):
        read_dataset(tmp_path / "cases.jsonl")


def test_an_exported_zip_is_not_taken_for_text(tmp_path):
    with ZipFile(tmp_path / "tasks.zip", "w") as bundle:
        bundle.writestr("comment_gen_input.json", "[]")
    with pytest.raises(ReviewlabError, match="is a ZIP file"):
        read_dataset(tmp_path / "tasks.zip")


def test_the_reviewed_code_is_rebuilt_exactly(tmp_path):
    base = {"crlf.txt": "a\r\nb\r\n", "end.txt": "a\nb", "gone.txt": "a\nb\nc\n"}
    reviewed = {"crlf.txt": "a\r\nc\r\n", "end.txt": "a\nb\nc", "gone.txt": None, "new.txt": "n\n"}
    Triplets(tmp_path).add(base, reviewed, {"later.txt": "l\n"}, comment={"file": "gone.txt", "to": 2})
    [entry] = read_dataset(tmp_path / "dataset.json").entries
    assert reviewed_files(entry) == {path: FileTexts(base.get(path), text) for path, text in reviewed.items()}
    assert comment_side(entry) == "old"


@settings(max_examples=80)
@given(*[st.lists(st.sampled_from(["a", "b", "", "-- x", "@@ -1 +1 @@"]), min_size=1, max_size=20)] * 2)
def test_any_patch_gives_the_text_that_it_was_made_from(old, new):
    patch = "\n".join(
        "\n".join([f"@@ -{x.old_start},{len(x.old_lines())} +{x.new_start},{len(x.new_lines())} @@", *x.lines])
        for x in make_hunks(old, new)
    )
    assert apply_patch("\n".join(old) + "\n", patch) == "\n".join(new) + "\n"


def archive_of(folder, members):
    """Bytes are a file's contents, and a string is where a link leads."""
    with tarfile.open(folder / "a.tar.gz", "w:gz") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
            else:
                member.size, member.mode = len(content), 0o4755
            tar.addfile(member, None if member.issym() else io.BytesIO(content))
    return folder / "a.tar.gz"


def test_members_are_found_by_their_exact_paths(tmp_path):
    archive = archive_of(tmp_path, {"mod/src/A.java": b"inner", "./src/A.java": b"outer"})
    assert archives.read_members(archive, ["src/A.java", "A.java"]) == {"src/A.java": b"outer"}


def test_unpacking_keeps_only_what_stays_inside(tmp_path):
    members = {"run": b"x", "near": "run", "far": "..", "through": "..", "through/x": b"x", ".git/config": b"x"}
    archives.unpack(archive_of(tmp_path, members), tree := tmp_path / "tree")
    assert sorted(str(path.relative_to(tree)) for path in tree.rglob("*")) == ["near", "run", "through", "through/x"]
    assert (tree / "run").stat().st_mode & 0o7777 == 0o755
    with pytest.raises(ReviewlabError, match="outside its own tree"):
        archives.unpack(archive_of(tmp_path, {"../x": b"x"}), tree)
    assert not (tmp_path / "x").exists()


def test_a_large_or_damaged_archive_is_refused(tmp_path, monkeypatch):
    archive = archive_of(tmp_path, {"big": bytes(5000)})
    monkeypatch.setattr(archives, "MAX_BYTES", 4999)
    with pytest.raises(ReviewlabError, match="more than the limit"):
        archives.unpack(archive, tmp_path / "tree")
    assert not (tmp_path / "tree/big").exists()
    archive.write_bytes(archive.read_bytes()[:30])
    with pytest.raises(ReviewlabError, match="damaged"):
        archives.unpack(archive, tmp_path / "tree")
