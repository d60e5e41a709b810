import subprocess
import sys

import pytest

import reviewlab
from tests.support.samples import GUARDED, UNGUARDED


@pytest.mark.parametrize("form", [str, str.encode, lambda diff: diff.encode("utf-16")])
def test_a_diff_is_reviewed(repo, form):
    repo.commit({"views.py": GUARDED})
    repo.write({"views.py": UNGUARDED})
    diff = repo.git("diff") + "\n"
    review = reviewlab.review(reviewlab.Change.from_diff(form(diff), title="Tidy"))
    assert [finding.rule for finding in review.findings] == ["auth-check-removed"]
    assert review.decision == "reject"


def test_what_is_no_diff_is_refused():
    with pytest.raises(reviewlab.ReviewlabError, match="no diff found"):
        reviewlab.Change.from_diff("Please review this.")


def test_grading_needs_no_import_of_its_own():
    program = "import reviewlab; print(reviewlab.grading.match_texts(['x may be None'], ['x may be None']))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[(0, 0)]\n"
