"""A fake GitHub on loopback, over real git repositories. Its exchanges are checked against GitHub's description.

    with FakeGitHub(tmp_path) as github:
        project = github.create("acme/shop", {"a.py": "x = 1\\n"})
        pull = project.open_pull({"a.py": "x = 2\\n"})
        pull.comment("a.py", 1, "Why two?")
        pull.push({"a.py": "x = 3\\n"})
        pull.merge("squash")
        run_reviewlab(..., env=github.environment)

More operations are added with `Routes`, as in `reads.py`: `FakeGitHub(folder, routes=[MY_ROUTES])`.
"""

from tests.support.github.hosting import Project, Pull
from tests.support.github.routing import Reply, Request, Routes, paged, refusal
from tests.support.github.server import FakeGitHub

__all__ = ["FakeGitHub", "Project", "Pull", "Reply", "Request", "Routes", "paged", "refusal"]
