import base64
import gzip
import json
import quopri
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reviewlab.core.diff import parse_diff
from reviewlab.core.diff.transport import unwrap
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.hunks import apply_hunks, make_hunks
from reviewlab.core.text import decode, split_lines
from tests.support.repo import Repo

SAMPLES = Path(__file__).parent.parent / "data" / "diffs"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
BASIC = (SAMPLES / "basic.diff").read_bytes()
CAUSES = {
    "truncated-at-end.diff": "truncated hunk",
    "hunk-longer-than-header.diff": "longer than its header",
    "combined-merge.diff": "combined merge diff",
    "context-format.diff": "context format",
    "stat-only.txt": "no diff found",
}


def view(data):
    rows = [
        (file.old_path, file.new_path, file.status, file.binary, list(file.added), list(file.removed))
        for file in parse_diff(data)
    ]
    return sorted(rows, key=repr)


def numbered(count, **replaced):
    return "".join(f"{replaced.get(f'line{n}', f'line {n}')}\n" for n in range(1, count + 1))


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_is_read_as_git_sees_it(name):
    data = (SAMPLES / name).read_bytes()
    if name in CAUSES:
        with pytest.raises(ReviewlabError, match=CAUSES[name]):
            parse_diff(data)
    else:
        assert view(data) == sorted((tuple(file.values()) for file in EXPECTED[name]), key=repr)


def mail(encoding, body):
    return b"From: a@example.invalid\nSubject: [PATCH] x\nContent-Transfer-Encoding: " + encoding + b"\n\n" + body


TRANSPORTS = {
    "utf-8 with a mark": b"\xef\xbb\xbf" + BASIC,
    "utf-16be": ("\ufeff" + BASIC.decode()).encode("utf-16-be"),
    "utf-16 with no mark": BASIC.decode().encode("utf-16-le"),
    "utf-32": BASIC.decode().encode("utf-32"),
    "crlf": BASIC.replace(b"\n", b"\r\n"),
    "cr": BASIC.replace(b"\n", b"\r"),
    "padded headers": re.sub(rb"(?m)^((diff|---|\+\+\+|index|new|deleted) .*)", rb"\1  ", BASIC),
    "no final newline": BASIC.rstrip(b"\n"),
    "blank lines around": b"\n\n" + BASIC + b"\n\n",
    "gzip": gzip.compress(BASIC, mtime=0),
    "indented": b"See:\n\n" + b"".join(b"    " + line for line in BASIC.splitlines(keepends=True)),
    "quoted in a reply": b"".join(b"> " + line for line in BASIC.splitlines(keepends=True)),
    "no-break spaces": BASIC.replace(b"\n ", "\n\xa0".encode()),
    "quoted-printable": mail(b"quoted-printable", quopri.encodestring(BASIC)),
    "base64": mail(b"base64", base64.encodebytes(BASIC)),
}


@pytest.mark.parametrize("name", TRANSPORTS)
def test_transport_changes_nothing(name):
    assert parse_diff(TRANSPORTS[name]) == parse_diff(BASIC)


