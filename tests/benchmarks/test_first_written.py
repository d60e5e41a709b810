"""A bug counts as caught only at its own lines."""

import json
import subprocess
import sys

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
