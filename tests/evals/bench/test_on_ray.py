import json

import pytest

from tests.evals.bench.bench_scene import results, twins, untimed, write_lines
from tests.runtime.workers.waiting import eventually

CASES = 300
FILLER = "".join(f"def step_{at}(rows):\n    return [row + {at} for row in rows if row]\n" for at in range(300))


def slow_cases():
    """Long enough that the second node is at work when it is killed. Every third has something to find."""
    for number in range(CASES // 2):
        for case in twins(number, repo=f"owner/r{number % 20}"):
            case["files"]["mean.py"]["after"] += FILLER + "def broken(:\n" * (number % 3 == 0)
            yield case


@pytest.mark.heavy
def test_a_run_on_two_nodes_with_one_killed_equals_a_local_one(ray_namespace, two_nodes, tmp_path):
    cases, run = write_lines(tmp_path / "cases.jsonl", slow_cases()), tmp_path / "run.jsonl"
    command = ("-m", "reviewlab", "bench", "run", cases, "--ray", two_nodes.address, "-o", run, "--format", "json")

    def answered():
        return run.read_bytes().count(b'"line": "case"') if run.exists() else 0

    with ray_namespace.python(*command) as job:
        assert eventually(lambda: answered() >= CASES // 5 or job.poll() is not None)
        two_nodes.kill_second_node()
        at_the_kill = answered()
        output, errors = job.communicate(timeout=600)
    assert job.returncode == 0, errors
    assert 0 < at_the_kill < CASES
    on_ray = json.loads(output)
    assert (on_ray["scored"], on_ray["failed"]) == (CASES, 0)
    assert on_ray["overall"]["counts"]["comments"]
    assert untimed(on_ray) == untimed(results("run", cases))


@pytest.mark.heavy
def test_nodes_read_the_cases_trees(ray_namespace, two_nodes, repo, tmp_path):
    repo.commit({"lib.py": (old := "def total(a):\n    return a\n"), "app.py": "from lib import total\n\ntotal(1)\n"})
    commit = repo.commit({"lib.py": (new := "def total(a, b):\n    return a + b\n")})
    case = {"id": "c", "files": {"lib.py": {"before": old, "after": new}}, "decision": "reject", "commit": commit}
    cases, flags = write_lines(tmp_path / "cases.jsonl", [case]), ("--ray", two_nodes.address, "--format", "json")
    run = ray_namespace.run("-m", "reviewlab", "bench", "run", cases, "--repo", repo.root, *flags)
    assert json.loads(run.stdout)["overall"]["decision_accuracy"]["value"] == 1, run.stderr
