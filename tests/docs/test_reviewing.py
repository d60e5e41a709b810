import json
import re

from tests.engine.prove import projects
from tests.integrations.bot.conftest import models, scene  # noqa: F401
from tests.integrations.bot.scene import faulty
from tests.support.manual import blocks, walk
from tests.support.samples import GUARDED, UNGUARDED
from tests.support.sandboxes import sandbox_or_skip


def example(page, language):
    return next(block.code for block in blocks(page) if block.language == language)


def test_own_rules(repo):
    repo.commit({"clock.py": "def now(): ...\n"})
    printed = walk("own-rules.md", repo.root)
    for expected in (example("own-rules.md", "text"), "+STARTED = clock.now()", "ok        keep-audit"):
        assert expected in printed


def test_policy(repo):
    repo.commit({"a.py": ""})
    assert example("policy.md", "text") in walk("policy.md", repo.root)


def test_review(repo):
    repo.commit({"views.py": GUARDED, "reviewlab.toml": example("policy.md", "toml")})
    repo.write({"views.py": UNGUARDED, "vendor/views.py": "print(absent)\n"})
    repo.git("add", "-A")
    [finding] = (review := repo.review())["findings"]
    printed = walk("review.md", repo.root, replace={"3fa9c2d41b7e6a05": finding["fingerprint"]})
    assert "vendor/views.py (excluded by the settings)" in printed
    assert "Dismissed auth-check-removed in views.py" in printed
    assert (repo.root.parent / "review.md").read_text().startswith("## reviewlab: reject")

    fields = [set(re.findall(r"\w+", part)) for part in re.split(r"\w+\[\]:", blocks("review.md")[-1].code)]
    assert fields[0] | {"files", "findings", "withheld", "exit"} == set(review)
    assert fields[1:3] == [set(review["files"][0]), set(finding)]


def test_prove(repo):
    sandbox_or_skip()
    repo.commit(projects.PROJECT)
    repo.write({"stats.py": projects.UNGUARDED + '\n\ndef is_total(name):\n    return name is "total"\n'})
    printed = walk("prove.md", repo.root, replace={"python -m pytest -q": projects.PYTEST})
    assert "proven: tests/test_stats.py::test_empty" in printed
    assert '+    return name == "total"' in printed
    assert 'name == "total"' in (repo.root / "stats.py").read_text()


def test_bot(scene, models):  # noqa: F811
    scene.open({"Roles.java": faulty("guest")})
    (scene.folder / "event.json").write_text(json.dumps(scene.event()))
    replace = {"https://github.com/OWNER/NAME/pull/12": "acme/shop#1", "java-hunks": "java-hunks --max-cases 2"}
    printed = walk("bot.md", scene.folder, env=scene.github.environment, replace=replace)
    assert "major[reference-equality]" in printed
    assert "## reviewlab: 1 finding (1 major)" in printed
    assert models.calls
    assert {request.method for request in scene.github.requests} == {"GET"}


def test_builtin(tmp_path):
    printed = walk("builtin.md", tmp_path)
    assert "caller-left-behind" in printed
    assert "Not reported:" in printed


def test_data_flow(repo):
    repo.commit({"reviewlab.toml": example("data-flow.md", "toml")})
    start = "import inbox, text, warehouse\n\n\ndef load(db):\n    name = text.squeeze(inbox.receive())\n"
    query = '    warehouse.run(db, "select * from t where name = " + {})\n'
    repo.write({"raw.py": start + query.format("name"), "safe.py": start + query.format("warehouse.literal(name)")})
    assert [(each["path"], each["rule"]) for each in repo.review()["findings"]] == [("raw.py", "sql-injection")]
