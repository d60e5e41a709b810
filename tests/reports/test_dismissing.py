"""What a report says will dismiss a finding does dismiss it."""

import shlex

import pytest

import reviewlab
from reviewlab.reports.dismissing import list_dismissal_hints
from reviewlab.reports.html import build_page_data
from tests.support.samples import CONFLICT, GUARDED, TOKEN, UNGUARDED

SECRET = f'token = "{TOKEN}"\n'


def review_diff(repo):
    repo.git("add", "--all")
    return reviewlab.review(reviewlab.Change.from_diff(repo.git_bytes("diff", "--cached")))


def test_the_comment_for_a_pasted_diff_works_on_the_line_that_it_names(repo):
    repo.commit({"views.py": GUARDED})
    added = {"a.go": f"package a\n\nvar {SECRET}", "b.yml": CONFLICT, "c.html": CONFLICT, "Dockerfile": CONFLICT}
    repo.write({"views.py": UNGUARDED, "e.sql": CONFLICT, "data.json": f'{{"token": "{TOKEN}"}}\n'} | added)
    review = review_diff(repo)
    hints = list_dismissal_hints(review)
    hinted = [(finding, hints[finding.fingerprint]) for finding in review.findings if finding.path != "data.json"]
    assert {finding.path for finding, _ in hinted} == {"views.py", "e.sql", *added} and len(hints) == len(hinted)
    for finding, hint in sorted(hinted, key=lambda pair: -pair[1].line):
        lines = (repo.root / finding.path).read_text().splitlines(keepends=True)
        lines.insert(hint.line - 1, f"{hint.text}\n")
        repo.write({finding.path: "".join(lines)})
    assert [finding.path for finding in review_diff(repo).findings] == ["data.json"]


@pytest.mark.parametrize("flags", [(), ("--diff", "-")])
def test_the_command_in_a_repositorys_report_works_there(repo, flags):
    repo.commit({"views.py": GUARDED})
    repo.write({"views.py": UNGUARDED})
    diff = repo.git_bytes("diff")
    page = repo.run("review", *flags, "--format", "html", stdin=diff).stdout
    command = page.partition('"kind": "command", "text": "')[2].partition('", "line"')[0].replace('\\"', '"')
    assert repo.run(*shlex.split(command)[1:]).returncode == 0
    assert repo.review(*flags, stdin=diff)["findings"] == []


def test_a_report_with_a_subject_can_be_written_over(repo, tmp_path):
    repo.commit({"a.py": "x = 1\n"}, "Set x")
    for _ in range(2):
        assert repo.run("review", "--commit", "HEAD", "--format", "html", "-o", tmp_path / "out.html").returncode == 0


def test_a_title_hides_a_secret_that_only_its_file_shows_to_be_one():
    change = reviewlab.Change.from_texts({"a.py": (None, 'password = "hunter2-Xk29vLq7"\n')}, "Use hunter2-Xk29vLq7")
    title = build_page_data(reviewlab.review(change))["title"]
    assert title.startswith("Use ") and "hunter2" not in title
