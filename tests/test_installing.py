"""The product as users get it: from a wheel, from a git URL, through pre-commit and through `scripts/run`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.repo import Repo
from tests.support.samples import GUARDED, UNGUARDED

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parent.parent


@pytest.fixture
def checkout(tmp_path):
    """A repository of its own with this one's files as they are now."""
    copy = Repo.create(tmp_path / "checkout")
    for name in Repo(ROOT).git("ls-files", "--cached", "--others", "--exclude-standard").split("\n"):
        if (ROOT / name).is_file():
            (copy.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.root / name)
    copy.commit()
    return copy


@pytest.fixture
def faulty(repo):
    repo.commit({"views.py": GUARDED})
    repo.write({"views.py": UNGUARDED})
    repo.git("add", "-A")
    return repo


def assert_rejects(command, repo):
    run = subprocess.run(command, cwd=repo.root, capture_output=True, text=True)
    assert (run.returncode, "auth-check-removed" in run.stdout) == (1, True), run.stdout + run.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(checkout, faulty, tmp_path, source):
    target = f"git+{checkout.root.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", tmp_path], cwd=checkout.root, check=True)
        target = next(tmp_path.glob("*.whl"))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", target], check=True)
    shutil.rmtree(checkout.root)
    program = tmp_path / "venv/bin/reviewlab"
    assert_rejects([program, "review"], faulty)
    for arguments in (["doctor", "--defaults"], ["review", "--with", "openai:any", "--estimate"]):
        subprocess.run([program, *arguments], cwd=faulty.root, check=True)


def test_run_script_makes_its_own_environment(checkout, faulty):
    assert_rejects([checkout.root / "scripts/run", "review"], faulty)


def test_pre_commit_hook(checkout, faulty):
    assert_rejects([sys.executable, "-m", "pre_commit", "try-repo", checkout.root, "reviewlab"], faulty)


def test_a_copy_from_a_git_url_sets_up_ci_and_pre_commit(checkout, faulty, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", f"git+{checkout.root.as_uri()}"], check=True)
    for target in ("github", "gitlab", "pre-commit"):
        subprocess.run([tmp_path / "venv/bin/reviewlab", "install", target], cwd=faulty.root, check=True)
    requirement = f"reviewlab[rules] @ git+file://localhost{checkout.root}@{checkout.git('rev-parse', 'HEAD')}"
    for path in (".github/workflows/review.yml", ".gitlab-ci.yml"):
        assert requirement in (faulty.root / path).read_text()
    subprocess.run([tmp_path / "venv/bin/pip", "install", "-q", requirement], check=True)
    faulty.git("add", ".pre-commit-config.yaml")
    assert_rejects([sys.executable, "-m", "pre_commit", "run"], faulty)
    assert list(Path.home().glob(".cache/pre-commit/*/py_env*/lib/*/site-packages/ast_grep_py"))
