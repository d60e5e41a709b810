import json

import pytest

from tests.evals.bench.bench_scene import bench
from tests.support.triplets import Triplets


@pytest.fixture
def triplets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Triplets(tmp_path)


@pytest.fixture
def score(triplets):
    """Scores answers by id; with None, the flags say who makes them."""

    def scored(answers, *flags):
        submission = [] if answers is None else [triplets.write("answers.json", answers)]
        run = bench("score", "dataset.json", *submission, "--format", "json", "--workers", 1, *flags)
        return json.loads(run.stdout) | {"exit": run.return_value}

    return scored