DAMAGE = {
    "a line lost in the middle": (BASIC.replace(b" app_5 = 5\n", b""), "truncated hunk"),
    "a line too many in the middle": (BASIC.replace(b"+extra = 1\n", b"+extra = 1\n+more = 2\n"), "header"),
    "a wrapped line": (BASIC.replace(b"+extra = 1", b"+extra =\n1"), "truncated hunk"),
    "a broken hunk header": (BASIC.replace(b"@@ -17,7 +18,6 @@", b"@@ -17,x +18,6 @@"), "damaged hunk header"),
    "hunks out of order": (BASIC.replace(b"@@ -25,6 +25,6", b"@@ -2,6 +2,6"), "out of order"),
    "cut after a header": (BASIC[: BASIC.index(b"@@ -0,0")], "before its first hunk"),
    "cut before the names": (BASIC[: BASIC.index(b"--- /dev/null")], "before its first hunk"),
    "no file header": (b"@@ -1 +1 @@\n-a\n+b\n", "no file header"),
    "a line after a gap": (BASIC + b"\n+hidden = 1\n", "longer than its header"),
    "an absurd line number": (b"--- a/x\n+++ b/x\n@@ -99999999999 +1 @@\n-a\n+b\n", "outside lines"),
    "normal format": (b"1c1\n< a\n---\n> b\n", "normal format"),
    "one section indented": (b"  --- a/x\n  +++ b/x\n  @@ -1 +1 @@\n  -a\n  +b\n" + BASIC, "indented"),
    "twice over": (BASIC + BASIC, "do not follow"),
    "a cut gzip file": (gzip.compress(BASIC, mtime=0)[:-30], "gzip"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_refused_with_its_cause(name):
    data, cause = DAMAGE[name]
    with pytest.raises(ReviewlabError, match=cause):
        parse_diff(data)


@pytest.mark.parametrize("name", sorted(set(EXPECTED) - set(CAUSES)))
@pytest.mark.parametrize("opening", [b"", b"Please look at this:\n```diff\n"], ids=["bare", "fenced"])
def test_lost_first_lines_never_drop_a_file_of_which_something_is_left(name, opening):
    lines = unwrap((SAMPLES / name).read_bytes()).split(b"\n")
    starts = [n for n, line in enumerate(lines) if line.startswith(b"diff -")]
    for lost in range(1, len(lines)):
        start = max((n for n in starts if n < lost), default=None)
        end = min((n for n in starts if n >= lost), default=len(lines))
        if start is None or not any(lines[lost:end]) or re.match(rb"-- $|\d|From |```", lines[lost]):
            continue
        try:
            files = parse_diff(opening + b"\n".join(lines[lost:]))
        except ReviewlabError:
            continue
        assert [file.hunks for file in files] == [file.hunks for file in parse_diff(b"\n".join(lines[start:]))], lost


@pytest.mark.parametrize(
    "remains",
    [b"+run(x)\n\n\n", b"n(x)\n+more()\n", b"rename to b.py\n", b" end\n-- \n2.39.5\n\nFrom 1234567 Mon\n\n"],
)
def test_lost_first_lines_are_named(remains):
    with pytest.raises(ReviewlabError, match="lost its first lines"):
        parse_diff(remains + BASIC)


@pytest.mark.parametrize(
    "prose",
    [
        b"Changes:\n- one\n- two\n",
        b"- one\n- two\n\n",
        b"Try it with:\n\n    make test\n\n",
        b"Title\n-----\n\n",
        b" app.py | 3 ++-\n 1 file changed, 2 insertions(+)\n create mode 100644 new.py\n\n",
    ],
)
def test_prose_before_a_diff_is_no_damage(prose):
    assert parse_diff(prose + BASIC) == parse_diff(BASIC)


@pytest.mark.parametrize("ending", [b"", b"\n", b"\n```\n"])
@pytest.mark.parametrize("rest", ["\n\n\nend\n", "x\n\n\nend\n", "x\ny\n\nend\n", "\n"])
def test_trimmed_blank_context_reads(repo, rest, ending):
    repo.commit({"a.py": numbered(9) + rest})
    repo.write({"a.py": numbered(9, line9="nine") + rest})
    assert view(repo.git_bytes("diff").rstrip() + ending) == [("a.py", "a.py", "modified", False, [9], [9])]


@pytest.mark.parametrize("last", [b" line 4\n", b"-line 5\n", b" line 7\n", b"-line 9\n"])
def test_diff_cut_before_a_change_is_refused(repo, last):
    repo.commit({"a.py": numbered(20)})
    repo.write({"a.py": numbered(20, line5="five", line9="nine")})
    with pytest.raises(ReviewlabError, match="truncated hunk"):
        parse_diff(b"".join(repo.git_bytes("diff").partition(b"\n" + last)[:2]))


@pytest.mark.parametrize(
    "options",
    [
        ["-c", "diff.mnemonicPrefix=true", "diff", "HEAD"],
        ["diff", "HEAD", "--src-prefix=old/", "--dst-prefix=new/"],
        ["diff", "HEAD", "--src-prefix=one/two/", "--dst-prefix=three/"],
        ["diff", "HEAD", "--src-prefix=OLD:", "--dst-prefix=NEW:"],
        ["diff", "HEAD", "--no-prefix"],
        ["-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=true", "diff", "HEAD"],
        ["diff", "HEAD", "--binary", "--full-index", "--stat", "--summary"],
        ["diff", "HEAD", "--color=always", "--ws-error-highlight=all", "--function-context"],
    ],
    ids=" ".join,
)
def test_git_options_change_nothing(repo, options):
    repo.commit({"a/x y.py": "one\n\ntwo\n", "b/é.py": "old\n", "logo.bin": b"\0\1", "gone": "bye\n"})
    repo.write({"a/x y.py": "one\n\n2 \n", "b/é.py": "new\n", "logo.bin": b"\0\2", "gone": None, "src/n.py": "n\n"})
    repo.git("add", "-A")
    assert view(repo.git_bytes(*options)) == view(repo.git_bytes("diff", "HEAD"))


@pytest.mark.parametrize("command", [("format-patch", "--stdout"), ("log", "-p"), ("log", "-p", "--reverse")], ids=str)
def test_series_gives_its_net_change(repo, command):
    base = repo.commit({"app.py": numbered(40), "old.py": numbered(20).upper(), "back.py": "same\n"})
    repo.commit({"app.py": "top\n" + numbered(40, line30="thirty"), "new.py": "1\n", "tmp": "x\n", "back.py": "no\n"})
    repo.git("mv", "old.py", "moved.py")
    repo.commit({"app.py": "top\n" + numbered(40, line10="ten", line30="30"), "new.py": "1\n2\n", "tmp": None})
    repo.commit({"moved.py": numbered(20, line5="five").upper(), "back.py": "same\n"})
    assert view(repo.git_bytes(*command, f"{base}..HEAD")) == view(repo.git_bytes("diff", base, "HEAD"))


@pytest.mark.parametrize(
    "section",
    [
        b"Index: i.png\n=====\nCannot display: file marked as a binary type.\n",
        b"diff -r 1a -r 2b i.png\nBinary file i.png has changed\n",
    ],
    ids=["subversion", "mercurial"],
)
def test_other_systems_binary_files_are_listed(section):
    assert [file.path for file in parse_diff(BASIC + section) if file.binary] == ["i.png"]


def test_folder_comparison_accounts_for_files_without_text(tmp_path):
    files = {"old/a.py": "1\n", "new/a.py": "2\n", "new/sub/only.py": "x\n", "old/sub/went.py": "y\n"}
    Repo(tmp_path).write(files | {"old/i.png": b"\0a", "new/i.png": b"\0b"})
    diff = subprocess.run(["diff", "-ru", "old", "new"], cwd=tmp_path, capture_output=True, env={"LC_ALL": "C"}).stdout
    found = {file.path: (file.status, file.binary, bool(file.failure)) for file in parse_diff(diff)}
    assert found == {
        "a.py": ("modified", False, False),
        "i.png": ("modified", True, False),
        "sub/only.py": ("added", False, True),
        "sub/went.py": ("deleted", False, True),
    }


AWKWARD = [b"", b"a", b"b", b"-- a/x", b"++ b/x", b"@@ -1 +1 @@", b"\\ No newline", b"- ", b"\xe9", b"\x0c", b"a\r"]
CONTENTS = st.builds(
    lambda lines, end: b"\n".join(lines) + end,
    st.lists(st.sampled_from(AWKWARD), max_size=14),
    st.sampled_from([b"", b"\n"]),
).filter(lambda text: not text.endswith(b"\r"))
NAMES = st.sampled_from(
    ["x.py", "a b.py", "b/c b/d", 'q"t', "tab\t.py", "é/ü.txt", "new\nline", "back\\slash", "end ", "a/a"]
)
TREES = st.dictionaries(NAMES, CONTENTS, max_size=4)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TREES, TREES, st.sampled_from(["-U0", "-U1", "-U3"]))
def test_hunks_from_real_git_turn_each_old_file_into_the_new(tmp_path_factory, before, after, context):
    repo = Repo.create(tmp_path_factory.mktemp("property") / "repo")
    repo.commit(before)
    repo.commit(dict.fromkeys(before) | after)
    files = parse_diff(repo.git_bytes("diff", "-M", context, "HEAD~", "HEAD"))
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    assert {path for file in files for path in file.paths} == changed
    for file in files:
        old, new = (
            split_lines(decode(before.get(file.old_path, b""))),
            split_lines(decode(after.get(file.new_path, b""))),
        )
        assert apply_hunks(old, file.hunks) == new


@settings(max_examples=300)
@given(st.sampled_from(sorted(EXPECTED)), st.integers(0, 1500), st.integers(0, 30), st.binary(max_size=6))
def test_any_damage_is_read_or_refused_and_never_crashes(name, at, cut, junk):
    data = (SAMPLES / name).read_bytes()
    try:
        files = parse_diff(data[:at] + junk + data[at + cut :])
    except ReviewlabError as error:
        assert error.remedy
    else:
        assert all(file.old_path is not None or file.new_path is not None for file in files)


@given(*[st.lists(st.sampled_from("abcdefg"), max_size=30)] * 2)
def test_own_hunks_apply_both_ways(old, new):
    hunks = make_hunks(old, new)
    assert apply_hunks(old, hunks) == new
    assert apply_hunks(new, [hunk.reversed() for hunk in hunks]) == old
