"""Diffs that are sent as files."""

import gzip

import pytest

from tests.server.test_reviews import AFTER, BEFORE, DIFF, HEAD, UNSAFE

TAIL = "".join(f"x{number} = {number}\n" for number in range(9))
IN_FOLDER = DIFF.replace("/db.py", "/app/db.py")
NEXT = f"--- a/db.py\n+++ b/db.py\n@@ -1,2 +1,3 @@\n {HEAD}+    print(db)\n {UNSAFE}"


def send(server, files, originals=None, path="/api/review"):
    parts = [("files", file) for file in files.items()]
    parts += [("original_files", file) for file in (originals or {}).items()]
    return server.plain("POST", path, files=parts).json()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("fix.diff", DIFF),
        ("FIX.PATCH", f"Fix the search\n\n{DIFF}".replace("\n", "\r\n").encode("utf-16")),
        ("fix.patch.gz", gzip.compress(DIFF.encode(), mtime=0)),
        ("changes.txt", DIFF.encode("utf-8-sig")),
        ("long.diff", f"{DIFF}\n{'Some words.' * 100_000}\n"),
    ],
    ids=lambda value: value[:12],
)
def test_a_diff_is_read_as_one(server, name, data):
    report = send(server, {name: data})
    assert (report["decision"], [diff["path"] for diff in report["diffs"]]) == ("reject", ["db.py"])
    assert f"{name} was read as a diff." in report["notes"]


def test_a_series_is_put_in_order_and_reviewed_with_the_other_files(server):
    report = send(server, {"10-print.patch": NEXT, "new.py": "print(missing)\n", "9-find.patch": DIFF})
    assert [(file["new_path"], file["added_lines"]) for file in report["files"]] == [("db.py", [2, 3]), ("new.py", [1])]
    assert {finding["path"] for finding in report["findings"]} == {"db.py", "new.py"}


@pytest.mark.parametrize(("files", "originals"), [({}, {"db.py": BEFORE + TAIL}), ({"db.py": AFTER + TAIL}, {})])
def test_either_version_of_a_patched_file_makes_it_whole(server, files, originals):
    (diff,) = send(server, {"fix.diff": IN_FOLDER} | files, originals)["diffs"]
    assert (diff["path"], diff["before"], diff["after"]) == ("app/db.py", BEFORE + TAIL, AFTER + TAIL)


@pytest.mark.parametrize("original", ["fix.patch", "old.patch"])
def test_a_diff_with_an_earlier_version_of_itself_is_the_changed_file(server, original):
    assert [diff["path"] for diff in send(server, {"fix.patch": NEXT}, {original: DIFF})["diffs"]] == ["fix.patch"]


@pytest.mark.parametrize(
    ("files", "originals", "error"),
    [
        ({"fix.diff": "hello\n"}, {}, "fix.diff cannot be read as a diff: no diff found"),
        ({"fix.diff": ""}, {}, "fix.diff changes nothing"),
        ({"fix.diff": DIFF}, {"db.py": AFTER}, "db.py does not match the diff"),
        ({"fix.diff": DIFF}, {"other.py": BEFORE}, "the original other.py has no partner"),
        ({"a.diff": DIFF, "b.diff": DIFF}, {}, "the diff changes db.py more than once"),
        ({"a.diff": IN_FOLDER, "b.diff": DIFF.replace("/db", "/lib/db")}, {"db.py": BEFORE}, "db.py could be app/db"),
    ],
)
def test_what_does_not_fit_is_refused_by_name(server, files, originals, error):
    assert send(server, files, originals)["error"].startswith(error)


def test_an_upload_takes_a_diff_only_with_its_originals(server):
    assert "only parts of db.py" in send(server, {"fix.diff": DIFF}, path="/api/upload")["error"]
    assert send(server, {"fix.diff": DIFF}, {"db.py": BEFORE}, "/api/upload")["changed_files"] == ["db.py"]
