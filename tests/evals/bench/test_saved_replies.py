"""`bench run --write-prompts`, and a run from the replies."""

import json
from pathlib import Path

from tests.evals.bench.bench_scene import bench, finding, pairs, results, write_lines


def test_a_run_takes_replies_as_they_arrive_and_as_they_are_edited(tmp_path):
    cases, folder = write_lines(tmp_path / "cases.jsonl", pairs(2)), tmp_path / "asked"
    prompts = list(map(Path, bench("run", cases, "--write-prompts", folder, "--workers", 1).stdout.splitlines()))
    assert (len(prompts), set(folder.iterdir())) == (4, set(prompts))
    secrets = ("bad0", "good0", "divides by zero", "injected", "presumed-clean")
    assert not any(word in path.name + path.read_text() for path in prompts for word in secrets)

    def answer_and_run(chosen, found):
        for prompt in chosen:
            findings = found if "/ len(" in prompt.read_text() else []
            prompt.with_suffix(".reply.json").write_text(json.dumps({"findings": findings}))
        return results("run", cases, "--with", f"replies:{folder}", "-o", tmp_path / "a.run", "--workers", 1)

    assert answer_and_run(prompts[:1], [finding()])["failed"] == 3
    whole = answer_and_run(prompts, [finding()])
    assert (whole["failed"], whole["overall"]["recall"]["value"]) == (0, 1)
    assert answer_and_run(prompts, [])["overall"]["recall"]["value"] == 0
