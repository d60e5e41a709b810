"""The edits of one step, from the diffs before and after it."""

from random import Random

from reviewlab.core.hunks import apply_hunks
from reviewlab.envs.debug import DebugState
from reviewlab.envs.debug.edits import list_edits
from tests.support.repo import Repo


def test_each_steps_edits_turn_its_files_into_the_next(tmp_path):
    random, repo = Random(0), Repo.create(tmp_path / "repo")
    original = {name: [f"{name} {number}" for number in range(40)] for name in ("a.py", "b c.py", "é.py")}
    repo.commit({name: "\n".join([*lines, ""]) for name, lines in original.items()})
    files, state = dict(original), DebugState()
    for step in range(40):
        name = random.choice([*original, "new.py"])
        lines, at = files.get(name) or [], random.randrange(40)
        edited = [*lines[:at], f"step {step}", *lines[at + random.randrange(3) :]]
        after = random.choice([edited, edited, edited, original.get(name), None])
        repo.write({name: after and "\n".join([*after, ""])} if after or files.get(name) else {})
        repo.git_bytes("add", "--all")
        later = DebugState(diff=repo.git_bytes("diff", "--cached", "--no-renames").decode())
        edits = list_edits(state, later)
        assert [edit.path for edit in edits] == [name] * (after != files.get(name))
        assert all(apply_hunks(lines, edit.hunks) == (after or []) for edit in edits)
        files[name], state = after, later
