import json

from reviewlab.envs.agents.checkpoint import Checkpoint, CurvePoint, default_checkpoint
from reviewlab.envs.review import ReviewEnvironment
from tests.support.repo import run_reviewlab


def test_a_run_is_listed_and_read_down_to_the_single_case(serve, tmp_path):
    arguments = ("--max-cases", "4", "--workers", "1", "--format", "json", "--output", "deep/run.jsonl")
    run = run_reviewlab("bench", "run", *arguments, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    (tmp_path / "cases.jsonl").write_text('{"id": "not a run"}\n')
    client = serve(results=tmp_path).client()

    (listed,) = client.get("/api/runs").json()["runs"]
    assert (listed["name"], listed["file"]) == ("builtin", "deep/run.jsonl")
    report = client.get(f"/api/runs/{listed['id']}").json()
    assert report["scored"] == report["overall"]["counts"]["cases"] == 4
    assert report["overall"]["baselines"]["say nothing"]["metrics"]["recall"]["value"] == 0
    assert report["metrics"].keys() == report["overall"]["metrics"].keys()
    pages = [client.get(f"/api/runs/{listed['id']}/cases?limit=3&offset={at}").json() for at in (0, 3)]
    assert [(len(page["cases"]), page["has_more"]) for page in pages] == [(3, True), (1, False)]
    assert client.get("/api/runs/deep%2Frun.jsonl").status_code == 404


def test_a_checkpoint_gives_a_curve_and_an_agent(serve):
    point = CurvePoint(episodes=50, reward=0.4, solve_rate=0.2, exploration=0.5)
    Checkpoint("review", ReviewEnvironment.version, 3, curve=[point]).save(default_checkpoint("review"))
    default_checkpoint("review").with_name("other.json").write_text(json.dumps({"schema": 1}))
    client = serve().client()

    (curve,) = client.get("/api/curves").json()["curves"]
    assert (curve["environment"], curve["seed"], curve["points"]) == ("review", 3, [point.model_dump()])
    client.post("/api/reset/easy_auth_001")
    assert client.post("/api/auto_action", json={"agent": "q-learning"}).json()["action"]
    assert serve(public=True).plain("GET", "/api/server").json()["agents"] == ["heuristic"]
