import pytest

from reviewlab.core.change import Change, FileChange

SOURCE = (
    '# coding: {encoding}\ndef is_open(state):\n    print(MISSING, "{word}")\n'
    '    return state == "{word}" or state == "{word}"\n'
)


def test_findings_in_declared_encodings_keep_the_fingerprints_that_dismissals_store(repo):
    repo.commit({"a.txt": "x"})
    words = {"cp1251": "стол", "shift_jis": "日本"}
    repo.write({f"{name}.py": SOURCE.format(encoding=name, word=word).encode(name) for name, word in words.items()})
    assert {(found["path"], found["rule"]): found["fingerprint"] for found in repo.review()["findings"]} == {
        ("cp1251.py", "repeated-operand"): "972bc588e4ddd54b",
        ("cp1251.py", "undefined-name"): "6aa82426e42a455e",
        ("shift_jis.py", "repeated-operand"): "5d0bd55d0534895e",
        ("shift_jis.py", "undefined-name"): "4c6f1836c335755c",
    }


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "стол"), ("shift_jis", "日本"), ("latin-1", "café")])
def test_a_file_and_its_diff_are_fingerprinted_from_the_same_lines(encoding, word):
    data = SOURCE.format(encoding=encoding, word=word).encode(encoding)
    added = b"".join(b"+" + line for line in data.splitlines(keepends=True))
    [from_diff] = Change.from_diff(b"--- /dev/null\n+++ b/a.py\n@@ -0,0 +1,4 @@\n" + added).files
    whole = FileChange(None, "a.py", "added").with_contents(None, data)
    assert word in whole.after
    assert whole.masked.stable_lines == from_diff.masked.stable_lines
