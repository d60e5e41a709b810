"""A bug counts as caught only at its own lines."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.engine.panel.scene import AFTER, BEFORE, claim, reply
from tests.support.repo import Repo


def test_scores(benchmarks, tmp_path):
    shop = Repo.create(tmp_path / "acme+shop")
    clean = shop.commit({"shop.py": "def has_area(width, height):\n    return True\n"})
    faulty = shop.commit({"shop.py": "def has_area(width, height):\n    return width > 0 and width > 0\n"})
    broken = shop.commit({"shop.py": "def has_area(width, height)\n    return True\n"})
    rows = [
        {"id": "near", "commit": faulty, "kind": "wrong-logic", "path": "shop.py", "lines": [4]},
        {"id": "far", "commit": faulty, "kind": "wrong-logic", "path": "shop.py", "lines": [5]},
        {"id": "elsewhere", "commit": faulty, "kind": "edge-case", "path": "cart.py", "lines": [2]},
        {"id": "noisy", "commit": faulty, "kind": "ordinary"},
        {"id": "blocked", "commit": broken, "kind": "ordinary"},
        {"id": "quiet", "commit": clean, "kind": "ordinary"},
    ]
    manifest = tmp_path / "bugs.jsonl"
    manifest.write_text("".join(json.dumps(row | {"repo": "acme/shop"}) + "\n" for row in rows))

    command = [sys.executable, benchmarks / "first_written.py", manifest, "--repos", tmp_path, "--show"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert report.splitlines()[2:7] == [
        "| Caught: edge-case | 0 of 1 | 0.0% |",
        "| Caught: wrong-logic | 1 of 2 | 50.0% |",
        "| Caught: all bugs | 1 of 3 | 33.3% |",
        "| Ordinary commits with an alarm | 2 of 3 | 66.7% |",
        "| Ordinary commits blocked | 1 of 3 | 33.3% |",
    ]
    assert "- far (wrong-logic): missed" in report
    assert "quiet" not in report


def test_saved_replies_are_scored_once_every_prompt_has_one(benchmarks, tmp_path):
    shop = Repo.create(tmp_path / "acme+shop")
    shop.commit(BEFORE)
    row = {"id": "a", "repo": "acme/shop", "commit": shop.commit(AFTER), "kind": "edge-case", "path": "cart.py"}
    (tmp_path / "bugs.jsonl").write_text(json.dumps(row | {"lines": [7]}))
    command = [sys.executable, benchmarks / "saved_replies.py", "bugs.jsonl", "prompts", "--repos", tmp_path]
    run = partial(subprocess.run, command, cwd=tmp_path, capture_output=True, text=True)

    for answer in ({"lookups": [{"kind": "uses", "query": "average"}]}, reply(claim())):
        waiting = run()
        assert waiting.returncode == 1
        Path(waiting.stdout.strip()).with_suffix(".reply.json").write_text(json.dumps(answer))

    report = run(check=True).stdout
    assert "| Caught: all bugs | 1 of 1 | 100.0% |" in report
    assert "asked for on 1 of 1" in report
