import json

import pytest

from reviewlab.core.case import Case, FileTexts, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.cases.files import write_cases
from reviewlab.evals.cases.unpacking import unpack
from tests.evals.bench.bench_scene import results

FILES = {
    "src/my app.py": FileTexts("a = 1\r\nb = '\f'", "a = 2\r\nb = '\f'"),
    "gone.py": FileTexts("x = 1\n", None),
    "new.py": FileTexts(None, "y = 1\n"),
}


def texts_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files}


def test_the_diff_turns_the_old_files_into_the_folder(repo, tmp_path):
    write_cases(tmp_path / "cases.jsonl", [Case("one", FILES, context={"same.py": "z = 1\n"})])
    assert "Wrote 1 case" in repo.run("cases", "unpack", tmp_path / "cases.jsonl", "-o", tmp_path / "out").stderr
    repo.write({path: texts.before for path, texts in FILES.items() if texts.before} | {"same.py": "z = 1\n"})
    repo.git("apply", tmp_path / "out" / "one.diff")
    patched = {path: text for path, text in texts_in(repo.root).items() if not path.startswith(".git/")}
    assert texts_in(tmp_path / "out" / "one") == patched
    assert patched.keys() == {"src/my app.py", "new.py", "same.py"}


@pytest.mark.parametrize("name", ["plain", "..", "owner/repo#1"])
def test_a_result_saved_beside_a_folder_answers_its_case(tmp_path, name):
    label = Label("new.py", "new", 1, text="ZEBRA is unused")
    cases, out = tmp_path / "cases.jsonl", tmp_path / "out"
    write_cases(cases, [Case(name, FILES, context={".git/config": "[core]\n"}, labels=(label,))])
    unpack(cases, out)
    [folder] = (path for path in out.iterdir() if path.is_dir())
    assert not any("ZEBRA" in text or "[core]" in text for text in texts_in(out).values())
    (out / f"{folder.name}.json").write_text(json.dumps([{"path": "new.py", "line": 1, "text": label.text}]))
    assert results("run", cases, "--saved", out, "--workers", 1)["overall"]["recall"]["value"] == 1


def test_nothing_is_written_from_a_bad_file_or_over_other_files(tmp_path):
    (cases := tmp_path / "cases.jsonl").write_text('{"id": "a", "files": {}}\n{\n')
    with pytest.raises(ReviewlabError, match="line 2"):
        unpack(cases, tmp_path / "out")
    assert not (tmp_path / "out").exists()
    with pytest.raises(ReviewlabError, match="not empty"):
        unpack(cases, tmp_path)
