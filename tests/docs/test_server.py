import json

from tests.support.manual import blocks, walk
from tests.support.samples import GUARDED, UNGUARDED
from tests.support.serving import running


def test_the_server(repo):
    repo.commit({"views.py": GUARDED})
    repo.write({"views.py": UNGUARDED})
    for name in ("app.py", "auth.py"):
        repo.write({f"old/{name}": GUARDED, f"new/{name}": UNGUARDED})
    with running() as server:
        # The page has the reader copy the id from the first answer.
        first = server.plain("POST", "/api/upload", files={"files": ("a.py", UNGUARDED)}).json()["task_id"]
        replace = {"curl ": "curl -sS --fail-with-body -w '\\n' ", "localhost:8000": server.url, "TASK_ID": first}
        answers = [json.loads(line) for line in walk("server.md", repo.root, replace=replace).splitlines()]
    assert [answer["decision"] for answer in answers[:2]] == ["reject", "reject"]
    assert answers[-1] == {"message": f"Task {first} deleted"}


def test_the_page(repo):
    repo.commit({"views.py": GUARDED})
    repo.write({"views.py": UNGUARDED})
    walk("web-ui.md", repo.root)
    assert "auth-check-removed" in (repo.root / "review.html").read_text()


def test_python(tmp_path):
    assert walk("python.md", tmp_path) == blocks("python.md")[1].code
