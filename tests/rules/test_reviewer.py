"""What holds across rules: only what a change introduced, from hunks too, with history, and on all cores."""

import pytest

import reviewlab
from reviewlab.engine.reviewers import builtin
from tests.support.repo import review_json
from tests.support.samples import CONFLICT, GUARDED, TOKEN, UNGUARDED, rules

FAULTY = f"""\
def load(path, basket=[]):
    key = "{TOKEN}"
    basket.append(missing)
    try:
        return read(path, key)
    except Exception:
        pass
"""


def find(files):
    return reviewlab.review(reviewlab.Change.from_texts(files)).to_dict()["findings"]


def test_old_faults_stay_silent_when_moved_or_reformatted():
    assert len(find({"a.py": (None, FAULTY)})) == 4
    assert find({"a.py": (FAULTY, "import os\n\n" + FAULTY.replace("    ", "\t") + "\tos.sync()\n")}) == []


def test_guard_that_moves_to_another_file_is_not_lost():
    helper = "def only_admins(user):\n    if not user.is_admin:\n        raise PermissionError()\n"
    moved = "from auth import only_admins\n" + UNGUARDED.replace("    report", "    only_admins(user)\n    report")
    assert find({"views.py": (GUARDED, moved), "auth.py": (None, helper)}) == []


def test_a_removed_base_class_is_named_in_the_title():
    text = "class Reports({}ListView):\n    model = 1\n"
    (finding,) = find({"views.py": (text.format("LoginRequiredMixin, "), text.format(""))})
    assert finding["title"] == "`Reports` is no longer protected by `LoginRequiredMixin`"


def test_the_base_class_that_a_new_view_lacks_is_named_in_the_title():
    views = "".join(f"class {name}(LoginRequiredMixin, ListView):\n    model = 1\n" for name in ("Bill", "Sale"))
    (finding,) = find({"views.py": (views, f"{views}class Export(ListView):\n    model = 2\n")})
    assert finding["title"].startswith("`Export` lacks a check like `LoginRequiredMixin`")


def test_same_check_in_a_new_function_does_not_excuse_its_loss():
    other = GUARDED.replace("delete_report", "archive").replace("delete", "archive")
    assert [finding["rule"] for finding in find({"v.py": (GUARDED, UNGUARDED + other)})].count(
        "auth-check-removed"
    ) == 1


@pytest.mark.parametrize(("source", "severity"), [("users.get(key)", "major"), ("load(key)", "minor")])
def test_lost_null_check_blocks_only_where_the_value_can_be_null(source, severity):
    head, tail = f"def name(users, load, key):\n    user = {source}\n", "    return user.name\n"
    (finding,) = find({"a.py": (head + "    if user is None:\n        return ''\n" + tail, head + tail)})
    assert (finding["rule"], finding["severity"], finding["side"]) == ("guard-removed", severity, "old")


HUNKS = {
    "views.py": """\
@@ -40,7 +40,5 @@ class Reports:
             log.info("deleting")
         report = self.find(key)
-        if not user.is_admin:
-            raise PermissionDenied()
         report.delete()
         return None
 
""",  # noqa: W293
    "bare.py": """\
@@ -42,2 +41,0 @@
-        if not user.is_admin:
-            raise PermissionDenied()
""",
    "Reports.java": """\
@@ -40,10 +40,7 @@ class Reports {
     }
     void delete(User user, Report report) {
         audit(user);
-        if (!user.isAdmin()) {
-            throw new ForbiddenException();
-        }
         report.delete();
     }
     /**
      * Lists them.
""",
}


@pytest.mark.parametrize("path", HUNKS)
def test_hunks_alone_show_a_removed_check(path, tmp_path):
    review = review_json("--diff", "-", cwd=tmp_path, stdin=f"--- a/{path}\n+++ b/{path}\n{HUNKS[path]}".encode())
    assert rules(review) == ["auth-check-removed"]
    assert review["findings"][0]["start_line"] == review["files"][0]["removed_lines"][0]


def test_callers_are_found_in_each_view_of_the_repository(repo):
    repo.commit({"prices.py": "def total(items):\n    return sum(items)\n", "cart.py": "from prices import total\n"})
    repo.write({"prices.py": "def order_total(items):\n    return sum(items)\n"})
    repo.git("add", "-A")
    repo.write({"cart.py": "from prices import order_total\n"})
    assert rules(repo.review()) == []
    (finding,) = repo.review("--staged")["findings"]
    assert (finding["rule"], finding["evidence"][0]["path"]) == ("caller-left-behind", "cart.py")
    repo.git("commit", "-m", "Rename")
    assert rules(repo.review("--commit", "HEAD")) == ["caller-left-behind"]


def test_history_strengthens_a_finding_and_is_quoted(repo):
    head, tail = "def first(items):\n", "    return items[0]\n"
    repo.commit({"a.py": head + tail})
    guard = "    if not items:\n        return None\n"
    repo.commit({"a.py": head + guard + tail + "LIMIT = 3\n"}, "Fix a crash on an empty basket")
    repo.write({"a.py": head + tail + "LIMIT = 3\n"})
    (finding,) = repo.review()["findings"]
    assert (finding["rule"], finding["severity"]) == ("guard-removed", "minor")
    assert finding["confidence"] > 0.5
    assert "Fix a crash on an empty basket" in finding["evidence"][-1]["note"]


def test_several_processes_find_what_one_does(monkeypatch, tmp_path):
    files = {f"app/v{n}.py": (GUARDED, UNGUARDED) for n in range(6)} | {"c.txt": (None, CONFLICT)}
    alone = find(files)
    # Code under review is never imported, even where it shadows the standard library.
    (tmp_path / "subprocess.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(builtin, "_WORK_PER_PROCESS", 1)
    assert find(files) == alone
    assert len(alone) == 7
