import json
import sys

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.workers.pool import map_unordered
from tests.runtime.workers.waiting import eventually

PRELUDE = """
import json, pathlib, sys
from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.workers import cluster
from reviewlab.runtime.workers.pool import Died, map_unordered
from tests.runtime.workers import errands

here, ray = pathlib.Path.cwd(), sys.argv[1]
"""
SQUARES = "print(sorted(map_unordered(errands.square_slowly, [(here, number) for number in range(40)], ray=ray)))"
PROMISES = """
plans = [(here / "once", 1), (here / "always", 99)]
seen = {"deaths": sorted("died" if x == Died(plans[1]) else x for x in map_unordered(errands.die, plans, ray=ray))}
try:
    list(map_unordered(errands.refuse, [0], ray=ray))
except ReviewlabError as error:
    seen["error"] = [error.cause, error.remedy]
[seen["worker"]] = map_unordered(errands.surroundings, [0], ray=ray)
[path] = map_unordered(errands.search_path, [0], ray=ray)
print(json.dumps(seen | {"imports_from_here": str(here) in path, "caller_has_ray": "ray" in sys.modules}))
"""
UNREACHABLE = """
cluster.CONNECT_SECONDS = 5
try:
    list(map_unordered(abs, [0], ray=ray))
except ReviewlabError as error:
    print(error)
"""


def test_without_ray_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ReviewlabError, match="needs the ray extra"):
        list(map_unordered(abs, [0], ray="auto"))


@pytest.mark.parametrize("address", ["", "local"])
def test_no_address_starts_a_cluster(monkeypatch, address):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ReviewlabError, match="not the address of a Ray cluster"):
        list(map_unordered(abs, [0], ray=address))


@pytest.mark.heavy
def test_an_address_with_no_cluster_is_given_up_on(ray_namespace):
    run = ray_namespace.run("-c", PRELUDE + UNREACHABLE, "127.0.0.1:6399")
    assert run.stdout.startswith("no Ray cluster answered at 127.0.0.1:6399 within 5 s. Check the address")
    assert run.stderr == ""


@pytest.mark.heavy
def test_a_node_killed_in_the_middle_of_a_task_changes_no_result(ray_namespace, two_nodes, tmp_path):
    (tmp_path / "doomed").write_text(two_nodes.second_node)
    with ray_namespace.python("-c", PRELUDE + SQUARES, two_nodes.address, cwd=tmp_path) as job:
        assert eventually(lambda: (tmp_path / "caught").exists() or job.poll() is not None)
        two_nodes.kill_second_node()
        assert job.communicate(timeout=300) == (f"{[number * number for number in range(40)]}\n", "")
    assert (tmp_path / "caught").exists()


@pytest.mark.heavy
def test_a_cluster_keeps_the_promises_of_local_workers(ray_namespace, two_nodes, tmp_path):
    run = ray_namespace.run("-c", PRELUDE + PROMISES, two_nodes.address, cwd=tmp_path)
    assert run.stderr == ""
    assert json.loads(run.stdout) == {
        "deaths": ["died", "once"],
        "error": ["the case is bad", "Mend it."],
        "worker": {"threshold": 200_000, "cores": 1, "stays_inside": True},
        "imports_from_here": False,
        "caller_has_ray": False,
    }
    assert (tmp_path / "always").read_text() == ".."
