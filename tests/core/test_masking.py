from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.core.change import Change, FileChange
from reviewlab.core.secrets import MASK
from reviewlab.core.secrets.files import mask_file, scrub
from tests.core.test_secrets import KEY_LINE, PRIVATE_KEY

ROWS = Path(__file__).with_name("secret_forms.txt").read_text(encoding="utf-8").splitlines()[1:]
FORMS = [row.replace("⏎", "\n").split("\t", 1) for row in ROWS]


@pytest.mark.parametrize(("path", "form"), FORMS)
def test_secret_is_masked_in_every_form(path, form):
    for secret in ("Tr0ub4dor-x9", "hunter2abc", "9f8e7d6c5b4a3210", "Sommer!2024", "supersecret77"):
        for newline in ("\n", "\r\n"):
            text = f"{form}\n".replace("§", secret).replace("\n", newline)
            masked = mask_file(path, text)
            assert secret[:5] not in masked
            assert secret[-5:] not in masked
            assert masked.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "password = request.form['password']"),
        ("a.py", "if password:\n    return check(password)"),
        ("a.py", 'key = os.getenv("S3_ACCESS_KEY")'),
        ("a.py", 'SORT_KEY = "created_at"\nCACHE_KEY = "user_v2_list"'),
        ("a.py", 'password = getpass("Your password: ").encode("utf-8")'),
        ("a.py", 'FIELDS = ("password", "email")'),
        ("a.py", 'query = "SELECT 1 FROM users WHERE password=\'" + password + "\'"'),
        ("a.js", "const secret = `${run(input)}`;"),
        ("a.js", "log(`password:` + p);\nrun(input);\nlog(`done`);"),
        ("A.java", 'String token = request.getHeader("X-Auth-Token");'),
        ("A.java", "user.setPassword(encoder.encode(password));"),
        ("bin/reset-password", "#!/bin/sh\nrun --all"),
        ("a.py", 'def f(auth):\n    """Say who is logged in."""'),
        ("a.go", 'Password string `json:"password"`'),
        ("a.sh", 'PGPASSWORD="$DB_PASSWORD" psql shop'),
        ("a.yml", "token: ${{ secrets.TOKEN }}\nuses: a/b@8f4b7f84864484a7bf31766abe9204da3cbe65b3"),
        ("a.yml", "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n- name: MODE\n  value: fast"),
    ],
)
def test_ordinary_code_stays_readable(path, text):
    assert mask_file(path, text) == text


def test_command_after_a_password_stays_readable():
    assert mask_file("a.sh", "PGPASSWORD=marlin psql shop; rm -r /\n") == f"PGPASSWORD={MASK} psql shop; rm -r /\n"


PIECES = [
    "password",
    "KEY",
    "name",
    "value",
    "kind: Secret",
    "data",
    "hunter2abc",
    MASK,
    "\r\n",
    *"\"'`\\\n :=(){}<>|-$,é",
]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["a.py", "a.yml", "a.csv", ".env"]))
def test_masking_keeps_the_shape_of_any_change(text, path):
    file = FileChange.from_texts(path, "password: hunter2abc\n", text)
    assert len(file.masked.lines("new")) == len(file.lines("new"))
    assert file.masked.added.keys() == file.added.keys()
    assert "hunter2abc" not in repr(file.masked) + scrub("saw hunter2abc", file.masked.values)


def test_value_that_only_the_old_side_names_is_masked_in_both():
    file = FileChange.from_texts(
        "a.yml", "- name: DB_PASSWORD\n  value: hunter2abc\n", "- name: X\n  value: hunter2abc\n"
    )
    assert file.masked.after == f"- name: X\n  value: {MASK}\n"
    assert file.masked.unmasked is file


@pytest.mark.parametrize("heading", [KEY_LINE, "Abc9=", 'password = "marlin and more, cut sh'])
def test_hunks_alone_show_no_part_of_a_key(heading):
    body = f" {KEY_LINE}\n Abc9=\n-a\n+b\n"
    [file] = Change.from_diff(f"--- a/k.py\n+++ b/k.py\n@@ -9,3 +9,3 @@ {heading}\n{body}").files
    assert not any(part in repr(file.masked) for part in (KEY_LINE[:12], "Abc9", "marlin"))


def test_heading_is_kept_only_where_its_line_is_not_masked():
    [known] = Change.from_diff(
        "--- a/k.py\n+++ b/k.py\n@@ -7 +7 @@ Abc9=\n-a\n+b\n@@ -9 +9 @@ def f():\n-c\n+d\n"
    ).files
    texts = (f"{PRIVATE_KEY}\n{one}\ndef f():\n{two}\n" for one, two in ("ac", "bd"))
    file = FileChange("k.py", "k.py", "modified", known.hunks, *texts)
    assert [hunk.heading for hunk in file.masked.hunks] == ["", "def f():"]


def test_scrub_masks_a_value_that_was_cut_short():
    assert (
        scrub("`run(marlin-harb...` and marlin-harbour", frozenset({"marlin-harbour"})) == f"`run({MASK}...` and {MASK}"
    )


def test_a_markdown_list_of_names_is_not_a_key_and_its_value():
    text = "| Tasks | `easy_auth_001`, `medium_null_001` |\n"
    assert mask_file("a.md", text) == text
    assert mask_file("a.md", "`admin_password`, `hunter2abc`") == f"`admin_password`, `{MASK}`"
